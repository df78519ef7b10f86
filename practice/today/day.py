"""A learner's day. Nothing of it is stored: it is worked out from the log, so every tab sees the same."""

import math
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from statistics import fmean

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from practice.courses import Course, courses_of
from practice.reach import practisable_decks
from practice.starting import start_sitting
from practice.today import choices, pace
from practice.today.sharing import Share, deal_new, deal_reviews
from students.days import Calendar, calendar_of
from students.models import CONTINUED, Learner, Session

MOST_COURSES = 24  # each takes some queries, and a pass over the items that were met
_MOST_SITTINGS = 50
_LEAST_SECONDS = 60  # of the daily time, for which another sitting is begun


@dataclass
class Today:
    """What is left of a `learner`'s day `now`, over all their `courses`, the last practised first."""

    learner: Learner | None
    courses: list[Course]
    now: datetime

    @cached_property
    def calendar(self) -> Calendar:
        return calendar_of(self.learner)

    @cached_property
    def included(self) -> list[Course]:
        return self._wanted[:MOST_COURSES]

    @property
    def crowded_out(self) -> list[Course]:
        return self._wanted[MOST_COURSES:]

    @property
    def left_out(self) -> list[Course]:
        return [course for course in self.courses if choices.is_left_out(course)]

    @property
    def daily_minutes(self) -> int:
        return choices.daily_minutes(self.learner)

    @cached_property
    def shares(self) -> list[Share]:
        """In the order in which they are run: sittings under way, then reviews, then what is only new."""
        shares, seconds = self._shares, 60 * self.daily_minutes - self._seconds_done
        seconds = seconds if seconds >= _LEAST_SECONDS else 0
        deal_reviews(shares, seconds - sum(share.seconds for share in shares))
        if all(len(share.reviews) == len(share.due) for share in shares):
            allowance = choices.daily_new(self.learner) - self.new_done - sum(s.new_in_begun for s in shares)
            deal_new(shares, max(0, allowance), seconds - sum(share.seconds for share in shares))
        busy = (share for share in shares if share.begun or share.reviews or share.new)
        return sorted(
            busy, key=lambda share: (not share.begun, share.due[0][0] if share.reviews else math.inf)
        )

    @property
    def next(self) -> Share | None:
        """None when the day is done."""
        return self.shares[0] if self.shares else None

    @property
    def reviews(self) -> int:
        return sum(len(share.reviews) for share in self.shares)

    @property
    def new(self) -> int:
        return sum(len(share.new) for share in self.shares)

    @property
    def begun(self) -> int:
        return sum(share.begun for share in self.shares)

    @property
    def seconds(self) -> float:
        return sum(share.seconds for share in self.shares)

    @property
    def minutes(self) -> int:
        return _minutes(self.seconds)

    @property
    def backlog(self) -> int:
        """Reviews that are due, and for which today has no room."""
        return sum(len(share.due) for share in self._shares) - self.reviews

    @cached_property
    def behind(self) -> list[Course]:
        """Those that the backlog is in."""
        served = [share.course for share in self.shares if len(share.reviews) == len(share.due)]
        return [share.course for share in self._shares if share.due and share.course not in served]

    @cached_property
    def days_to_catch_up(self) -> int | None:
        """An estimate, after today. None is over a month."""
        from practice.catching_up import days_to_catch_up  # it loads NumPy

        if not self.backlog:
            return 0
        seconds = fmean(share.seconds_a_review for share in self._shares for _ in share.due)
        today = self.reviews + sum(len(share.course.due) - len(share.due) for share in self._shares)
        outlooks = [course.schedule.outlook() for course in self.included]
        return days_to_catch_up(outlooks, today, int(60 * self.daily_minutes / seconds))

    @cached_property
    def sittings(self) -> list[Session]:
        """Those that were answered today, the earliest first."""
        answered = self._sessions.filter(step__gt=1, active_at__gte=self._start).exclude(CONTINUED)
        return list(answered.order_by("-active_at")[:_MOST_SITTINGS])[::-1]

    @property
    def minutes_done(self) -> int:
        return _minutes(self._seconds_done)

    @cached_property
    def new_done(self) -> int:
        """Items first met today, in any sitting, and in courses that have been taken out since."""
        active = self._sessions.filter(active_at__gte=self._start)
        keys = set(active.values_list("deck_version__deck", "direction").distinct())
        courses = [course for course in self.courses if (course.stored.pk, course.direction) in keys]
        return sum(course.schedule.met_today for course in courses[: 2 * MOST_COURSES])

    @property
    def next_day(self) -> int | None:
        """In how many days there will be more to do, once this one is done. None if there never will."""
        days = [day for course in self.included if (day := course.schedule.next_review_day) is not None]
        has_new = choices.daily_new(self.learner) and any(share.unmet for share in self._shares)
        return 1 if self.backlog else min([*days, *([1] if has_new else [])], default=None)

    @property
    def extra(self) -> Course | None:
        """Where to do more than the day asks: reviews that wait, or else new items, or else ahead."""
        if due := [share for share in self._shares if share.due]:
            return min(due, key=lambda share: share.due[0][0]).course
        if unmet := [share.course for share in self._shares if share.unmet]:
            return min(unmet, key=lambda course: course.schedule.last_new_at)
        return next((c for c in reversed(self.included) if c.items and not c.is_all_suspended), None)

    def start(self, *, more: bool = False) -> Session | None:
        """The next sitting, or the one under way. Once the day is done, only if `more` is asked for."""
        if share := self.next:
            return start_sitting(share.course, share.course.style, items=share.sitting)
        course = self.extra if more else None
        return start_sitting(course, course.style) if course else None

    @cached_property
    def _wanted(self) -> list[Course]:
        return [course for course in self.courses if not choices.is_left_out(course)]

    @cached_property
    def _shares(self) -> list[Share]:
        own = pace.pace_of(self._sessions)
        return [Share(course, own) for course in self.included]

    @property
    def _sessions(self) -> QuerySet[Session]:
        return self.learner.sessions.filter(preview=False) if self.learner else Session.objects.none()

    @property
    def _start(self) -> datetime:
        return self.calendar.start_of(self.calendar.day_of(self.now))

    @cached_property
    def _seconds_done(self) -> float:
        return pace.seconds_since(self._sessions, self._start)


def today_of(learner: Learner | None, now: datetime) -> Today:
    decks = practisable_decks((learner and learner.user) or AnonymousUser())
    return Today(learner, courses_of(learner, decks, now), now)


def _minutes(seconds: float) -> int:
    return max(1, round(seconds / 60)) if seconds else 0
