"""A learner's days. Each begins at 4 in the morning on their own clock, so a late night is still today."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from students.models import Learner

DAY_BEGINS = time(4)
USUAL_ZONE = "UTC"  # until a browser has told us theirs


@dataclass(frozen=True)
class Calendar:
    """Moments come back in UTC, where Python's arithmetic is true across a change of the clocks."""

    zone: str = "UTC"

    def day_of(self, moment: datetime) -> date:
        day = self.local(moment).date()
        return day if moment >= self.start_of(day) else day - timedelta(days=1)

    def start_of(self, day: date) -> datetime:
        return datetime.combine(day, DAY_BEGINS, ZoneInfo(self.zone)).astimezone(UTC)

    def end_of(self, day: date) -> datetime:
        """The first moment that is no longer in it."""
        return self.start_of(day + timedelta(days=1))

    def days_between(self, earlier: datetime, later: datetime) -> int:
        """0 within one day, and 1 from today to tomorrow."""
        return (self.day_of(later) - self.day_of(earlier)).days

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.zone))


def calendar_of(learner: Learner | None) -> Calendar:
    """A zone that this machine does not know, as after a restore from another, counts as none."""
    return Calendar(learner.time_zone if learner and is_zone(learner.time_zone) else USUAL_ZONE)


def is_zone(name: str) -> bool:
    return bool(name) and name in zone_names()


@cache
def zone_names() -> frozenset[str]:
    return frozenset(available_timezones() - {"localtime", "Factory"})


def in_words(days: int) -> str:
    """A day that is so many after today."""
    return {0: "today", 1: "tomorrow"}.get(days, f"in {days} days")
