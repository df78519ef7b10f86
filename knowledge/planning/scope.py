"""The part of a deck that one choice looks at, so that its cost does not grow with the deck."""

from collections.abc import Sequence
from random import Random

import numpy as np

from cards.policies import Setup, Turn
from cards.text import normalise

MOST_ITEMS = 64  # chosen by judgement
_MOST_RECENT, _MOST_FROM_POOL = 16, 40  # chosen by judgement


def items_in_scope(setup: Setup, history: Sequence[Turn]) -> list[int]:
    """A small deck whole. Of a large one: the latest items, then samples of the pool and of all items."""
    size = len(setup.deck.items)
    if size <= MOST_ITEMS:
        return list(range(size))
    # Apart from the generator that draws the card, so that the logged probability is exact given the seed.
    rng = Random(f"{setup.seed}:scope:{len(history)}")
    recent = list(dict.fromkeys(turn.item for turn in reversed(history)))[:_MOST_RECENT]
    from_pool = rng.sample(setup.pool, min(len(setup.pool), _MOST_FROM_POOL))
    teachable = list(dict.fromkeys(recent + from_pool))[:_MOST_FROM_POOL]
    return list(dict.fromkeys(teachable + rng.sample(range(size), MOST_ITEMS)))[:MOST_ITEMS]


def distractors_allowed(
    setup: Setup, items: Sequence[int], option_of: np.ndarray
) -> tuple[np.ndarray, dict[int, int]]:
    """(items, options) those that are wrong and may be shown, and the item that shows each option."""
    deck = setup.deck
    by_text = {
        normalise(deck.items[item].answer): (option, item)
        for item, option in zip(items, option_of.tolist(), strict=True)
        if not deck.items[item].quiz
    }
    shown_by = dict(by_text.values())
    allowed = np.zeros((len(items), option_of.max() + 1), bool)
    allowed[:, list(shown_by)] = True
    for row, item in enumerate(items):
        for text in deck.accepted[item] & by_text.keys():
            allowed[row, by_text[text][0]] = False
    return allowed, shown_by
