"""Which items a sitting holds. However large the deck, a card policy chooses among these few."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from cards.deck import Deck
from cards.item import Item
from practice.policy import cards_to_teach
from practice.schedule import Schedule

MOST_CARDS = 24  # before repeats
MOST_CARDS_ON_NEW_ITEMS = 18
ITEMS_PER_REPEAT = 4  # repeats leave room for going back to mistakes
AHEAD = 10  # items in a sitting when nothing is due or new


class SittingItems(NamedTuple):
    review: list[int]
    new: list[int]
    guessable: list[int]  # those of the new that need no teaching

    def cards(self, typing: bool) -> int:
        items, taught = len(self.review) + len(self.new), len(self.new) - len(self.guessable)
        return items + (cards_to_teach(typing) - 1) * taught + items // ITEMS_PER_REPEAT


def select(deck: Deck, schedule: Schedule, due: list[int], now: datetime) -> SittingItems:
    """Reviews come first. New items, in the deck's order, take only the room that they leave."""
    chosen = SittingItems(due[:MOST_CARDS], [], [])
    room = min(MOST_CARDS_ON_NEW_ITEMS, MOST_CARDS - len(chosen.review))
    for item in (item for item in deck.training if item not in schedule.memories):
        guessable = _is_guessable(deck, schedule, deck.items[item])
        room -= 1 if guessable else cards_to_teach(typing=True)
        if room < 0:
            break
        chosen.new.append(item)
        if guessable:
            chosen.guessable.append(item)
    return chosen if chosen.review or chosen.new else SittingItems(schedule.weakest(now)[:AHEAD], [], [])


def _is_guessable(deck: Deck, schedule: Schedule, item: Item) -> bool:
    """Whether the learner has recalled its stem in another form, and its ending on another word."""

    def recalled(others: Iterable[Item]) -> Iterable[Item]:
        for other in others:
            memory = schedule.memories.get(deck.position_of[other.id])
            if memory and memory.recalled:
                yield other

    forms = deck.paradigms
    if not (any(recalled(forms.siblings(item))) and (ending := forms.ending(item))):
        return False
    return any(
        forms.ending(other) == ending for other in recalled(forms.by_tags.get(frozenset(item.tags), ()))
    )
