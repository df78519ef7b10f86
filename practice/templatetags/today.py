"""Today, for the pages that show it."""

from django import template
from django.http import HttpRequest
from django.utils import timezone

from practice import today
from practice.today import choices
from students import days
from students.learners import browser_zone, find_learner
from students.models import Learner

register = template.Library()
register.filter(choices.is_left_out)


@register.simple_tag
def today_of(learner: Learner | None) -> today.Today:
    return today.today_of(learner, timezone.now())


@register.simple_tag
def visitors_today(request: HttpRequest) -> today.Today:
    return today_of(find_learner(request))


@register.filter
def day_in_words(after_today: int) -> str:
    return days.in_words(after_today) if after_today else "later today"


@register.simple_tag
def other_zone(request: HttpRequest, day: today.Today) -> str:
    """This device's, if its clock differs from that of the learner's days."""
    if not (day.learner and (zone := browser_zone(request))):
        return ""
    differs = days.Calendar(zone).local(day.now).utcoffset() != day.calendar.local(day.now).utcoffset()
    return zone if differs else ""
