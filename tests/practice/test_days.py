"""Days follow the learner's own clock, and begin at 4."""

from datetime import UTC, date, datetime, timedelta

import pytest

from practice.courses import Course
from practice.templatetags.practice import forecast_bars, next_review, progress_series
from students.days import Calendar, calendar_of
from students.models import Learner
from tests.practice.helpers import Person, missing, wait

NEW_YORK = Calendar("America/New_York")


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("zone", "moment", "day"),
    [
        ("America/New_York", "2026-01-10 08:59", "2026-01-09"),
        ("America/New_York", "2026-01-10 09:00", "2026-01-10"),
        ("America/New_York", "2026-03-08 08:00", "2026-03-08"),  # the clocks have gone forward
        ("America/New_York", "2026-11-01 08:30", "2026-10-31"),  # and back
        ("Asia/Kathmandu", "2026-01-09 22:15", "2026-01-10"),
        ("Europe/Helsinki", "2026-10-25 01:30", "2026-10-24"),  # at 4 it became 3 again
        ("Europe/Helsinki", "2026-03-29 01:00", "2026-03-29"),  # at 3 it became 4
    ],
)
def test_a_day_begins_at_four_on_the_learners_clock(zone, moment, day):
    assert Calendar(zone).day_of(utc(moment)) == date.fromisoformat(day)


def test_a_day_on_which_the_clocks_change_is_shorter_or_longer():
    days = date(2026, 3, 7), date(2026, 10, 31)
    assert [(NEW_YORK.end_of(day) - NEW_YORK.start_of(day)) / timedelta(hours=1) for day in days] == [23, 25]


def test_a_zone_that_this_machine_lacks_counts_as_none():
    assert calendar_of(Learner(time_zone="Mars/Olympus")) == calendar_of(None)


def sat_at(person, moment, *args):
    """So that the sitting ended then. Earlier ones move back as far."""
    session = person.sit(*args)
    wait(seconds=(session.active_at - utc(moment)).total_seconds())


def seen(five, moment, zone="UTC"):
    Learner.objects.update(time_zone=zone)
    return Course(Learner.objects.get(), five, "recognition", utc(moment))


@pytest.mark.parametrize(
    ("sat", "looked", "due", "words"),
    [
        ("2026-01-10 22:00", "2026-01-11 07:00", 6, ""),
        ("2026-01-10 07:00", "2026-01-10 23:00", 0, "tomorrow"),
        ("2026-01-10 07:00", "2026-01-11 03:59", 0, "tomorrow"),
        ("2026-01-10 07:00", "2026-01-11 04:01", 6, ""),
        ("2026-01-11 03:50", "2026-01-11 04:10", 0, "later today"),
        ("2026-01-11 03:50", "2026-01-11 10:00", 6, ""),
    ],
)
def test_what_was_missed_is_due_the_next_day_but_never_at_once(five, guest, sat, looked, due, words):
    sat_at(guest, sat, missing(""))
    course = seen(five, looked)
    assert (len(course.due), next_review(course)) == (due, words)


def test_what_falls_due_in_the_evening_is_due_that_morning(five, guest):
    for days in 1, 3:
        guest.sit()
        wait(days=days)
    sat_at(guest, "2026-01-10 21:00")
    listing = seen(five, "2026-01-10 21:01").schedule.listing()
    item, due, *_ = max(listing, key=lambda row: row[1])
    morning = Calendar().start_of(Calendar().day_of(due)).replace(tzinfo=None)
    assert item in seen(five, str(morning)).due
    assert item not in seen(five, str(morning - timedelta(minutes=1))).due
    bars = forecast_bars(seen(five, str(morning - timedelta(minutes=1))))
    assert bars[1]["label"] == "Tomorrow" and bars[1]["value"] and not bars[-1]["value"]


def test_a_change_of_zone_recounts_the_days_of_a_stored_state(five, guest, monkeypatch):
    monkeypatch.setattr("knowledge.states.FEWEST_STORED", 1)
    guest.sit()
    wait(hours=3)
    sat_at(guest, "2026-01-10 05:00")
    for zone, days, met_today in ("UTC", [0, 1, 2], 6), ("Asia/Tokyo", [0, 1], 12):
        course = seen(five, "2026-01-10 06:00", zone)
        assert [day for day, _ in progress_series(course)[0]["points"]] == days
        assert course.schedule.met_today == met_today


def test_the_first_browser_gives_the_zone_and_a_later_one_is_only_mentioned(five):
    person = Person()
    person.cookies["zone"] = "../../etc"
    person.sit()
    assert Learner.objects.get().time_zone == ""
    person.cookies["zone"] = "Asia/Tokyo"
    assert "this device" not in person.read("/learn/")
    person.cookies["zone"] = "America/New_York"
    assert "the time in Asia/Tokyo, but this device is in America/New_York" in person.read("/learn/")
