"""Words by their parts: derivatives of one stem, negating prefixes, and words that no dictionary lists."""

from scoring.lexicon.spelling import frequency_ranks
from scoring.lexicon.wordnet import WordNet

NEGATING = ("un", "non", "in", "im", "ir", "il", "dis")
_SUFFIXES = """
    ness ly ity ism ist ship hood ment ation ion ance ence ancy ency able ible ize ise ful ous ive ish al ic
    er or ee ing ed es s y
""".split()  # noqa: SIM905
_PREFIXES = """
    re pre post over under sub super hyper hypo inter intra trans auto micro macro mini multi semi co bio
    cyber pseudo meta neo un non anti mis de dis
""".split()  # noqa: SIM905
_SHORTEST_PART = 3  # chosen by judgement; the bundled model was fitted with it
_COMMON = 30_000  # rarer words than this would let any string of letters pass for a compound


def _stems(word: str) -> list[str]:
    """What is left without one suffix, in each spelling that adding it could have changed."""
    stems = []
    for suffix in _SUFFIXES:
        if word.endswith(suffix) and len(stem := word.removesuffix(suffix)) >= _SHORTEST_PART:
            stems += [stem, stem + "e"]
            if stem.endswith("i"):
                stems.append(stem[:-1] + "y")
            if stem[-1] == stem[-2]:
                stems.append(stem[:-1])
            if stem.endswith("bil"):
                stems.append(stem[:-2] + "le")
    return stems


def parts_of(net: WordNet, word: str, depth: int = 2) -> list[str]:
    """The dictionary words inside an unlisted one: `rainjacket` gives rain and jacket. Often none."""
    # A suffix changes the meaning less than a prefix does, so it goes first: `reheatable` is of `reheat`.
    shorter = sorted(_stems(word), key=len, reverse=True)
    shorter += [word.removeprefix(prefix) for prefix in _PREFIXES if word.startswith(prefix)]
    shorter = [rest for rest in shorter if len(rest) > _SHORTEST_PART]
    for rest in shorter:
        if lemmas := net.lemmas(rest):
            return lemmas[:1]
    ranks = frequency_ranks()
    splits = [(word[:at], word[at:]) for at in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)]
    if splits := [s for s in splits if all(ranks.get(p, _COMMON) < _COMMON and net.lemmas(p) for p in s)]:
        return [
            net.lemmas(part)[0] for part in min(splits, key=lambda split: max(map(ranks.__getitem__, split)))
        ]
    return next((parts for rest in shorter if depth > 1 and (parts := parts_of(net, rest, depth - 1))), [])


def same_family(net: WordNet, one: str, other: str) -> bool:
    """Whether either word could be made from the other with no idea of its meaning."""

    def family(word: str) -> set[str]:
        lemmas = {word, *net.lemmas(word)}
        linked = {kin for lemma in lemmas for kin in net.linked(lemma, "derived")}
        # WordNet vouches for short stems. Spelling alone would tie `early` to `ear` and `irony` to `iron`.
        stems = {stem for lemma in lemmas for stem in _stems(lemma) if len(stem) > 4}
        return lemmas | stems | {kin for kin in linked if kin[:3] == word[:3]}

    return not family(one).isdisjoint(family(other))


def negates(one: str, other: str) -> bool:
    """Whether they are spelled like opposites, as even `flammable` and `inflammable` are."""
    short, long = sorted((one, other), key=len)
    prefixed = any(long in (prefix + short, f"{prefix}-{short}") for prefix in NEGATING)
    return prefixed or any(
        a.endswith("less") and b in (a[:-4], a[:-4] + "ful") for a, b in [(one, other), (other, one)]
    )
