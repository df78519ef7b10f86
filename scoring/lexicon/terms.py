"""A word or a short phrase, with all that is known of it before it meets another."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from scoring.lexicon import networks
from scoring.lexicon.graph import by_row, gloss_terms
from scoring.lexicon.morphology import parts_of
from scoring.lexicon.reading import content_words
from scoring.lexicon.spelling import log_rank
from scoring.lexicon.thesaurus import thesaurus
from scoring.lexicon.vectors import read_table, unit
from scoring.lexicon.wordnet import DATA, WordNet, neighbours

MOST_SENSES = 16  # chosen by judgement; the bundled model was fitted with it
HYPERNYM_STEPS = 4  # chosen by judgement; the bundled model was fitted with it
NEIGHBOURS = 10  # chosen by judgement; the bundled model was fitted with it
COMMON_WORDS = 8000  # chosen by judgement; the bundled model was fitted with it

Weighted = dict[int, float]


@dataclass(frozen=True)
class Term:
    """A word or phrase, with all that the bundled resources say about it."""

    text: str
    lemmas: tuple[str, ...]  # WordNet's words: those it is a form of, or else those it is made of
    is_whole: bool  # whether WordNet has the term itself
    log_rank: float
    senses: Weighted  # the likeliest first
    similar: Weighted
    ancestors: Weighted  # its senses and their hypernyms, halved at each step up
    opposed: Weighted
    defined_by: Weighted  # the words of its definitions
    entry: int | None  # its row in the thesaurus
    listed_with: Weighted  # its neighbours there
    parts_of_speech: np.ndarray
    lsa: np.ndarray
    plain: np.ndarray  # its word vector
    special: np.ndarray  # that vector, specialised for synonymy
    sense_vectors: np.ndarray
    blended: np.ndarray  # the special vector, drawn toward those of its senses
    crowding: float  # how near its nearest common words are


def _spread(weighted: Weighted, links: sparse.csr_array, factor: float = 1) -> Weighted:
    reached: Weighted = {}
    for node, weight in weighted.items():
        for other in neighbours(links, node):
            reached[other] = max(reached.get(other, 0), weight * factor)
    return reached


class _Space:
    """Vectors for words, and for senses as a mixture of their words, definitions and neighbours."""

    def __init__(self, net: WordNet, file: str) -> None:
        self.rows, self.vectors = read_table(DATA / file)
        listed = np.array([(net.number[word], row) for word, row in self.rows.items() if word in net.number])
        shape = (len(net.words), len(self.rows))
        to_rows = sparse.csr_array((np.ones(len(listed), np.float32), tuple(listed.T)), shape=shape)
        members, links = by_row(net.members @ to_rows), net.sense_links
        near = by_row(links["hypernym"] + links["similar"] + links["derived"]) @ members
        # In any other type than the vectors', each product would first convert their whole table.
        self.senses = (members + by_row(gloss_terms(net) @ to_rows) + near / 2).astype(np.float32).tocsr()


class TermIndex:
    """Looks up a `Term` in the bundled resources."""

    def __init__(self, net: WordNet) -> None:
        self._net = net
        self._book = thesaurus()
        with np.load(networks.PATH) as stored:
            self.weights = {name: stored[name].astype(np.float32) for name in stored}
        self._lsa, self._words = _Space(net, "lsa.npz"), _Space(net, "words.npz")
        self._special = np.empty_like(self._words.vectors)
        for at in range(0, len(self._special), 4096):  # in blocks, to bound the hidden layer's memory
            self._special[at : at + 4096] = networks.specialise(
                self.weights, self._words.vectors[at : at + 4096]
            )
        common = sorted(self._words.rows, key=log_rank)[:COMMON_WORDS]
        self._common = self._special[[self._words.rows[word] for word in common]]
        self.term = lru_cache(maxsize=2000)(self._term)

    def _lemmas(self, word: str) -> list[str]:
        net = self._net
        return net.lemmas(word) or net.lemmas(word.replace("-", "")) or net.lemmas(word.replace("-", " "))

    def _pieces(self, text: str) -> list[str]:
        words = content_words(tuple(text.replace("-", " ").split()))
        return [piece for word in words for piece in self._lemmas(word)[:1] or parts_of(self._net, word)]

    def _whole(self, text: str) -> list[str]:
        first, _, rest = text.partition(" ")
        spellings = [text, text.replace(" ", "-"), *(f"{lemma} {rest}" for lemma in self._net.lemmas(first))]
        return next(filter(None, map(self._lemmas, spellings)), [])

    def _senses(self, lemmas: list[str]) -> Weighted:
        meanings = self._net.meanings
        senses: Weighted = {}
        for lemma in lemmas:
            row = slice(*meanings.indptr[self._net.number[lemma] :][:2])
            senses.update(zip(meanings.indices[row].tolist(), meanings.data[row].tolist(), strict=True))
        return dict(sorted(senses.items(), key=lambda entry: -entry[1])[:MOST_SENSES])

    def _vector(self, space: _Space, vectors: np.ndarray, word: str) -> np.ndarray:
        """A word that the table lacks is placed by its senses."""
        if word in space.rows:
            return vectors[space.rows[word]]
        senses = self._senses([word])
        return unit(np.array(list(senses.values()), np.float32) @ (space.senses[list(senses)] @ vectors))

    def _term(self, text: str) -> Term:
        net, links, words = self._net, self._net.sense_links, self._words
        whole = self._whole(text)
        lemmas = whole or self._pieces(text)
        senses = self._senses(lemmas)

        def vector(space: _Space, vectors: np.ndarray) -> np.ndarray:
            sources = [text] if text in space.rows else whole[:1] or lemmas
            start = np.zeros(vectors.shape[1], np.float32)
            return unit(sum((self._vector(space, vectors, word) for word in sources), start))

        special = vector(words, self._special)
        sense_vectors = unit(words.senses[list(senses)] @ self._special)
        weights = np.array(list(senses.values()), np.float32)
        ancestors, level = dict(senses), senses
        for _ in range(HYPERNYM_STEPS):
            level = _spread(level, links["hypernym"], 0.5)
            ancestors |= {
                sense: weight for sense, weight in level.items() if weight > ancestors.get(sense, 0)
            }
        similar = _spread(senses, links["similar"])
        parts = np.array([sum(w for s, w in senses.items() if net.parts[s] == part) for part in "nvar"])
        entry = self._book.fullest([text, *(lemmas if whole or len(lemmas) == 1 else [])])
        return Term(
            text=text,
            lemmas=tuple(lemmas),
            is_whole=bool(whole),
            log_rank=min(map(log_rank, [text, *whole])),
            senses=senses,
            similar=similar,
            ancestors=ancestors,
            opposed=_spread(_spread(senses, links["similar"], 0.7) | senses, links["antonym"]),
            defined_by=_spread(senses, gloss_terms(net)),
            entry=entry,
            listed_with={} if entry is None else self._book.profile(entry),
            parts_of_speech=unit(parts),
            lsa=vector(self._lsa, self._lsa.vectors),
            plain=vector(words, words.vectors),
            special=special,
            sense_vectors=sense_vectors,
            blended=unit(special + unit(weights @ sense_vectors)),
            crowding=float(np.sort(self._common @ special)[-NEIGHBOURS - 1 : -1].mean()),
        )
