"""Two models that learn nothing about the learner.

`uniform` gives every option the same chance. `correct` predicts that the learner answers correctly. Certainty
would make its cross-entropy infinite, so it mixes in a uniform guess, at one fitted rate for each card kind.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models_pkt.events import KINDS, Observation, Observations
from models_pkt.lexicon import Lexicon
from models_pkt.model import LearnerState, Model, Progress

_MARGIN = 0.01  # keeps the true answer the likeliest, and every other possible; chosen by judgement


class Baseline(Model):
    """A model that ignores the learner's history."""

    def __init__(self, name: str, deck: Lexicon, knowing: np.ndarray) -> None:
        """`knowing` holds, for each card kind, the share of responses that are right without a guess."""
        if knowing.shape != (len(KINDS),) or not ((knowing >= 0) & (knowing < 1)).all():
            raise ValueError("not a rate for each card kind")
        self.name, self.deck, self.knowing = name, deck, knowing

    def start(self) -> "Unchanging":
        return Unchanging(self.deck, self.knowing)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {"knowing": self.knowing}

    @property
    def parameter_count(self) -> int:
        return int(np.count_nonzero(self.knowing))


class Unchanging(LearnerState):
    """A baseline's view of a learner, which no event changes."""

    def __init__(self, deck: Lexicon, knowing: np.ndarray) -> None:
        self.deck, self._knowing = deck, knowing

    def update(self, event: Observation) -> None:
        pass

    def distribution(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> np.ndarray:
        true = options == self.deck.answer_of[prompt]
        knowing = self._knowing[kind] * true.any()
        return knowing * true + (1 - knowing) / len(options)


def train(
    name: str, deck: Lexicon, learners: Sequence[Observations], *, seed: int, progress: Progress
) -> Baseline:
    knowing = np.zeros(len(KINDS))
    for kind in range(len(KINDS)) if name == "correct" else ():
        answered = [e for history in learners for e in history if e.kind == kind and e.response >= 0]
        by_luck = sum(1 / len(event.options) for event in answered)
        if len(answered) > by_luck:
            beyond_luck = (sum(event.correct for event in answered) - by_luck) / (len(answered) - by_luck)
            knowing[kind] = np.clip(beyond_luck, _MARGIN, 1 - _MARGIN)
    return Baseline(name, deck, knowing)


def restore(name: str, deck: Lexicon, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> Baseline:
    return Baseline(name, deck, arrays["knowing"])
