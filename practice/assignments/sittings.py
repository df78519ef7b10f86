"""A pupil's homework, and starting a sitting of it."""

from datetime import datetime

from django.db import transaction

from cards.protocol import NEEDED, Protocol
from practice.assignments.progress import Homework, HomeworkProgress, progress_on, progress_table
from practice.assignments.scripts import script_for
from practice.assignments.setting import assignments_of
from practice.models import Assignment, HomeworkSitting, Membership
from students.history import asked_in
from students.models import Event, Learner, Session, state_of
from students.sessions.start import start_session


def homework_of(learner: Learner | None, now: datetime) -> list[HomeworkProgress]:
    """In all their classes, the soonest due first."""
    found: list[HomeworkProgress] = []
    seats = learner.memberships.filter(classroom__assignments__isnull=False) if learner else None
    for seat in seats.select_related("classroom__cohort").distinct() if seats is not None else ():
        homework = [Homework(each, now) for each in assignments_of(seat.classroom)]
        found += progress_table([each for each in homework if each.items], [seat])[0]
    return sorted(found, key=lambda each: (each.homework.deadline, each.homework.assignment.pk))


def homework_after(session: Session, now: datetime) -> dict[str, HomeworkProgress | None]:
    """The homework that this sitting was, if it is still set, and the `next` that is owed."""
    link = HomeworkSitting.objects.filter(session=session).first()
    found = homework_of(session.learner, now) if link else []
    own = next((each for each in found if link and each.homework.assignment.pk == link.assignment_id), None)
    return {"own": own, "next": next((each for each in still_owed(found) if each is not own), None)}


def still_owed(found: list[HomeworkProgress]) -> list[HomeworkProgress]:
    """What can still be on time comes before what is late anyway."""
    owed = (each for each in found if not (each.finished_at or each.is_excused))
    return sorted(owed, key=lambda each: each.homework.is_past)


@transaction.atomic
def go_on(assignment: Assignment, seat: Membership, now: datetime, seed: int | None = None) -> Session | None:
    """The sitting under way, however old, or else the next. None if nothing is left to ask."""
    Membership.objects.select_for_update().filter(pk=seat.pk).first()  # two tabs get the same sitting
    version, cohort = assignment.deck.current, assignment.classroom.cohort
    assert version is not None
    under_way = Session.objects.filter(
        homework__assignment=assignment, learner=seat.learner, finished_at=None
    )
    if session := under_way.filter(deck_version=version, cohort=cohort).first():
        return session
    # One on an older version may hold the very mistake that the teacher has mended. Its answers still count.
    under_way.update(state=state_of(None), finished_at=now)
    progress = progress_on(assignment, seat, now)
    if not progress.to_ask:
        return None
    protocol = Protocol(
        cards=0,
        quiz=False,
        direction=assignment.direction,
        closed_vocabulary=False,
        flips=NEEDED,
        explain_errors=True,
    )
    script = script_for(progress, _met(progress))
    # With no plan, a pupil cannot overrule a verdict: a teacher relies on these, and so does the criterion.
    session = start_session(version, protocol, learner=seat.learner, cohort=cohort, script=script, seed=seed)
    HomeworkSitting.objects.create(session=session, assignment=assignment)
    return session


def _met(progress: HomeworkProgress) -> set[int]:
    """Those whose answer the pupil has been shown or has given, this way round and in any sitting."""
    assignment, position_of = progress.homework.assignment, progress.homework.deck.position_of
    events = Event.objects.filter(
        asked_in(assignment.direction),
        session__learner=progress.seat.learner,
        session__deck_version__deck=assignment.deck,
        item__in=assignment.items,
    )
    items = (events.filter(revealed=True) | events.filter(correct=True)).values_list("item", flat=True)
    return {position_of[item] for item in items.distinct() if item in position_of} | set(progress.tries)
