"""A simulated learner who is unlike both schedulers' models.

Memory is in the manner of ACT-R: each practice leaves a trace that decays by a power law, and faster the more
active the memory was then. With transfer, a regular form is also right when its stem and ending are recalled.
"""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np
from scipy.special import expit

from cards.deck import Deck

# All were set by judgement, before any scheduler was run: three cards give about 80% on the next day.
_LEAST_DECAY, _DECAY_BY_ACTIVATION = 0.177, 0.217
_THRESHOLD, _NOISE, _EASE_SPREAD = -0.9, 0.255, 0.15
IDLE_RATE = 0.025  # time between sittings counts for this much


class Pupil:
    """One learner of a deck, with a `clock` in the seconds that memory feels."""

    def __init__(self, deck: Deck, transfer: bool, seed: int) -> None:
        self.clock, self._random = 0.0, np.random.default_rng(seed)
        self._parts: list[list[Hashable]] = [
            [index, item.lemma, (ending, item.tags)] if ending and transfer else [index]
            for index, (item, ending) in enumerate(zip(deck.items, deck.endings, strict=True))
        ]
        ease = self._random.normal(0, _EASE_SPREAD, len(deck.items))
        self._ease: dict[Hashable, float] = defaultdict(float, enumerate(ease))
        self._traces: dict[Hashable, np.ndarray] = defaultdict(lambda: np.zeros((2, 0)))  # times, decays

    def chance(self, item: int) -> float:
        whole, *parts = (
            expit((np.log(self._strength(part) + 1e-12) + self._ease[part] - _THRESHOLD) / _NOISE)
            for part in self._parts[item]
        )
        return float(whole + (1 - whole) * np.prod(parts) * bool(parts))

    def answers(self, item: int, guess: float = 0) -> bool:
        return bool(self._random.random() < guess + (1 - guess) * self.chance(item))

    def practise(self, item: int) -> None:
        """Every card ends with the answer, given or shown."""
        for part in self._parts[item]:
            trace = [[self.clock], [_LEAST_DECAY + _DECAY_BY_ACTIVATION * self._strength(part)]]
            self._traces[part] = np.append(self._traces[part], trace, axis=1)

    def _strength(self, part: Hashable) -> float:
        times, decays = self._traces[part]
        return float(((self.clock - times) ** -decays).sum())
