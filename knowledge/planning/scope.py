"""The part of a deck that one choice looks at, so that its cost does not grow with the deck."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from cards.grading import signs
from cards.policies import Setup, Turn
from cards.text import normalise
from models_pkt.lexicon import Lexicon
from models_pkt.planning.appraisal import ChoiceScope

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


class InScope(NamedTuple):
    """What one choice looks at.

    Attributes:
        scope: As the model reads it.
        teachable: (items,) Those of the pool.
        shown_by: The item that shows each answer that may be a distractor.
        options: How many a choice card can have from among these.
    """

    scope: ChoiceScope
    teachable: np.ndarray
    shown_by: dict[int, int]
    options: int


def in_scope(setup: Setup, lexicon: Lexicon, items: Sequence[int]) -> InScope:
    deck, prompts = setup.deck, np.array(items)
    answers, option_of = np.unique(lexicon.answer_of[prompts], return_inverse=True)
    by_text = {
        normalise(deck.items[item].answer): (option, item)
        for item, option in zip(items, option_of.tolist(), strict=True)
        if not deck.items[item].quiz
    }
    allowed = np.zeros((len(items), len(answers)), bool)
    allowed[:, [option for option, _ in by_text.values()]] = True
    showing = defaultdict(list)
    for option, item in by_text.values():
        for sign in signs(deck, item, setup.protocol.grading).shown:
            showing[sign].append(option)
    for row, item in enumerate(items):
        for sign in signs(deck, item, setup.protocol.grading).right:
            for option in showing.get(sign, ()):
                allowed[row, option] = False
    teachable = np.isin(prompts, setup.pool)
    options = min(setup.protocol.options, 1 + int(allowed[teachable].sum(axis=1).min()))
    shown_by = {int(answers[option]): item for option, item in by_text.values()}
    return InScope(ChoiceScope(prompts, allowed, answers[option_of[teachable]]), teachable, shown_by, options)
