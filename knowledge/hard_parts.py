"""Which parts of a deck account for someone's misses. It counts first attempts, and involves no model.

A miss falls on every part of its item, but for those that the wrong answer had right. The part that best
sets the misses apart from the right answers takes its misses away with it, and the search starts again. So
an ending that is always missed leaves nothing to blame on the verbs that carried it, and a stem likewise.
A word whose forms are mostly missed stays a suspect, even where the wrong answer was another of its forms.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from cards.deck import Deck
from cards.text import normalise
from knowledge.morphemes import ENDING, LEMMA, WORD, Meaning, Morpheme, describe, morphology
from students.history import TurnCount

# All these were chosen by judgement.
_FEWEST_MISSES = 2  # one is no pattern
_LEAST_EVIDENCE = 3.0  # nats: the answers are 20 times likelier if the part is harder than the rest
_FEWEST_MUDDLED = 3  # forms of one word
_MOST_ENDINGS = 3  # in the name of a form
_FORM, _GRAMMAR, _ITEM = "form", "grammar", "item"
_KINDS = (LEMMA, ENDING, WORD, _FORM, _GRAMMAR, _ITEM)  # of two that account for the same misses, the earlier


class HardPart(NamedTuple):
    """A stem, an ending, a piece of grammar or one item.

    Attributes:
        text, gloss: Such as "-as", and "present second person singular". The gloss may be empty.
        missed, asked: How many first attempts got it wrong, and how many had it.
    """

    text: str
    gloss: str
    missed: int
    asked: int


class _Attempts(NamedTuple):
    """So many `times` that an `item` was right, or `is_miss` with the fault in one of the `suspects`."""

    item: int
    is_miss: bool
    suspects: tuple[Morpheme, ...]
    times: int


def hard_parts(deck: Deck, counts: Iterable[TurnCount]) -> Iterator[HardPart]:
    """The clearest first. Each takes a pass over the counts, so take no more than are needed."""
    parts_of, alike = _parts_of_items(deck), Counter[tuple[int, bool, tuple[Morpheme, ...]]]()
    counts = [count for count in counts if count.outcome.is_judged]
    muddled = _muddled_words(deck, counts)
    for count in counts:
        if count.outcome.is_miss:
            given = given_answer(deck, count)
            parts = parts_of[count.item]
            suspects = tuple(part for part in parts if given not in part.answers or part in muddled)
            alike[count.item, True, suspects] += count.times
        elif count.outcome.is_right:
            alike[count.item, False, ()] += count.times
    left = every = [_Attempts(*key, times) for key, times in alike.items()]
    while part := _standing_out(parts_of, left):
        # "Singular" may stand out only because two of its endings do.
        while narrower := _standing_out(parts_of, _having(part, parts_of, left), within=part):
            part = narrower
        own = _having(part, parts_of, every)
        misses = [each for each in own if part in each.suspects]
        missed, asked = (sum(each.times for each in attempts) for attempts in (misses, own))
        yield HardPart(*_name(deck, part, misses), missed, asked)
        left = [each for each in left if part not in each.suspects]


def given_answer(deck: Deck, count: TurnCount) -> str:
    """As the deck shows it, where it is one of the deck's. Empty where the response names no answer."""
    return deck.shown_answer.get(normalise(count.response), count.response) if count.kind.is_traced else ""


def _muddled_words(deck: Deck, counts: list[TurnCount]) -> set[Morpheme]:
    """Those with several forms that are missed more often than not, and fewer that are not."""
    surplus, hard, others = Counter[int](), Counter[Morpheme](), Counter[Morpheme]()
    for count in counts:
        surplus[count.item] += count.times * (count.outcome.is_miss - count.outcome.is_right)
    for item, misses in surplus.items():
        (hard if misses > 0 else others)[morphology(deck).lemma_of(item)] += 1
    return {word for word, forms in hard.items() if forms >= _FEWEST_MUDDLED and forms > others[word]}


def _name(deck: Deck, part: Morpheme, misses: list[_Attempts]) -> tuple[str, str]:
    """A form is called by the endings that were missed in it, if they are few."""
    endings = sorted({deck.endings[each.item] for each in misses} - {""}) if part.kind == _FORM else []
    if 0 < len(endings) <= _MOST_ENDINGS:
        return ", ".join(f"-{ending}" for ending in endings), part.text
    return part.text, part.gloss


def _having(part: Morpheme, parts_of: list[list[Morpheme]], attempts: list[_Attempts]) -> list[_Attempts]:
    return [each for each in attempts if part in parts_of[each.item]]


def _standing_out(
    parts_of: list[list[Morpheme]], attempts: list[_Attempts], within: Morpheme | None = None
) -> Morpheme | None:
    asked, missed, blamed = (defaultdict[Morpheme, int](int) for _ in range(3))
    all_asked = all_missed = 0
    for item, is_miss, suspects, times in attempts:
        misses = times * (within in suspects if within else is_miss)
        all_asked, all_missed = all_asked + times, all_missed + misses
        for part in parts_of[item]:
            asked[part] += times
            if misses:
                missed[part] += misses
                blamed[part] += misses * (part in suspects)
    # Grammar is not to blame while one of its endings is always right.
    easy = (
        part for part, times in asked.items() if part.kind == ENDING and times > 1 and not blamed.get(part)
    )
    cleared = {
        part for ending in easy for part in parts_of[ending.items[0]] if part.kind in (_FORM, _GRAMMAR)
    }
    evidence = {
        part: _evidence(times, asked[part], all_missed - missed[part], all_asked - asked[part])
        for part, times in blamed.items()
        if times >= _FEWEST_MISSES and part not in cleared
    }
    found = [part for part, nats in evidence.items() if nats >= _LEAST_EVIDENCE]
    if within:
        items = set(within.items)
        found = [part for part in found if items.issuperset(part.items)]
    return min(found, key=lambda part: (-evidence[part], _KINDS.index(part.kind), part.text), default=None)


def _evidence(missed: int, asked: int, others_missed: int, others_asked: int) -> float:
    """The log likelihood ratio of a higher rate of misses than the others', against the same rate."""
    if missed * others_asked <= others_missed * asked:
        return 0
    apart = _log_likelihood(missed, asked) + _log_likelihood(others_missed, others_asked)
    return apart - _log_likelihood(missed + others_missed, asked + others_asked)


def _log_likelihood(missed: int, asked: int) -> float:
    return sum(count * math.log(count / asked) for count in (missed, asked - missed) if count)


@lru_cache(maxsize=16)
def _parts_of_items(deck: Deck) -> list[list[Morpheme]]:
    """Each item's morphemes, its form as a whole, each piece of that grammar, and the item itself."""
    parts = morphology(deck)
    found = [list(own) for own in parts.of_item]
    sharing: defaultdict[Meaning, list[int]] = defaultdict(list)
    for index, meaning in enumerate(parts.meanings):
        for shared in dict.fromkeys([meaning, *zip(meaning)]):
            sharing[shared].append(index)
        if len(parts.lemma_of(index).items) > 1:
            item = deck.items[index]
            gloss = item.answer if parts.name(index) == item.prompt else item.prompt
            found[index].append(Morpheme(_ITEM, parts.name(index), gloss, (index,), frozenset(item.answers)))
    sharing.pop((), None)
    for meaning, own in sharing.items():
        kind = _FORM if all(parts.meanings[index] == meaning for index in own) else _GRAMMAR
        part = Morpheme(kind, describe(meaning), "", tuple(own), frozenset(deck.items[i].answer for i in own))
        for index in own:
            found[index].append(part)
    return found
