"""A person's coming visits as a calendar file."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from studies.enrolment.visits import State, VisitStanding
from studies.models import Attendance, Participant

# An entry marks the opening. One as long as the window would fill days of a calendar.
_LENGTH = timedelta(minutes=30)


def coming(person: Participant, visits: Sequence[VisitStanding]) -> list[Attendance]:
    """The visit that they wait for, and those after it whose times can no longer move."""
    if not any(state == State.WAITING for _, state in visits):
        return []
    past = {row.name for row, state in visits if state in (State.DONE, State.MISSED)}
    occasions = person.study.itinerary(person.condition).occasions
    return [
        row
        for (row, _), occasion in zip(visits, occasions, strict=True)
        if row.opens_at and row.name not in past and occasion.since in past
    ]


def calendar_file(person: Participant, rows: Sequence[Attendance], address: str) -> bytes:
    """With no `address`, an entry sends them to where they found the study."""
    from icalendar import Alarm, Calendar, Event

    calendar = Calendar(prodid="-//Melil//Visits//EN", version="2.0")
    for row in rows:
        opens, closes = row.opens_at or timezone.now(), row.closes_at
        summary = f"{person.study.design.title}: visit {row.number}"
        notes = [
            f"It closes on {closes:%d %B %Y at %H:%M} UTC." if closes else "",
            f"Your own page, which is not to be shared: {address}" if address else "",
            "" if address else "Look for it where you found this study.",
        ]
        event, alarm = Event(), Alarm()
        for name, value in {
            # The same in a later file, so that a calendar holds each visit once.
            "uid": f"{person.study.created_at.timestamp()}-{row.pk}@melil",
            "dtstamp": timezone.now(),
            # Rounded up, since the file has no fractions of a second.
            "dtstart": opens + timedelta(seconds=1),
            "dtend": opens + min(_LENGTH, closes - opens if closes else _LENGTH) + timedelta(seconds=1),
            "summary": summary,
            "description": " ".join(filter(None, notes)),
            "class": "PRIVATE",
        }.items():
            event.add(name, value)
        for name, value in {"action": "DISPLAY", "description": summary, "trigger": timedelta()}.items():
            alarm.add(name, value)
        event.add_component(alarm)
        calendar.add_component(event)
    return bytes(calendar.to_ical())
