"""What other apps' pages show of practice, and a course's figures as charts."""

from typing import Any

from django import template
from django.conf import settings
from django.db.models import Max, Sum
from django.http import HttpRequest

from cards import skills
from cards.errors import InputError
from cards.models import StoredDeck
from cards.store import readable_decks
from knowledge.grid import Head
from practice.courses import Course, course_of
from practice.parts import Part
from practice.reach import practisable_decks
from practice.templatetags.today import day_in_words
from students.days import in_words
from students.learners import unclaimed_guest

register = template.Library()

_MOST_POINTS = 40  # of a line: about one for every seven pixels of a phone
_SERIES = {"met": "Met", "recalled": "Right last time", "lasting": "Should last a week"}


@register.simple_tag
def guest_practice() -> bool:
    return settings.GUEST_PRACTICE


@register.simple_tag
def guest_work(request: HttpRequest) -> dict[str, Any] | None:
    """Enough of what this browser did as a guest for someone to tell whether it was they."""
    if not (guest := unclaimed_guest(request)):
        return None
    done = guest.sessions.aggregate(cards=Sum("cards_done"), last=Max("active_at"))
    decks = StoredDeck.objects.filter(versions__sessions__learner=guest).distinct()
    return done | {"decks": decks} if done["cards"] else None


@register.simple_tag
def deck_rights(request: HttpRequest, stored: StoredDeck) -> dict[str, bool]:
    return {
        "practise": practisable_decks(request.user).filter(pk=stored.pk).exists(),
        "share": request.user.is_authenticated and readable_decks(request.user).filter(pk=stored.pk).exists(),
    }


register.simple_tag(course_of)


@register.filter
def part_value(head: Head) -> str:
    """Empty for a name that is too long for a filter."""
    try:
        return Part(head.items, head.label).value
    except InputError:
        return ""


@register.filter
def skill(direction: str, stored: StoredDeck) -> str:
    return skills.skill(stored.latest, direction).capitalize()


@register.filter
def progress_series(course: Course) -> list[dict[str, Any]]:
    """As each day of practice ended, and as it is now."""
    from knowledge.tallies import day_numbers

    state = course.state
    if not state.days:
        return []
    last = max(state.days)
    (today,) = day_numbers(state.calendar, state.began, [max(state.latest, course.now.timestamp())])
    shown = [*list(state.days)[:: len(state.days) // _MOST_POINTS + 1], last]
    tallies = {day: state.tally(day, course.target, course.style.typing) for day in shown}
    days = (tallies | {today: course.schedule.tally}).items()
    return [
        {"name": name, "points": [(0, 0), *((day, getattr(tally, count)) for day, tally in days)]}
        for count, name in _SERIES.items()
    ]


@register.filter
def forecast_bars(course: Course) -> list[dict[str, Any]]:
    *days, later = course.schedule.forecast()
    bars = [{"label": in_words(day).capitalize(), "value": count} for day, count in enumerate(days)]
    return [*bars, {"label": "Later", "value": later}]


@register.filter
def next_review(course: Course) -> str:
    day = course.schedule.next_review_day
    return "" if day is None else day_in_words(day)
