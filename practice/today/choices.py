"""What a learner has said that their day may hold."""

from django.db import transaction

from practice.courses import Course
from students.models import Learner

# All these were chosen by judgement. The last of each list stands for no limit.
MINUTES, USUAL_MINUTES = (5, 10, 15, 20, 30, 45, 60, 90, 240), 15
NEW_ITEMS, USUAL_NEW_ITEMS = (0, 3, 6, 10, 12, 15, 20, 30, 50, 200), 12


def daily_minutes(learner: Learner | None) -> int:
    return (learner and learner.daily_minutes) or USUAL_MINUTES


def daily_new(learner: Learner | None) -> int:
    return USUAL_NEW_ITEMS if learner is None or learner.daily_new is None else learner.daily_new


def is_left_out(course: Course) -> bool:
    return course.learner is not None and _key(course) in (course.learner.left_out or ())


@transaction.atomic
def set_left_out(learner: Learner, course: Course, is_out: bool) -> None:
    own = Learner.objects.select_for_update().filter(pk=learner.pk)  # another tab may be changing the list
    others = [pair for pair in own.get().left_out or () if pair != _key(course)]
    own.update(left_out=[*others, _key(course)] if is_out else others)


def _key(course: Course) -> list[int | str]:
    return [course.stored.pk, course.direction]
