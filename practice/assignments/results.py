"""What a teacher reads of one assignment: over the class, item by item, and one pupil's answers."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from cards.item import Item
from cards.kinds import FLIP, MC
from practice.assignments.marks import RIGHT, SELF_GRADED, UNSCORED, WRONG, answers_in, mark_of
from practice.assignments.progress import DONE, JOINED_LATER, STUCK, Homework, HomeworkProgress

_VERDICTS = {
    RIGHT: ("Right", "good"),
    SELF_GRADED: ("Self-graded right", "warn"),
    WRONG: ("Wrong", "bad"),
    UNSCORED: ("Being scored", ""),
}


class ClassResult(NamedTuple):
    """Every pupil's progress on some homework."""

    homework: Homework
    cells: Sequence[HomeworkProgress]

    @property
    def owing(self) -> int:
        """Those who joined after its date count only once they have finished."""
        return sum(cell.state != JOINED_LATER for cell in self.cells)

    @property
    def finished(self) -> int:
        return sum(bool(cell.finished_at) for cell in self.cells)

    @property
    def stuck(self) -> int:
        return sum(cell.state == STUCK for cell in self.cells)

    @property
    def late(self) -> int:
        return sum(cell.is_late for cell in self.cells)

    @property
    def mean_right(self) -> float | None:
        """Of a test, over those who have finished it and have all their scores."""
        scores = [len(cell.achieved) for cell in self.cells if cell.state == DONE]
        return fmean(scores) if scores and self.homework.goal.is_test else None

    @property
    def items(self) -> list[tuple[Item, int, int]]:
        """Each with the pupils whose first try was wrong, and those who tried. The most missed first."""
        rows = []
        for item in self.homework.items:
            firsts = [cell.tries[item][0] for cell in self.cells if item in cell.tries]
            rows.append((self.homework.deck.items[item], firsts.count(WRONG), len(firsts)))
        return sorted(rows, key=lambda row: -row[1])


class HomeworkTry(NamedTuple):
    """One try: what was typed or chosen, if anything, `how`, and its verdict in words and as a colour."""

    text: str
    how: str
    verdict: str
    tone: str


class HomeworkTries(NamedTuple):
    """A pupil's tries at an item."""

    item: Item
    answers: list[HomeworkTry]
    is_achieved: bool
    was_met_before: bool

    @property
    def runs(self) -> list[tuple[HomeworkTry, int]]:
        """Each answer, and how many times running it was given."""
        return [(answer, len(list(same))) for answer, same in groupby(self.answers)]


def answers_of(progress: HomeworkProgress) -> list[HomeworkTries]:
    """Those with most wrong answers first, and those not yet asked last."""
    deck, given = progress.homework.deck, defaultdict[int, list[HomeworkTry]](list)
    events = answers_in(each.pk for each in progress.sittings)
    for item, kind, typed, response, outcome in events.values_list(
        "item", "kind", "typed", "response", "outcome"
    ):
        text, how = (response, "chosen") if kind == MC else ("", "") if kind == FLIP else (typed, "")
        how = how if response else "did not know"
        answer = HomeworkTry(text if response else "", how, *_VERDICTS[mark_of(kind, outcome)])
        given[deck.position_of.get(item, -1)].append(answer)
    tries, achieved = progress.tries, set(progress.achieved)
    ordered = sorted(
        progress.homework.items, key=lambda item: (item not in tries, -tries.get(item, "").count(WRONG))
    )
    return [
        HomeworkTries(deck.items[item], given[item], item in achieved, item in progress.met_before)
        for item in ordered
    ]
