"""How much better than expected a learner has been doing: lately, in the long run, and on each part."""

from collections.abc import Sequence

import numpy as np

from models_pkt.events import AGAIN, Observation
from models_pkt.recall.features import RecallTerm
from models_pkt.recall.parts import ENDING, ITEM, PARTS, UNSHARED, PartTable
from models_pkt.recall.record import ItemRecord

# What each answer leaves of the earlier ones: to the learner's form at three speeds, and to a part's.
_SPEEDS = (0.9, 0.985, 0.999)
KEPT = np.array([*_SPEEDS, *[0.9] * len(PARTS)])
DOUBT = 2.0  # the precision of a prior belief that they do as expected; all chosen by judgement

FORM = (
    *(RecallTerm(f"form over {round(1 / (1 - kept))} answers", 1, 0.25, 0.45) for kept in _SPEEDS),
    *(RecallTerm(f"form on the {part}", 1, 0.25, 0.3) for part in PARTS[:ENDING]),
    # No real log has both endings and days. This is held at half of what is fitted for the same answer.
    RecallTerm("form on the ending", 1, 0.3, 0.03),
)


class Form:
    """Running sums of surprise (outcome less chance) and of its variance, whose ratio is a shift in log odds.

    Attributes:
        sums: (rows, 2). The learner's three rows come last, after one for each part of the deck.
    """

    def __init__(self, parts: PartTable) -> None:
        self.parts, self.sums = parts, np.zeros((parts.size + len(_SPEEDS), 2))

    def read(self, items: np.ndarray) -> np.ndarray:
        """(n, `FORM`)"""
        return _shifts(self.sums[_rows(self.parts, items)])

    def walk(self, events: Sequence[Observation], record: ItemRecord, chances: np.ndarray) -> np.ndarray:
        """Add these, given the record and chance that each had. Gives (n, `FORM`) as it was before each."""
        every_row, counts = rows_of(self.parts, events, record)
        surprises = np.array([event.grade > AGAIN for event in events]) - chances
        added = counts[..., None] * np.array([surprises, chances * (1 - chances)]).T[:, None]
        kept, before = np.where(counts, KEPT, 1)[..., None], np.empty(added.shape)
        for index, rows in enumerate(every_row):
            before[index] = sums = self.sums[rows]
            self.sums[rows] = sums * kept[index] + added[index]
        return _shifts(before)


def rows_of(
    parts: PartTable, events: Sequence[Observation], record: ItemRecord
) -> tuple[np.ndarray, np.ndarray]:
    """(events, `FORM`) The rows of `Form.sums` that bear on each event, and how much it counts in each."""
    facts = [(each.prompt, each.response, each.correct, each.grade and each.attempt == 1) for each in events]
    items, responses, right, counts = np.array(facts, np.intp).T
    rows, shared = _rows(parts, items), slice(len(_SPEEDS) + ITEM + 1, None)
    tested = (rows != UNSHARED) & (counts > 0)[:, None]
    # A wrong answer with the right stem says nothing against the stem.
    alike = parts.of_answer[responses.clip(min=0), ITEM + 1 :] == rows[:, shared]
    tested[:, shared] &= ~(alike & ((responses >= 0) & (right == 0))[:, None])
    # An item that keeps being missed is a hard item. It says little about the learner's other items.
    lately_missed = (record.recent_answers - record.recent_rights)[:, None]
    return rows, tested / (1 + lately_missed * (np.arange(len(FORM)) != len(_SPEEDS) + ITEM))


def _rows(parts: PartTable, items: np.ndarray) -> np.ndarray:
    rows = np.empty((len(items), len(FORM)), np.intp)
    rows[:, : len(_SPEEDS)], rows[:, len(_SPEEDS) :] = (
        parts.size + np.arange(len(_SPEEDS)),
        parts.of_item[items],
    )
    return rows


def _shifts(sums: np.ndarray) -> np.ndarray:
    return sums[..., 0] / (sums[..., 1] + DOUBT)
