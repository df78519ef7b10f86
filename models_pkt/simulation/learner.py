"""A learner who answers by drawing from a model, and learns from their own answers."""

from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

import numpy as np

from models_pkt.events import NO_RESPONSE, Observation
from models_pkt.model import LearnerState, Model
from models_pkt.personal import PersonalLearner
from models_pkt.recall.record import USUAL_ANSWER
from models_pkt.recall.traces import UNTIMED_CARD

_BEGINNING = datetime(2030, 1, 1, tzinfo=UTC)  # any would do


class Times(NamedTuple):
    """When a card is served and answered, and the `seconds` that the answer itself takes."""

    served_at: datetime
    answered_at: datetime
    seconds: float


class SimulatedLearner:
    """A learner who answers by drawing from a model's `state`, and keeps their `history`.

    Attributes:
        now: By a clock of their own, on which every card takes the usual time.
    """

    def __init__(self, model: Model, rng: Random) -> None:
        """Equal generators give the same person, so policies can be compared on the same people."""
        self.deck, self._state, self.rng, self.now = model.deck, model.start(), rng, _BEGINNING
        self.history: list[Observation] = []
        self._taken_in = 0
        if isinstance(self._state, PersonalLearner):
            types = self._state.types.tolist()
            self._state.associated.assume_type(rng.choices(range(len(types)), types)[0])

    @property
    def state(self) -> LearnerState:
        """Brought up to date only now, since several cards at once cost about what one does."""
        self._state.extend(self.history[self._taken_in :])
        self._taken_in = len(self.history)
        self._state.wait_until(self.now)
        return self._state

    @property
    def times(self) -> Times:
        """Of the next card."""
        return Times(self.now, self.now + timedelta(seconds=UNTIMED_CARD), USUAL_ANSWER)

    def wait(self, gap: timedelta) -> None:
        self.now += gap

    def respond(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> int:
        """An answer's number, or NO_RESPONSE for an error that names none."""
        state = self.state
        chances_of = state.responses if isinstance(state, PersonalLearner) else state.distribution
        chances = chances_of(prompt, kind, options, quiz=quiz)
        # The true answer comes first, so that a lucky draw is lucky under any policy.
        order = np.argsort(options != self.deck.answer_of[prompt], kind="stable")
        drawn = int(np.searchsorted(chances[order].cumsum(), self.rng.random(), side="right"))
        return int(options[order[drawn]]) if drawn < len(options) else NO_RESPONSE

    def learn(self, event: Observation) -> None:
        times = self.times
        self.history.append(event._replace(**times._asdict()))
        self.now = times.answered_at
