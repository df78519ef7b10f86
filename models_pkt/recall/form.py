"""How much better than expected a learner has been doing: lately, in the long run, and on each part."""

from collections.abc import Sequence

import numpy as np

from models_pkt.events import AGAIN, Observation
from models_pkt.recall.features import Term
from models_pkt.recall.parts import ENDING, ITEM, PARTS, UNSHARED, PartTable

# What each answer leaves of the earlier ones: to the learner's form at three speeds, and to a part's.
_KEPT = (0.9, 0.985, 0.999)
_KEPT_OF_PART = 0.9
_DOUBT = 2.0  # the precision of a prior belief that they do as expected; all chosen by judgement

FORM = (
    *(Term(f"form over {round(1 / (1 - kept))} answers", 1, 0.25, 0.45) for kept in _KEPT),
    *(Term(f"form on the {part}", 1, 0.25, 0.3) for part in PARTS[:ENDING]),
    # No real log has both endings and days. This is held at half of what is fitted for the same answer.
    Term("form on the ending", 1, 0.3, 0.03),
)


class Form:
    """Running sums of surprise (outcome less chance) and of its variance, whose ratio is a shift in log odds.

    Attributes:
        sums: (rows, 2). The learner's three rows come last, after one for each part of the deck.
    """

    def __init__(self, parts: PartTable) -> None:
        self.parts, self.sums = parts, np.zeros((parts.size + len(_KEPT), 2))
        self._kept = np.array([*_KEPT, *[_KEPT_OF_PART] * len(PARTS)])[:, None]

    def read(self, items: np.ndarray) -> np.ndarray:
        """(n, `FORM`)"""
        return _shifts(self.sums[self._rows(items)])

    def walk(self, events: Sequence[Observation], chances: np.ndarray) -> np.ndarray:
        """Add these, of which such chances were expected. Gives (n, `FORM`) as it was before each."""
        every_row = self._rows(np.array([event.prompt for event in events]))
        before = np.empty((*every_row.shape, 2))
        for index, (event, rows, chance) in enumerate(zip(events, every_row, chances.tolist(), strict=True)):
            before[index] = sums = self.sums[rows]
            if event.grade and event.attempt == 1:
                added = (event.grade > AGAIN) - chance, chance * (1 - chance)
                tested = rows != UNSHARED
                if event.response >= 0 and not event.correct:
                    # A wrong answer with the right stem says nothing against the stem.
                    shared = slice(len(_KEPT) + ITEM + 1, None)
                    tested[shared] &= self.parts.of_answer[event.response, ITEM + 1 :] != rows[shared]
                self.sums[rows[tested]] = (sums * self._kept + added)[tested]
        return _shifts(before)

    def _rows(self, items: np.ndarray) -> np.ndarray:
        own = np.broadcast_to(self.parts.size + np.arange(len(_KEPT)), (len(items), len(_KEPT)))
        return np.concatenate([own, self.parts.of_item[items]], axis=1)


def _shifts(sums: np.ndarray) -> np.ndarray:
    return sums[..., 0] / (sums[..., 1] + _DOUBT)
