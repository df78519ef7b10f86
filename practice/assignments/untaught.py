"""Forms that nobody in a class has been shown, and that they can work out from those that they have."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

from cards.deck import Deck
from cards.text import normalise
from knowledge.morphemes import ENDING, LEMMA, morphology
from students.history import TurnCount

# Both were chosen by judgement.
FEWEST_FORMS = 3
_MOST_FORMS = 10


class UntaughtForms(NamedTuple):
    """Some `items`. Of the `pupils` who have practised, at least `ready` have met all the parts of each."""

    items: list[int]
    ready: int
    pupils: int


def has_forms(deck: Deck) -> bool:
    return any(part.kind == ENDING for part in morphology(deck).morphemes)


def untaught_forms(deck: Deck, counts: Iterable[TurnCount], spoken_for: Collection[int]) -> UntaughtForms:
    """`counts` are by learner. Those `spoken_for` were shown in any way, or are in other homework."""
    met = defaultdict[int, set[int]](set)
    for count in counts:
        met[count.item].add(count.learner)
    knowing = defaultdict[Hashable, set[int]](set)
    for item, learners in met.items():
        for part in _parts(deck, item):
            knowing[part] |= learners
    pupils, ready = len(set[int]().union(*met.values())), {}
    for item in range(len(deck.items)):
        is_open = item not in met and item not in spoken_for and deck.items[item].can_be_offered
        if is_open and any(part.kind == ENDING for part in morphology(deck).of_item[item]):
            able = len(set.intersection(*(knowing[part] for part in _parts(deck, item))))
            if able and 2 * able >= pupils:
                ready[item] = able
    chosen = _varied(deck, ready)
    return UntaughtForms(sorted(chosen), min(map(ready.__getitem__, chosen), default=0), pupils)


def _parts(deck: Deck, item: int) -> list[Hashable]:
    """A word may have several stems, and tienes is no help with tengo."""
    shown = deck.items[item]
    stem = normalise(deck.paradigms.words(shown)[-1]).removesuffix(deck.endings[item])
    return [(shown.lemma, stem), *(part for part in morphology(deck).of_item[item] if part.kind != LEMMA)]


def _varied(deck: Deck, ready: dict[int, int]) -> list[int]:
    """Those that most are ready for, over many stems and endings. Then those that practice reaches last."""
    parts, used, chosen = {item: _parts(deck, item) for item in ready}, Counter[Hashable](), list[int]()

    def merit(item: int) -> tuple[int, int, bool, int]:
        return ready[item], -sum(used[part] for part in parts[item]), deck.items[item].quiz, item

    while parts and len(chosen) < _MOST_FORMS:
        chosen.append(best := max(parts, key=merit))
        used.update(parts.pop(best))
    return chosen
