"""Which items a sitting holds. However large the deck, a card policy chooses among these few."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from practice.policy import cards_to_teach
from practice.sizes import (
    AHEAD,
    FEWEST_CARDS_ON_NEW_ITEMS,
    ITEMS_PER_REPEAT,
    MOST_CARDS,
    MOST_CARDS_ON_NEW_ITEMS,
    MOST_SPARE_SHARE,
    STRAY_REVIEWS,
)

if TYPE_CHECKING:
    from practice.schedule import Schedule


class SittingItems(NamedTuple):
    review: list[int]
    new: list[int]
    guessable: list[int]  # those of the new that need no teaching

    def cards(self, typing: bool, flipped: Iterable[int] = (), miss_share: float = 0) -> int:
        """New items that are `flipped` take one card each, as the guessable do.

        Only the spare cards go back to mistakes, so a learner who misses more is given more of them.
        """
        items, taught = len(self.review) + len(self.new), len(set(self.new) - {*self.guessable, *flipped})
        needed = items + (cards_to_teach(typing) - 1) * taught
        misses = int((needed - taught) * min(miss_share, MOST_SPARE_SHARE))
        return needed + max(items // ITEMS_PER_REPEAT, misses)


def select(schedule: "Schedule") -> SittingItems:
    """Reviews come first. New items follow in the deck's order, unless some reviews must wait."""
    chosen = first_sitting(schedule, [item for _, item in schedule.ranked], schedule.unmet)
    return chosen if chosen.review or chosen.new else SittingItems(schedule.weakest()[:AHEAD], [], [])


def first_sitting(schedule: "Schedule", reviews: Sequence[int], new: Sequence[int]) -> SittingItems:
    """As many of these as one sitting holds."""
    if len(reviews) > MOST_CARDS + STRAY_REVIEWS:
        return SittingItems(list(reviews[:MOST_CARDS]), [], [])
    chosen = SittingItems(list(reviews), [], [])
    room = min(MOST_CARDS_ON_NEW_ITEMS, max(FEWEST_CARDS_ON_NEW_ITEMS, MOST_CARDS - len(chosen.review)))
    for item in new:
        room -= 1 if item in schedule.guessable else cards_to_teach(typing=True)
        if room < 0:
            break
        chosen.new.append(item)
        if item in schedule.guessable:
            chosen.guessable.append(item)
    return chosen


def select_of_part(schedule: "Schedule") -> SittingItems:
    """A part was asked for, so where it has nothing new, its weakest items follow those that are due."""
    chosen = select(schedule)
    if chosen.new or len(chosen.review) >= MOST_CARDS:
        return chosen
    return chosen._replace(review=list(dict.fromkeys(chosen.review + schedule.weakest()))[:MOST_CARDS])
