"""A scheduler of reviews, as a card policy."""

from collections.abc import Sequence
from random import Random

from cards.kinds import TP
from cards.policies import Choice, Plan, Policy, Setup, Turn
from cards.policies.base import NoSettings
from knowledge.versions import model_named, shipped_name

NAME = "weakest"
_RESTING = 2  # cards between two of one item, or an answer could just be copied; chosen by judgement


class Weakest(Policy[NoSettings]):
    """Asks the item that the learner is least likely to recall now, by all that they did and when."""

    looks_back = True

    def __init__(self, setup: Setup, earlier: Sequence[Turn] = ()) -> None:
        from knowledge.planning.tracing import Tracer  # slow to import

        super().__init__(setup)
        self._tracer = Tracer(setup, model_named(setup.plan.model, setup.deck), earlier)

    @classmethod
    def plan(cls, setup: Setup, earlier: Sequence[Turn]) -> Plan:
        return setup.plan._replace(model=setup.plan.model or shipped_name())

    def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
        import numpy as np

        from models_pkt.numeric import sigmoid

        now, pool = self._tracer.catch_up(turns), self.setup.pool
        resting = {turn.item for turn in turns[::-1][: min(_RESTING, len(pool) - 1)]}
        items = np.array([item for item in pool if item not in resting])
        chances = sigmoid(self._tracer.learner.recall.log_odds(items, now))
        tied = items[chances == chances.min()].tolist()
        text = f"Of the items that were open, it was the least likely to be recalled: {chances.min():.0%}."
        reason = {"text": text, "model": self.setup.plan.model}
        return Choice(rng.choice(tied), TP, 1 / len(tied), reason=reason)
