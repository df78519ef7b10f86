"""When to come back to a course. It is judged as the sitting ended, so it names the same day ever after."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

from practice.courses import Course
from students.days import in_words
from students.models import Session


class ComeBack(NamedTuple):
    """The day of a course's next review.

    Attributes:
        day: In the learner's calendar.
        in_days: From the day on which the page is read. Below 0 once it has passed.
        waiting: How many reviews were still due as the sitting ended.
    """

    day: date
    in_days: int
    waiting: int

    @property
    def words(self) -> str:
        return in_words(self.in_days)


def come_back(course: Course, session: Session) -> ComeBack | None:
    """None where no review is ahead, or later answers have taken the place of this sitting's."""
    if next(reversed(course.history.marks), None) != session.pk:
        return None
    ended, calendar = session.active_at, course.calendar
    then = replace(course.schedule, now=ended)
    if not then.due and then.next_review is None:
        return None
    due_at = ended + then.next_review if then.next_review else ended
    return ComeBack(calendar.day_of(due_at), calendar.days_between(course.now, due_at), len(then.due))
