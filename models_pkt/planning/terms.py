"""What a card is judged under, and what is said of it. An *item* is a position among the prompts in scope."""

from typing import NamedTuple

import numpy as np

DISTRACTOR_STYLES = ("unlike the answer", "least tempting", "most tempting", "most useful to rule out")


class FeedbackRules(NamedTuple):
    """A protocol's feedback: the number of `options`, and the chances of a retry and of a reveal."""

    options: int
    retry_chance: float
    reveal_chance: float
    choice_reveal_chance: float


class Horizon(NamedTuple):
    """When knowledge is judged: after so many more `cards`, and then a wait of so many `seconds`."""

    cards: int
    seconds: float = 0


class Distractors(NamedTuple):
    """Each item's best set.

    Attributes:
        answers: (items, n), where n may be 0.
        style: (items,) Of `DISTRACTOR_STYLES`.
    """

    answers: np.ndarray
    style: np.ndarray


class Appraisal(NamedTuple):
    """What each card that could come next is expected to do.

    Attributes:
        knowledge: The mean chance of typing an item at the horizon, were nothing more to be learned.
        gain: (items, kinds) In knowledge.
        chance_right: (items, kinds)
        by_facet: (items, facets) Where the gain from an item lies.
        distractors: None where they are left to chance.
    """

    knowledge: float
    gain: np.ndarray
    chance_right: np.ndarray
    by_facet: np.ndarray
    distractors: Distractors | None = None
