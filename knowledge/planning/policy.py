"""The planner, as a session's card policy."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING

from cards.policies import Choice, Plan, Policy, Setup, Turn
from knowledge.planning.settings import PlannerSettings
from knowledge.planning.versions import model_named, version_name

if TYPE_CHECKING:
    from models_pkt.events import Observation
    from models_pkt.personal import PersonalModel

NAME = "planner"
# Of earlier sittings, older turns leave their traces but are not asked about the learner's type.
_TELLING_TURNS = 200  # chosen by judgement


class Planner(Policy[PlannerSettings]):
    """Chooses the card that a knowledge model expects to teach most."""

    settings_type = PlannerSettings
    looks_back = True

    def __init__(self, setup: Setup, earlier: Sequence[Turn] = ()) -> None:
        super().__init__(setup)
        self._learner = self.model().associations.start()
        past = self._observations(earlier)
        for event in past[:-_TELLING_TURNS]:
            self._learner.memory.add(event)
        for event in past[-_TELLING_TURNS:]:
            self._learner.update(event)

    @classmethod
    def plan(cls, setup: Setup, earlier: Sequence[Turn]) -> Plan:
        """A study or a course has named its model already."""
        name = setup.plan.model or version_name(cls.read_settings(setup.protocol).fit, setup.deck)
        return setup.plan._replace(model=name)

    def model(self) -> "PersonalModel":
        return model_named(self.setup.plan.model, self.setup.deck)

    def observe(self, turn: Turn) -> None:
        for event in self._observations([turn]):
            self._learner.update(event)

    def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
        from knowledge.planning.choosing import plan_card  # slow to import, and most sites never plan

        choice = plan_card(self._learner, self.setup, self.settings, turns, rng)
        return choice._replace(reason={**(choice.reason or {}), "model": self.setup.plan.model})

    def _observations(self, turns: Sequence[Turn]) -> "list[Observation]":
        from knowledge.observations import observations  # or every process would load NumPy at its start
        from models_pkt.events import without_flips

        return list(without_flips(observations(self.setup.deck, self._learner.deck, turns)))
