"""What the model believes of the learner whom a session plans for."""

from collections.abc import Sequence

from cards.policies import Setup, Turn
from knowledge.observations import observations
from knowledge.serving import ServedModel
from knowledge.states import recall_of
from models_pkt.events import Observation, without_flips
from models_pkt.personal import PersonalModel
from models_pkt.recall.model import FIRST_BREAK
from students.history import History
from students.sessions.playing import EarlierTurns

# Of earlier sessions, older turns leave their associations but are not asked about the learner's type.
_TELLING_TURNS = 200  # chosen by judgement


class Tracer:
    """Follows one session's learner. Their recall is the grid's, and so is read from where that is stored.

    Attributes:
        learner: After the turns taken in. Their associations are followed only while they have a share.
    """

    def __init__(self, setup: Setup, model: PersonalModel, earlier: Sequence[Turn]) -> None:
        self.learner, self._deck = model.start(), setup.deck
        self._recalled = self._associated = 0  # how many of the session's turns each part has
        self._began = 0.0
        if not isinstance(earlier, EarlierTurns):
            self.learner.recall.extend(self._events(earlier))
        elif earlier.exist:
            session = earlier.session
            self.learner.recall = recall_of(History.up_to(session), ServedModel(setup.plan.model, model))
            self._recalled, self._began = earlier.later, self.learner.recall.moment(session.started_at)
            self.learner.recall.in_first_sitting &= (
                self._began < self.learner.recall.traces.clock + FIRST_BREAK
            )
        else:
            return
        if self.learner.reads_associations:
            past = without_flips(self._events(earlier))
            for event in past[:-_TELLING_TURNS]:
                self.learner.associated.memory.add(event)
            self.learner.associated.extend(past[-_TELLING_TURNS:])

    def catch_up(self, turns: Sequence[Turn]) -> float:
        """Take in those of the session's turns that are new. Gives the moment of the next card."""
        learner, events = self.learner, self._events(turns[self._associated :])
        learner.recall.extend(events[max(self._recalled - self._associated, 0) :])
        if learner.reads_associations:
            learner.associated.extend(events)
        self._recalled = self._associated = len(turns)
        return max(self._began, learner.recall.traces.clock)

    def _events(self, turns: Sequence[Turn]) -> list[Observation]:
        return observations(self._deck, self.learner.deck, turns)
