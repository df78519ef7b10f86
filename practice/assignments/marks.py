"""Each sitting's answers, as a letter for each. They are kept beside it, so that a grid reads no events."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import F, Min, QuerySet

from cards.deck import PRODUCTION
from cards.kinds import FLIP
from cards.outcomes import Outcome
from practice.models import Assignment, HomeworkSitting
from students.models import Event
from students.scores import with_scores

RIGHT, SELF_GRADED, WRONG, UNSCORED = "r", "s", "w", "u"
_PER_QUERY = 500  # sittings


class MarkedSitting(NamedTuple):
    """A sitting of homework.

    Attributes:
        counts: Whether the class may see it. Not so once its pupil has left, even if they are back.
        marks: From an item's id to its answers' letters, in order.
        met_before: In a test on untaught forms, the ids of those that the pupil had been shown after all.
    """

    pk: int
    token: str
    assignment: int
    learner: int
    active_at: datetime
    counts: bool
    marks: dict[str, str]
    met_before: list[str]


def sittings_of(assignments: Iterable[Assignment]) -> QuerySet[HomeworkSitting]:
    return HomeworkSitting.objects.filter(assignment__in=[each.pk for each in assignments])


def marked_sittings(assignments: Sequence[Assignment], learners: Sequence[int]) -> list[MarkedSitting]:
    """The oldest first. Those that have changed since they were last read are read again."""
    by_pk = {each.pk: each for each in assignments}
    rows = (
        sittings_of(assignments)
        .filter(session__learner__in=learners)
        .annotate(stands_at=F("session__step") + F("session__scorings"))
        .order_by("pk")
        .values_list(
            *("pk", "session__token", "assignment", "session__learner", "session__active_at"),
            *("session__cohort", "marks", "met_before", "read_at", "stands_at"),
        )
    )
    found, stale = {}, {}
    for pk, token, assignment, learner, active_at, cohort, marks, met_before, read_at, stands_at in rows:
        counts = cohort == by_pk[assignment].classroom.cohort_id
        found[pk] = MarkedSitting(pk, token, assignment, learner, active_at, counts, marks, met_before)
        if read_at != stands_at:
            stale[pk] = stands_at
    waiting = list(stale)
    for start in range(0, len(waiting), _PER_QUERY):
        read = _read([found[pk] for pk in waiting[start : start + _PER_QUERY]], by_pk)
        found.update((each.pk, each) for each in read)
        kept = [
            HomeworkSitting(pk=each.pk, marks=each.marks, met_before=each.met_before, read_at=stale[each.pk])
            for each in read
        ]
        HomeworkSitting.objects.bulk_update(kept, ["marks", "met_before", "read_at"], batch_size=100)
    return list(found.values())


def answers_in(sittings: Iterable[int]) -> QuerySet[Any]:
    """With each one's `outcome`, in order."""
    events = with_scores(Event.objects.filter(session__in=list(sittings)))
    return events.exclude(outcome=Outcome.SHOWN).order_by("session_id", "sequence")


def mark_of(kind: str, outcome: str) -> str:
    if outcome == Outcome.RIGHT:
        return SELF_GRADED if kind == FLIP else RIGHT
    return WRONG if Outcome(outcome).is_miss else UNSCORED


def _read(sittings: list[MarkedSitting], assignments: dict[int, Assignment]) -> list[MarkedSitting]:
    read = {each.pk: each._replace(marks={}, met_before=[]) for each in sittings}
    asked: dict[int, list[tuple[MarkedSitting, str, datetime]]] = defaultdict(list)
    rows = answers_in(read).values_list("session", "item", "kind", "outcome", "answered_at")
    for pk, own in groupby(rows, lambda row: row[0]):
        sitting = read[pk]
        for _, item, kind, outcome, at in own:
            sitting.marks[item] = sitting.marks.get(item, "") + mark_of(kind, outcome)
            if assignments[sitting.assignment].is_untaught:
                asked[sitting.assignment].append((sitting, item, at))
    for pk, answers in asked.items():
        _note_what_was_met(assignments[pk], answers)
    return list(read.values())


def _note_what_was_met(assignment: Assignment, answers: list[tuple[MarkedSitting, str, datetime]]) -> None:
    """In either direction, and only in sittings that the class may see."""
    position_of = assignment.deck.latest.facing(PRODUCTION).position_of  # where items that are alike merge
    asked = {position_of[item] for item in assignment.items if item in position_of}
    sessions = assignment.classroom.sessions.filter(
        deck_version__deck=assignment.deck, learner__in={sitting.learner for sitting, _, _ in answers}
    )
    events = Event.objects.filter(
        session__in=sessions.values("pk"), item__in=[item for item, at in position_of.items() if at in asked]
    )
    first: dict[tuple[int, int | None], datetime] = {}
    for learner, item, at in events.values_list("session__learner", "item").annotate(at=Min("answered_at")):
        key = learner, position_of[item]
        first[key] = min(at, first.get(key, at))
    for sitting, item, at in answers:
        if first.get((sitting.learner, position_of.get(item)), at) < at:
            sitting.met_before.append(item)
