"""The page that ends a sitting, at the sitting's own address."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from practice.courses import course_of
from practice.ending.recap import Recap
from practice.ending.returning import come_back
from practice.parts.choosing import choice_of
from students.amendments import may_amend
from students.models import Session
from students.sessions.timing import whole

MOST_LOOKS = 20  # for scores that are still to come, before the page stops asking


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
    recaps = [Recap(course, [session])]
    looks = whole(request.GET.get("looks", "")) or 0
    own = {
        "session": session,
        "course": course,
        "recaps": recaps,
        "counts": {
            name: sum(len(getattr(recap, name)) for recap in recaps)
            for name in ("all", "right", "missed", "marked_wrong", "unscored")
        },
        "has_improved": any(recap.has_improved for recap in recaps),
        "come_back": come_back(course, session),
        "part": choice_of(course, part) if part else None,
        "next_look": looks + 1 if looks < MOST_LOOKS else None,
    }
    return render(request, template, own | (context or {}))
