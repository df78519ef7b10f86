"""The novelty and error policy of the PKT paper's section 6.2."""

import math
from collections.abc import Mapping, Sequence
from random import Random

from cards.item import Item
from cards.kinds import EX, MC, TP, Kind
from cards.policies.base import Choice, NoSettings, Policy, Setup
from cards.steps import Turn


class PaperPolicy(Policy[NoSettings]):
    """Draws by novelty or by errors, and lets nobody type a phrase whose parts they have not met."""

    def __init__(self, setup: Setup, earlier: Sequence[Turn] = ()) -> None:
        super().__init__(setup)
        self._novelty: dict[int, float] = {}
        self._errors: dict[int, float] = {}
        self._lemmas: set[str | Item] = set()
        self._words: set[str] = set()
        for item in setup.plan.seen:
            self._meet(item)

    def observe(self, turn: Turn) -> None:
        if turn.attempt == 1:
            self._novelty[turn.item] = self._novelty.get(turn.item, 1.0) - 1
            self._meet(turn.item)
        if turn.outcome.is_judged:
            score = self._errors.get(turn.item, 1.0) * (0.5 if turn.outcome.is_right else 2)
            self._errors[turn.item] = min(score, self.setup.protocol.error_cap)

    def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
        protocol, pool = self.setup.protocol, self.setup.pool
        by_novelty, by_errors = _Softmax(self._novelty, pool), _Softmax(self._errors, pool)
        share = protocol.novelty_share
        item = (by_novelty if rng.random() < share else by_errors).draw(rng)
        chance = share * by_novelty.chance(item) + (1 - share) * by_errors.chance(item)  # equation 12
        if not self._lemmas:
            return Choice(item, EX, chance)
        kind, kind_chance = draw_kind(
            protocol.kind_mix if self.is_qualified(item) else protocol.unqualified_mix, rng
        )
        return Choice(item, kind, chance * kind_chance)

    def is_qualified(self, position: int) -> bool:
        """Whether the phrase's lemma and its pronoun (any word before the last) were on earlier cards.

        An item with no lemma shares nothing with the others, so it must have been seen itself.
        """
        item = self.setup.deck.items[position]
        return (item.lemma or item) in self._lemmas and self._words.issuperset(item.prompt.split()[:-1])

    def _meet(self, position: int) -> None:
        item = self.setup.deck.items[position]
        self._lemmas.add(item.lemma or item)
        self._words.update(item.prompt.split())


def draw_kind(mix: Sequence[float], rng: Random) -> tuple[Kind, float]:
    """One of the paper's three by their shares, and the chance that it had."""
    kind, share = rng.choices(list(zip((EX, MC, TP), mix, strict=True)), mix)[0]
    return kind, share / sum(mix)


class _Softmax:
    """A softmax over the pool, where items with no score yet have 1. Its cost ignores the pool's size."""

    def __init__(self, scores: Mapping[int, float], pool: Sequence[int]) -> None:
        self.pool = pool
        self.unscored = len(pool) - len(scores)
        top = max([*scores.values(), 1.0] if self.unscored else scores.values())
        self.weights = {item: math.exp(score - top) for item, score in scores.items()}
        self.default = math.exp(1 - top) if self.unscored else 0.0
        self.total = sum(self.weights.values()) + self.unscored * self.default

    def chance(self, item: int) -> float:
        return self.weights.get(item, self.default) / self.total

    def draw(self, rng: Random) -> int:
        if rng.random() * self.total >= self.unscored * self.default:
            return rng.choices(list(self.weights), list(self.weights.values()))[0]
        while (item := rng.choice(self.pool)) in self.weights:
            pass
        return item
