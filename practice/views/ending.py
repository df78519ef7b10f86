"""The page that ends a sitting, at the sitting's own address."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from practice.courses import Course, course_of
from practice.ending.leeches import LEECH_DAYS
from practice.ending.recap import Recap, recaps_of_day
from practice.ending.returning import come_back
from practice.parts.choosing import choice_of, is_drill
from practice.today import Today, today_of
from practice.today.choices import is_left_out
from students.amendments import may_amend
from students.learners import find_learner
from students.models import Session
from students.sessions.acting import may_undo
from students.sessions.timing import whole

MOST_LOOKS = 20  # for scores that are still to come, before the page stops asking
_COUNTED = ("all", "right", "missed", "marked_wrong", "unscored", "known", "suspended")


def ending(request: HttpRequest, session: Session) -> HttpResponse | None:
    """None for a session that is no sitting of practice, such as one under the paper's protocol."""
    return render_ending(request, session) if may_amend(session) and course_of(session) else None


def render_ending(
    request: HttpRequest,
    session: Session,
    template: str = "practice/ending/page.html",
    context: dict[str, Any] | None = None,
) -> HttpResponse:
    """Another `template` extends that one."""
    course, part = course_of(session), session.setup.plan.part
    assert course is not None
    today = _day_led_by(request, session, course)
    ends_day = today and not today.next and not part
    recaps = (recaps_of_day(today) if today and ends_day else []) or [Recap(course, [session])]
    chosen = choice_of(course, part) if part else None
    looks = whole(request.GET.get("looks", "")) or 0
    own = {
        "session": session,
        "course": course,
        "may_undo": may_undo(session),
        "today": today,
        "recaps": recaps,
        "sittings": sum(len(recap.sessions) for recap in recaps),
        "counts": {name: sum(len(getattr(recap, name)) for recap in recaps) for name in _COUNTED},
        "has_improved": any(recap.has_improved for recap in recaps),
        "leech_days": LEECH_DAYS,
        "is_own": find_learner(request) == session.learner,
        "come_back": come_back(course, session),
        "part": chosen,
        # A second look at some items is an aside, from which the day goes on.
        "stays_on_part": chosen and chosen.size and not is_drill(part),
        "next_look": looks + 1 if looks < MOST_LOOKS else None,
    }
    return render(request, template, own | (context or {}))


def _day_led_by(request: HttpRequest, session: Session, course: Course) -> Today | None:
    """If this is Today's latest sitting. A guest's address alone shows nothing of their other decks."""
    if session.is_scripted or is_left_out(course) or find_learner(request) != session.learner:
        return None
    today = today_of(session.learner, course.now)
    own = [each for each in today.sittings if not each.is_scripted]
    return today if own[-1:] == [session] else None
