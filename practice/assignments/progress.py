"""How one pupil stands on one assignment. Their own pages, the grid and the CSV all read it here."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from cards.deck import Deck
from practice.assignments import dates
from practice.assignments.goals import GOALS, MOST_MISSES
from practice.assignments.marks import SELF_GRADED, UNSCORED, WRONG, MarkedSitting, marked_sittings
from practice.models import Assignment, Membership

NOT_BEGUN, BEGUN, DONE, STUCK = "Not begun", "Begun", "Done", "Stuck"
HANDED_IN, OVERDUE, JOINED_LATER, EMPTY = "Handed in", "Overdue", "Joined later", "No items left"
_TONES = {DONE: "good", STUCK: "warn", OVERDUE: "bad"}


class Homework:
    """An assignment, in its deck as that now stands. Items that were deleted since are no part of it."""

    def __init__(self, assignment: Assignment, now: datetime) -> None:
        self.assignment, self.now = assignment, now
        self.goal, self.deadline = GOALS[assignment.goal], dates.deadline(assignment)
        self.deck: Deck = assignment.deck.latest.facing(assignment.direction)
        found = (self.deck.position_of.get(item) for item in assignment.items)
        self.items = dict.fromkeys(item for item in found if item is not None)  # an ordered set

    @cached_property
    def address(self) -> str:
        return self.assignment.get_absolute_url()

    @property
    def is_past(self) -> bool:
        return self.now >= self.deadline

    @property
    def counted(self) -> str:
        """What the first number of "3 of 6" counts, once a pupil has finished."""
        return "right" if self.goal.is_test else "learned"


class HomeworkProgress:
    """A pupil's work on some `homework`.

    Attributes:
        tries: From a position in the deck to its answers' marks. A test has only the first.
        finished_at: When the sitting ended that settled the last item.
        met_before: The untaught forms that this pupil had been shown before they were asked.
        began_before_leaving: Whether they had answers here, left the class, and joined again.
    """

    def __init__(self, homework: Homework, seat: Membership, sittings: Sequence[MarkedSitting]) -> None:
        self.homework, self.seat, self.goal = homework, seat, homework.goal
        self.sittings = [each for each in sittings if each.counts]
        self.began_before_leaving = any(each.marks and not each.counts for each in sittings)
        self.tries: dict[int, str] = {}
        self.met_before: set[int] = set()
        self.finished_at: datetime | None = None
        self._settled: set[int] = set()
        for sitting in self.sittings:
            self._add(sitting)

    def _add(self, sitting: MarkedSitting) -> None:
        position_of, items = self.homework.deck.position_of, self.homework.items
        for item_id, marks in sitting.marks.items():
            if (item := position_of.get(item_id, -1)) in items:
                marks = self.tries.get(item, "") + marks
                self.tries[item] = marks[:1] if self.goal.is_test else marks
                if not self.lacks(item) or marks.count(WRONG) >= MOST_MISSES:
                    self._settled.add(item)
                if item_id in sitting.met_before:
                    self.met_before.add(item)
        if items and not self.finished_at and len(self._settled) == len(items):
            self.finished_at = sitting.active_at

    def lacks(self, item: int) -> int:
        """The answers that it still needs. One that awaits its score is not asked for again."""
        marks = self.tries.get(item, "")
        if self.goal.is_test:
            return 1 - len(marks)
        return max(0, self.goal.rights - len(marks) + marks.count(WRONG))

    @cached_property
    def to_ask(self) -> list[int]:
        """The least missed first, so that a hard item holds up no other. At last, those given up on."""
        left = [item for item in self.homework.items if item not in self._settled]
        left = left or [item for item in self.homework.items if self.lacks(item)]
        return sorted(left, key=lambda item: self.tries.get(item, "").count(WRONG))

    @cached_property
    def achieved(self) -> list[int]:
        """Those that are learned, or in a test right."""
        wanted = self.goal.rights or 1
        return [
            item
            for item, marks in self.tries.items()
            if len(marks) - marks.count(WRONG) - marks.count(UNSCORED) >= wanted
        ]

    @property
    def address(self) -> str:
        """Of the teacher's page of these answers. It is not reversed, since a grid has 1,500."""
        return f"{self.homework.address}{self.seat.pk}/"

    @property
    def total(self) -> int:
        return len(self.homework.items)

    @property
    def settled(self) -> int:
        return len(self._settled)

    @cached_property
    def _marks(self) -> str:
        return "".join(self.tries.values())

    @property
    def wrong(self) -> int:
        """Answers, with "I don't know"."""
        return self._marks.count(WRONG)

    @property
    def unscored(self) -> int:
        return self._marks.count(UNSCORED)

    @property
    def self_graded(self) -> int:
        """Of the achieved items, those that rest on the pupil's own word."""
        if SELF_GRADED not in self._marks:
            return 0
        return sum(SELF_GRADED in self.tries[item] for item in self.achieved)

    @property
    def is_excused(self) -> bool:
        """They joined after its date. They may still do it, and are never late."""
        return self.seat.joined_at >= self.homework.deadline

    @property
    def is_late(self) -> bool:
        return bool(self.finished_at and self.finished_at >= self.homework.deadline and not self.is_excused)

    @cached_property
    def state(self) -> str:
        if not self.total:
            return EMPTY
        if self.finished_at and self.unscored:
            return HANDED_IN
        if self.finished_at:
            return STUCK if any(map(self.lacks, self.tries)) else DONE
        if self.homework.is_past:
            return JOINED_LATER if self.is_excused else OVERDUE
        return BEGUN if self.tries else NOT_BEGUN

    @property
    def status(self) -> str:
        return f"{self.state}, late" if self.is_late else self.state

    @property
    def tone(self) -> str:
        went_badly = self.goal.is_test and self.state == DONE and 2 * len(self.achieved) < self.total
        return "warn" if self.is_late or went_badly else _TONES.get(self.state, "")

    @property
    def score(self) -> str:
        """It always says what it counts. A test under way gives no verdict away."""
        if self.goal.is_test and not self.finished_at:
            return f"{len(self.tries)} of {self.total} answered"
        return f"{len(self.achieved)} of {self.total} {self.homework.counted}"

    @property
    def caveats(self) -> list[str]:
        """What a teacher must know before they trust the score."""
        counts = {
            "self-graded": self.self_graded,
            "being scored": self.unscored,
            "met before": len(self.met_before),
        }
        found = [f"{count} {name}" for name, count in counts.items() if count]
        return found + ["begun before they rejoined"] * self.began_before_leaving


def progress_table(homework: Sequence[Homework], seats: Sequence[Membership]) -> list[list[HomeworkProgress]]:
    """A row for each seat, with a cell for each homework. All are of one class."""
    own = defaultdict[tuple[int, int], list[MarkedSitting]](list)
    assignments = [each.assignment for each in homework]
    for sitting in marked_sittings(assignments, [seat.learner_id for seat in seats]):
        own[sitting.learner, sitting.assignment].append(sitting)
    return [
        [HomeworkProgress(each, seat, own[seat.learner_id, each.assignment.pk]) for each in homework]
        for seat in seats
    ]


def progress_on(assignment: Assignment, seat: Membership, now: datetime) -> HomeworkProgress:
    return progress_table([Homework(assignment, now)], [seat])[0][0]
