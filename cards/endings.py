"""Finding the words and their forms in a plain list that is really a paradigm."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from cards.answers.forms import meanings, with_and_without_brackets
from cards.deck import Deck
from cards.glosses import read_gloss
from cards.text import normalise

# All were chosen by judgement.
_SAMPLE = 100  # items that rule out a list of words before all of it is read
_LEAST_INFLECTED = 0.3  # of those, the share that is no dictionary form
_LEAST_FOUND = 0.6  # of all items, the share that must be forms of the paradigm
_MOST_WORDS = 3  # in a form, as "yo me llamo" has
_SHORTEST_STEM = 2
_DICTIONARY_FORMS = (("N", "SG"), ("V", "NFIN"))


class _Form(NamedTuple):
    """The item at this `position`: its inflected `word`, and the `tags` that its translation gives."""

    position: int
    word: str
    tags: tuple[str, ...]


@lru_cache(maxsize=16)
def with_endings(deck: Deck) -> Deck | None:
    """The deck with a lemma and tags on each form. None if it has lemmas already, or is no paradigm."""
    if any(item.lemma for item in deck.items):
        return None
    sides = [(item.prompt, item.answer) for item in deck.items]
    readings = (_paradigm(sides), _paradigm([pair[::-1] for pair in sides]))
    # Where both sides have pronouns, the English one tells the tense as well.
    found = max(readings, key=lambda forms: sum(len(tags) for _, tags in forms.values()))
    if not found:
        return None
    items = list(deck.items)
    for position, (lemma, tags) in found.items():
        items[position] = replace(items[position], lemma=lemma, tags=(*tags, *items[position].tags))
    return replace(deck, items=tuple(items))


def _paradigm(pairs: Sequence[tuple[str, str]]) -> dict[int, tuple[str, tuple[str, ...]]]:
    """From the position of each (form, translation) that belongs to it to its lemma and tags."""
    sample = [read_gloss(gloss) for _, gloss in pairs[:: len(pairs) // _SAMPLE + 1]]
    if sum(bool(each and each.tags not in _DICTIONARY_FORMS) for each in sample) < _LEAST_INFLECTED * len(
        sample
    ):
        return {}
    words = _by_word(pairs)
    stems = [_stem(forms) for forms in words]
    endings = Counter(
        (form.tags, form.word[len(stem) :])
        for forms, stem in zip(words, stems, strict=True)
        for form in forms
        if stem
    )
    is_regular = any(count > 1 and ending for (_, ending), count in endings.items())
    found: dict[int, tuple[str, tuple[str, ...]]] = {}
    lemmas: set[str] = set()
    for forms, stem in zip(words, stems, strict=True):
        if len(forms) == 1:  # it belongs only if it has an ending that another word has in that form
            word, tags = forms[0].word, forms[0].tags
            cuts = range(_SHORTEST_STEM, len(word))
            if not (stem := next((word[:cut] for cut in cuts if (tags, word[cut:]) in endings), "")):
                continue
            is_regular = is_regular or tags not in _DICTIONARY_FORMS
        is_regular = is_regular or bool(stem and len(forms) > 2)
        names = [form.word for form in forms if form.tags in _DICTIONARY_FORMS] + [f"{stem}-"] * bool(stem)
        lemmas.add(lemma := next((name for name in names if name not in lemmas), forms[0].word))
        found |= {form.position: (lemma, form.tags) for form in forms}
    inflected = sum(tags not in _DICTIONARY_FORMS for _, tags in found.values())
    is_most = len(found) >= _LEAST_FOUND * len(pairs) and inflected >= _LEAST_INFLECTED * len(pairs)
    return found if is_regular and is_most else {}


def _by_word(pairs: Sequence[tuple[str, str]]) -> list[list[_Form]]:
    """Two words with one translation, as saber and conocer are, are told apart by their first letter."""
    groups: dict[tuple[str, str, str], dict[tuple[str, ...], list[_Form]]] = defaultdict(dict)
    for position, (text, translation) in enumerate(pairs):
        words = normalise(next(with_and_without_brackets(meanings(text, translation)[0]))).split()
        if 0 < len(words) <= _MOST_WORDS and (gloss := read_gloss(translation)):
            word = words[-1].rpartition("'")[2] or words[-1]
            cell = groups[gloss.word, gloss.tags[0], word[0]].setdefault(gloss.tags, [])
            if not cell or cell[0].word == word:  # else the translation does not say which form it is
                cell.append(_Form(position, word, gloss.tags))
    return [[form for cell in cells.values() for form in cell] for cells in groups.values()]


def _stem(forms: Sequence[_Form]) -> str:
    words = list({form.word for form in forms})
    stem = commonprefix(words) if len(words) > 1 else ""  # noqa: RUF071 (these are letters, not paths)
    return stem if len(stem) >= _SHORTEST_STEM else ""
