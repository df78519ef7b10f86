"""The two endings or words that a class most often takes for each other, as pairs of items to contrast."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from cards.deck import Deck
from cards.flipping import may_distract
from cards.grading import is_also_right
from cards.protocol import NEEDED, Protocol
from knowledge.difficulties import swapped, taken_for
from knowledge.morphemes import LEMMA, Morpheme, morphology, shortened
from students.history import TurnCount

# Both were chosen by judgement.
FEWEST_TIMES = 2  # once is no pattern
_MOST_PAIRS = 4
_WHOLE = "whole"  # the kind of a morpheme that is all of one item
_RULES = Protocol(flips=NEEDED)

Pair = tuple[int, int]


class Confusion(NamedTuple):
    """Two `things` that `learners` confused so many `times`, and `pairs` of items that set them apart."""

    things: tuple[str, str]
    learners: int
    times: int
    pairs: list[Pair]

    @property
    def title(self) -> str:
        return " or ".join(shortened(thing)[:56] for thing in self.things)


def confusions(deck: Deck, counts: Iterable[TurnCount], spared: Collection[int]) -> Iterator[Confusion]:
    """From `counts` by learner. No pair has an item that is `spared`.

    What most learners confuse comes first. Homework repeats each miss, so by times one learner could decide.
    """
    parts, met = morphology(deck), Counter[int]()
    times = defaultdict[tuple[Morpheme, ...], Counter[int]](Counter)
    between = Counter[frozenset[int]]()
    whole = cache(lambda item: Morpheme(_WHOLE, _name(deck, item), "", (item,), frozenset()))
    for count in counts:
        met[count.item] += count.times
        if (other := taken_for(deck, count)) is None:
            continue
        between[frozenset((count.item, other))] += count.times
        # Plain words and irregular forms have no parts to blame.
        for both in [*swapped(parts, count.item, other)] or [(whole(count.item), whole(other))]:
            times[tuple(sorted(both, key=lambda each: each.items))][count.learner] += count.times

    def fits(pair: Pair) -> bool:
        return all(_can_contrast(deck, *each) and each[0] not in spared for each in (pair, pair[::-1]))

    def familiarity(pair: Pair) -> tuple[int, int]:
        return between[frozenset(pair)], min(met[item] for item in pair)

    ranked = sorted(times.items(), key=lambda each: (-len(each[1]), -each[1].total(), _names(*each[0])))
    for (first, second), own in ranked:
        if own.total() >= FEWEST_TIMES and first != second:
            pairs = _minimal_pairs(deck, first, second)
            if chosen := _apart(filter(fits, sorted(pairs, key=familiarity, reverse=True))):
                yield Confusion(_names(first, second), len(own), own.total(), chosen)


def drill_pairs(confusion: Confusion, others: Iterable[Confusion]) -> list[Pair]:
    """Two items alone would just take turns, so they are mixed with the next most confused."""
    if len(confusion.pairs) > 1:
        return confusion.pairs
    return _apart(each.pairs[0] for each in (confusion, *others))


def _names(first: Morpheme, second: Morpheme) -> tuple[str, str]:
    if first.text == second.text and first.gloss != second.gloss:
        return f"{first.text} ({first.gloss})", f"{second.text} ({second.gloss})"
    return first.text, second.text


def _name(deck: Deck, item: int) -> str:
    """Never the name of a picture's or a sound's file, if either side has words."""
    shown = deck.items[item]
    if shown.is_in_words:
        return morphology(deck).name(item)
    return shown.cell("prompt").words or shown.cell("answer").words or f"item {item + 1}"


def _minimal_pairs(deck: Deck, first: Morpheme, second: Morpheme) -> list[Pair]:
    """Two words in the same form, or two forms of one word that differ in as little else as they can."""
    if first.kind == _WHOLE:
        return [(first.items[0], second.items[0])]
    parts, alike = morphology(deck), defaultdict[object, list[int]](list)
    shared: Callable[[int], object] = parts.meanings.__getitem__ if first.kind == LEMMA else parts.lemma_of
    for item in second.items:
        alike[shared(item)].append(item)
    distance = {
        (one, other): len(set(parts.meanings[one]) ^ set(parts.meanings[other]))
        for one in first.items
        for other in alike[shared(one)]
    }
    least = min(distance.values(), default=0)
    return [pair for pair, apart in distance.items() if apart == least]


def _can_contrast(deck: Deck, item: int, other: int) -> bool:
    asked = deck.items[item]
    is_fair = may_distract(_RULES, asked, deck.items[other]) and not is_also_right(deck, item, other)
    return is_fair and not asked.quiz


def _apart(pairs: Iterable[Pair]) -> list[Pair]:
    """The first few that share no item."""
    chosen: list[Pair] = []
    for pair in pairs:
        if not any(item in each for each in chosen for item in pair):
            chosen.append(pair)
        if len(chosen) == _MOST_PAIRS:
            break
    return chosen
