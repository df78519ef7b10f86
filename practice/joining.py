"""The ways into a class, and what becomes of a sitting that is under way as its learner joins."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from practice import classes
from practice.codes import new_class_code
from practice.courses import RESUMABLE_FOR
from practice.models import Classroom, Membership
from students.models import Event, Learner, Session, new_token


def replace_link(classroom: Classroom) -> None:
    """The code leads to the link, so it goes too."""
    classroom.code, classroom.short_code = new_token(), new_class_code()
    classroom.save(update_fields=["code", "short_code"])


@transaction.atomic
def admit(classroom: Classroom, learner: Learner, *, made_account: bool) -> Membership:
    """A class sees a sitting whole or not at all. So one that has answers goes on unseen."""
    classes.join(classroom, learner)
    seat = classroom.memberships.get(learner=learner)
    if made_account:
        seat.may_reset_password = True
        seat.save(update_fields=["may_reset_password"])
    unanswered = under_way(learner, seat.joined_at).filter(deck_version__deck__classrooms=classroom, step=1)
    unanswered.filter(cohort=None).update(cohort=classroom.cohort_id)
    unanswered.update(started_at=seat.joined_at, active_at=seat.joined_at)
    return seat


def under_way(learner: Learner, now: datetime) -> QuerySet[Session]:
    """The latest last."""
    recent = learner.sessions.filter(preview=False, finished_at=None, active_at__gte=now - RESUMABLE_FOR)
    return recent.order_by("active_at")


def unseen_answers(seat: Membership) -> int:
    """How many cards were answered in the class's time and on its decks, in sittings that began before."""
    return (
        Event.objects.counted()
        .filter(
            session__learner=seat.learner_id,
            session__started_at__lt=seat.joined_at,
            session__deck_version__deck__in=seat.classroom.class_decks.filter(
                added_at__lte=seat.joined_at
            ).values("deck"),
            answered_at__gte=seat.joined_at,
            attempt=1,
        )
        .count()
    )
