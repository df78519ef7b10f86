"""Policies that ignore the learner's answers: baselines for studies and benchmarks."""

from collections.abc import Sequence
from random import Random

from cards.kinds import EX
from cards.policies.base import Choice, NoSettings, Policy
from cards.policies.paper import draw_kind
from cards.steps import Turn


class RandomOrder(Policy[NoSettings]):
    """Any item, with kinds in the protocol's mix, after one example."""

    def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
        pool = self.setup.pool
        kind, chance = draw_kind(self.setup.protocol.kind_mix if turns else (1.0, 0.0, 0.0), rng)
        return Choice(rng.choice(pool), kind, chance / len(pool))


class ExamplesOnly(Policy[NoSettings]):
    """Every item as an example, in a new random order on each pass."""

    def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
        pool = self.setup.pool
        this_pass = {turn.item for turn in turns[len(turns) - len(turns) % len(pool) :]}
        left = [item for item in pool if item not in this_pass]
        return Choice(rng.choice(left), EX, 1 / len(left))
