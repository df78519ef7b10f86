"""Sharing out the cards that a day has room for, among a learner's courses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from practice.courses import Course
from practice.selection import SittingItems, first_sitting

_FEWEST_NEW = 3  # items for one course, or a sitting would show one and ask it straight away


@dataclass
class Share:
    """A course's part in the rest of the day: its unfinished sitting, then `reviews` and `new` items."""

    course: Course
    reviews: list[int] = field(default_factory=list)
    new: list[int] = field(default_factory=list)

    @cached_property
    def begun(self) -> int:
        """Cards that its unfinished sitting has yet to ask."""
        session = self.course.unfinished
        return max(1, session.setup.cards - session.cards_done) if session else 0

    @cached_property
    def due(self) -> list[tuple[float, int]]:
        """As the schedule ranks them."""
        return [(chance, item) for chance, item in self.course.schedule.ranked if item not in self._begun]

    @cached_property
    def unmet(self) -> list[int]:
        return [item for item in self.course.schedule.unmet if item not in self._begun]

    @cached_property
    def new_in_begun(self) -> int:
        """Items that its unfinished sitting has yet to bring."""
        return len(self.course.schedule.unmet) - len(self.unmet) if self._begun else 0

    @property
    def new_in_day(self) -> int:
        return self.course.schedule.met_today + self.new_in_begun + len(self.new)

    @property
    def cards(self) -> int:
        guessable = [item for item in self.new if item in self.course.schedule.guessable]
        return self.begun + self.course.cards_for(SittingItems(self.reviews, self.new, guessable))

    @property
    def sitting(self) -> SittingItems:
        return first_sitting(self.course.schedule, self.reviews, self.new)

    @cached_property
    def _begun(self) -> set[int]:
        session = self.course.unfinished
        if session is None:
            return set()
        ids = (session.deck.items[item].id for item in session.setup.plan.pool)  # the deck may have changed
        return {self.course.deck.position_of[each] for each in ids if each in self.course.deck.position_of}


def deal_reviews(shares: Sequence[Share], room: float) -> None:
    """The likeliest to be forgotten come first, whichever their course, until the cards run out.

    `benchmarks/days/backlog.py` simulates a month away, and three weeks of catching up in five orders. Mean
    recall under this one was within 0.2 points of the best where forms share parts, and the best where not.
    """
    ranked = sorted((chance, at, item) for at, share in enumerate(shares) for chance, item in share.due)
    for _, at, item in ranked:
        if (room := room - shares[at].course.cards_a_review) < 0:
            return
        shares[at].reviews.append(item)


def deal_new(shares: Sequence[Share], allowance: int, room: float) -> None:
    """Evenly over the whole day, so that the deal stands after each sitting.

    Where there are too few for every course, they go to those that have waited longest for any.
    """
    waiting = [share for share in shares if share.unmet]
    waiting.sort(key=lambda share: (not share.new_in_day, share.course.schedule.last_new_at))
    dearest = max((share.course.cards_a_new_item for share in waiting), default=math.inf)
    count = min(allowance, int(room / dearest))
    takers = max(1, (count + sum(share.new_in_day for share in waiting)) // _FEWEST_NEW)
    for _ in range(count):
        if able := [share for share in waiting if len(share.new) < len(share.unmet)]:
            share = min(able[:takers], key=lambda each: each.new_in_day)
            share.new.append(share.unmet[len(share.new)])
