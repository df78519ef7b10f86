"""Items that are missed day after day. They come first in every sitting, so their learner is told."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, timedelta

from cards.outcomes import Outcome
from practice.courses import Course
from students.history import asked_in
from students.models import Event
from students.scores import with_scores

# Both were chosen by judgement.
LEECH_DAYS = 4
_LOOKS_BACK = timedelta(days=90)


def leeches(course: Course, ids: Collection[str], until: datetime) -> set[str]:
    """Those of these items that were missed on each of the last `LEECH_DAYS` days that asked them."""
    events = Event.objects.counted().filter(
        asked_in(course.direction),
        session__in=course.sessions.values("pk"),
        item__in=ids,
        answered_at__range=(until - _LOOKS_BACK, until),
    )
    missed, calendar = defaultdict[str, dict[date, bool]](dict), course.calendar
    for item, outcome, at in with_scores(events).values_list("item", "outcome", "answered_at"):
        if Outcome(outcome).is_judged:
            day = calendar.day_of(at)
            missed[item][day] = missed[item].get(day, False) or Outcome(outcome).is_miss
    return {
        item
        for item, days in missed.items()
        if sum(days[day] for day in sorted(days)[-LEECH_DAYS:]) == LEECH_DAYS
    }
