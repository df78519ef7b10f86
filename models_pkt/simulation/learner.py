"""A learner who answers by drawing from a model, and learns from their own answers."""

from random import Random

import numpy as np

from models_pkt.events import NO_RESPONSE, Observation
from models_pkt.model import Model
from models_pkt.personal import PersonalLearner


class SimulatedLearner:
    """A learner who answers by drawing from a model's `state`, and keeps their `history`."""

    def __init__(self, model: Model, rng: Random) -> None:
        """Equal generators give the same person, so policies can be compared on the same people."""
        self.deck, self.state, self.rng = model.deck, model.start(), rng
        self.history: list[Observation] = []
        if isinstance(self.state, PersonalLearner):
            types = self.state.types.tolist()
            self.state.associated.assume_type(rng.choices(range(len(types)), types)[0])

    def respond(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> int:
        """An answer's number, or NO_RESPONSE for an error that names none."""
        state = self.state
        chances_of = state.responses if isinstance(state, PersonalLearner) else state.distribution
        chances = chances_of(prompt, kind, options, quiz=quiz)
        drawn = int(np.searchsorted(chances.cumsum(), self.rng.random(), side="right"))
        return int(options[drawn]) if drawn < len(options) else NO_RESPONSE

    def learn(self, event: Observation) -> None:
        self.state.extend([event])
        self.history.append(event)
