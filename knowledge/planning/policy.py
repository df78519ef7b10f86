"""The planner, as a session's card policy."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING

from cards.policies import Choice, Plan, Policy, Setup, Turn
from knowledge.planning.settings import PlannerSettings
from knowledge.versions import model_named, version_name

if TYPE_CHECKING:
    from models_pkt.personal import PersonalModel

NAME = "planner"


class Planner(Policy[PlannerSettings]):
    """Chooses the card that a knowledge model expects to teach most."""

    settings_type = PlannerSettings
    looks_back = True

    def __init__(self, setup: Setup, earlier: Sequence[Turn] = ()) -> None:
        # These are slow to import, and most sites never plan.
        from knowledge.planning.choosing import Chooser
        from knowledge.planning.tracing import Tracer

        super().__init__(setup)
        self._tracer = Tracer(setup, self.model(), earlier)
        self.chooser = Chooser(self._tracer.learner, setup, self.settings)

    @classmethod
    def plan(cls, setup: Setup, earlier: Sequence[Turn]) -> Plan:
        """A study or a course has named its model already."""
        name = setup.plan.model or version_name(cls.read_settings(setup.protocol).fit, setup.deck)
        return setup.plan._replace(model=name)

    def model(self) -> "PersonalModel":
        return model_named(self.setup.plan.model, self.setup.deck)

    def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
        choice = self.chooser.choose(turns, self._tracer.catch_up(turns), rng)
        return choice._replace(reason={**(choice.reason or {}), "model": self.setup.plan.model})
