"""What homework would ask, shown to its teacher before it is set."""

from typing import NamedTuple

from cards.deck import Deck
from cards.item import Item
from practice.assignments import scripts
from practice.assignments.goals import HomeworkGoal
from practice.assignments.setting import MOST_ITEMS

_MOST_PREVIEWED = 12


class HomeworkPreview(NamedTuple):
    """What a pupil to whom all of it is new would get."""

    deck: Deck
    items: list[Item]
    minutes: int
    sittings: int
    flips: int

    @property
    def first(self) -> list[Item]:
        return self.items[:_MOST_PREVIEWED]

    @property
    def rest(self) -> list[Item]:
        return self.items[_MOST_PREVIEWED:]

    @property
    def is_too_large(self) -> bool:
        return len(self.items) > MOST_ITEMS


def preview_of(deck: Deck, ids: list[str], goal: HomeworkGoal) -> HomeworkPreview:
    items = list(dict.fromkeys(deck.position_of[each] for each in ids if each in deck.position_of))
    cost = len(items) * scripts.cost_of(goal, goal.rights or 1, is_new=True)
    return HomeworkPreview(
        deck,
        [deck.items[item] for item in items],
        scripts.minutes_for(cost),
        1 if goal.contrasts else scripts.sittings_for(cost),
        sum(scripts.trial_of(deck, item) == scripts.FLIP for item in items),
    )
