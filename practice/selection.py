"""Which items a sitting holds. However large the deck, a card policy chooses among these few."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from practice.policy import cards_to_teach

if TYPE_CHECKING:
    from practice.schedule import Schedule

# All these were chosen by judgement.
MOST_CARDS = 24  # on reviews. New items fill a sitting up to as many, before repeats
FEWEST_CARDS_ON_NEW_ITEMS, MOST_CARDS_ON_NEW_ITEMS = 9, 18
ITEMS_PER_REPEAT = 4  # repeats leave room for going back to mistakes
AHEAD = 10  # items in a sitting when nothing is due or new


class SittingItems(NamedTuple):
    review: list[int]
    new: list[int]
    guessable: list[int]  # those of the new that need no teaching

    def cards(self, typing: bool, flipped: Iterable[int] = ()) -> int:
        """New items that are `flipped` take one card each, as the guessable do."""
        items, taught = len(self.review) + len(self.new), len(set(self.new) - {*self.guessable, *flipped})
        return items + (cards_to_teach(typing) - 1) * taught + items // ITEMS_PER_REPEAT


def select(schedule: "Schedule") -> SittingItems:
    """Reviews come first. New items follow in the deck's order, unless some reviews must wait."""
    chosen = SittingItems(schedule.most_urgent()[:MOST_CARDS], [], [])
    if len(schedule.due) > MOST_CARDS:
        return chosen
    passed_over, guessable = {*schedule.met, *schedule.suspended}, schedule.guessable()
    room = min(MOST_CARDS_ON_NEW_ITEMS, max(FEWEST_CARDS_ON_NEW_ITEMS, MOST_CARDS - len(chosen.review)))
    for item in (item for item in schedule.items if item not in passed_over):
        room -= 1 if item in guessable else cards_to_teach(typing=True)
        if room < 0:
            break
        chosen.new.append(item)
        if item in guessable:
            chosen.guessable.append(item)
    return chosen if chosen.review or chosen.new else SittingItems(schedule.weakest()[:AHEAD], [], [])
