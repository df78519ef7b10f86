"""The two endings or words that a class most often takes for each other, as pairs of items to contrast."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple, cast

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
_RULES = Protocol(flips=NEEDED)

Pair = tuple[int, int]
Thing = Morpheme | int  # a part of some items, or one item


class Confusion(NamedTuple):
    """Two `things`, taken for each other so many `times`, and `pairs` of items that differ in just those."""

    things: tuple[str, str]
    times: int
    pairs: list[Pair]

    @property
    def title(self) -> str:
        return " or ".join(shortened(thing)[:56] for thing in self.things)


def confusions(deck: Deck, counts: Iterable[TurnCount], spared: Collection[int]) -> Iterator[Confusion]:
    """The commonest first. No pair has an item that is `spared`."""
    parts, met = morphology(deck), Counter[int]()
    times = Counter[frozenset[Thing]]()
    between = Counter[frozenset[int]]()
    for count in counts:
        met[count.item] += count.times
        if (other := taken_for(deck, count)) is None:
            continue
        items = frozenset((count.item, other))
        between[items] += count.times
        # Plain words and irregular forms have no parts to blame.
        things: list[Iterable[Thing]] = [*swapped(parts, count.item, other)]
        for both in things or [items]:
            times[frozenset(both)] += count.times

    def fits(pair: Pair) -> bool:
        return all(_can_contrast(deck, *each) and each[0] not in spared for each in (pair, pair[::-1]))

    def familiarity(pair: Pair) -> tuple[int, int]:
        return between[frozenset(pair)], min(met[item] for item in pair)

    found = []
    for key, total in times.items():
        if total >= FEWEST_TIMES and len(key) == 2:
            found.append(
                (total, sorted(key, key=lambda each: (each,) if isinstance(each, int) else each.items))
            )
    for total, (first, second) in sorted(found, key=lambda each: (-each[0], _names(deck, *each[1]))):
        pairs = _minimal_pairs(deck, first, second)
        if chosen := _apart(filter(fits, sorted(pairs, key=familiarity, reverse=True))):
            yield Confusion(_names(deck, first, second), total, chosen)


def drill_pairs(confusion: Confusion, others: Iterable[Confusion]) -> list[Pair]:
    """Two items alone would just take turns, so they are mixed with the next most confused."""
    if len(confusion.pairs) > 1:
        return confusion.pairs
    return _apart(each.pairs[0] for each in (confusion, *others))


def _names(deck: Deck, first: Thing, second: Thing) -> tuple[str, str]:
    if isinstance(first, Morpheme) and isinstance(second, Morpheme):
        if first.text == second.text:
            return f"{first.text} ({first.gloss})", f"{second.text} ({second.gloss})"
        return first.text, second.text
    assert isinstance(first, int) and isinstance(second, int)
    return _name(deck, first), _name(deck, second)


def _name(deck: Deck, item: int) -> str:
    """Never the name of a picture's or a sound's file, if either side has words."""
    shown = deck.items[item]
    if shown.is_in_words:
        return morphology(deck).name(item)
    return shown.cell("prompt").words or shown.cell("answer").words or f"item {item + 1}"


def _minimal_pairs(deck: Deck, first: Thing, second: Thing) -> list[Pair]:
    """Two words in the same form, or two forms of one word that differ in as little else as they can."""
    if isinstance(first, int) or isinstance(second, int):
        return [cast(Pair, (first, second))]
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
