"""Homework on a pupil's other pages, its dates, and the way from a replay back to a class."""

from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from practice.assignments import dates
from practice.assignments.progress import Homework, HomeworkProgress
from practice.assignments.sittings import homework_of, still_owed
from practice.classes import taught_by
from practice.models import Membership
from practice.views.taught import reader_calendar
from students.days import Calendar
from students.learners import find_learner
from students.models import Session

register = template.Library()

# Both were chosen by judgement.
_ON_THE_HOME_PAGE = 4
_NAGS_FOR = timedelta(days=14)  # after its date. The page of all homework keeps it


@register.simple_tag
def homework_at_hand(request: HttpRequest) -> dict[str, Any]:
    now = timezone.now()
    found = homework_of(find_learner(request), now) if request.user.is_authenticated else []
    owed = still_owed(found)
    shown = [each for each in owed if now < each.homework.deadline + _NAGS_FOR][:_ON_THE_HOME_PAGE]
    return {"shown": shown, "more": len(owed) - len(shown), "has_any": bool(found)}


@register.simple_tag
def grid_cells(cells: list[HomeworkProgress]) -> SafeString:
    """Not a template, since a page has up to 1,500."""
    parts = (
        (cell.tone, cell.address, cell.score if cell.tries else "", " · ".join([cell.status, *cell.caveats]))
        for cell in cells
    )
    return format_html_join("", '<td class="{}"><a href="{}"><b>{}</b> <small>{}</small></a></td>', parts)


@register.filter
def due(homework: Homework, zone: str) -> str:
    return dates.due_in_words(homework.assignment, zone, homework.now)


@register.filter
def moment(at: datetime, calendar: Calendar) -> str:
    return dates.moment_in_words(at, calendar)


@register.simple_tag
def pupil_page_of(request: HttpRequest, session: Session) -> dict[str, Any] | None:
    """In a class of the reader's that may see this sitting, and by choice the one that holds it."""
    seats = Membership.objects.filter(learner=session.learner_id, classroom__in=taught_by(request.user))
    for seat in sorted(seats, key=lambda seat: seat.classroom.cohort_id != session.cohort_id):
        if seat.classroom.sessions.filter(pk=session.pk).exists():
            query = urlencode({"deck": session.deck_version.deck.name, "direction": session.direction})
            path = reverse("practice:pupil", args=[seat.classroom_id, seat.pk])
            return {
                "address": f"{path}?{query}",
                "classroom": seat.classroom,
                "calendar": reader_calendar(request),
            }
    return None
