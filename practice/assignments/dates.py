"""Homework is due as its day ends where its teacher set it. Each reader gets that on their own clock."""

from datetime import date, datetime, timedelta

from django.utils import dateformat

from practice.models import Assignment
from students.days import Calendar, in_words, is_zone

USUAL_DAYS = 7
FURTHEST_DAYS = 400  # a school year, so that a slip in the year is caught


def calendar_for(assignment: Assignment, zone: str = "") -> Calendar:
    """The reader's `zone`, if it is known, and else the one in which it was set."""
    known = next(filter(is_zone, (zone, assignment.time_zone)), None)
    return Calendar(known) if known else Calendar()


def deadline(assignment: Assignment) -> datetime:
    return calendar_for(assignment).end_of(assignment.due_on)


def usual_date(calendar: Calendar, now: datetime) -> date:
    return calendar.day_of(now) + timedelta(days=USUAL_DAYS)


def due_in_words(assignment: Assignment, zone: str, now: datetime) -> str:
    """Such as "tomorrow" or "Fri 8 Jan". With the time, where the reader's day does not end with it."""
    calendar, ends = calendar_for(assignment, zone), deadline(assignment)
    if calendar.end_of(assignment.due_on) != ends:
        return moment_in_words(ends, calendar)
    days = (assignment.due_on - calendar.day_of(now)).days
    if days in (0, 1):
        return in_words(days)
    return dateformat.format(assignment.due_on, "D j M" if abs(days) < 180 else "j M Y")


def moment_in_words(moment: datetime, calendar: Calendar) -> str:
    return dateformat.format(calendar.local(moment), "D j M, H:i")
