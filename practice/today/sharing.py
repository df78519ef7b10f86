"""Sharing out the time of a day among a learner's courses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from practice.courses import Course
from practice.policy import cards_to_teach
from practice.selection import SittingItems, first_sitting
from practice.sizes import ITEMS_PER_REPEAT, MOST_SPARE_SHARE
from practice.today.pace import Pace

_FEWEST_CARDS = 9  # that are worth a sitting
_FEWEST_NEW = 3  # items for one course, or a sitting would show one and ask it straight away


@dataclass
class Share:
    """A course's part in the rest of the day: its unfinished sitting, then `reviews` and `new` items."""

    course: Course
    pace: Pace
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
    def seconds(self) -> float:
        guessable = [item for item in self.new if item in self.course.schedule.guessable]
        cards = self.begun + self.course.cards_for(SittingItems(self.reviews, self.new, guessable))
        teaching = min(
            cards, self._cards_before_recall * (self.new_in_begun + len(self.new) - len(guessable))
        )
        return (cards - teaching) * self._seconds_a_question + teaching * self.pace.teaches

    @cached_property
    def seconds_a_review(self) -> float:
        """With its part of the spare cards."""
        spare = max(1 / ITEMS_PER_REPEAT, min(self.course.schedule.miss_share, MOST_SPARE_SHARE))
        return (1 + spare) * self._seconds_a_question

    @property
    def seconds_a_new_item(self) -> float:
        return self._cards_before_recall * self.pace.teaches + self.seconds_a_review

    @property
    def sitting(self) -> SittingItems:
        """Its next. That takes a few more than usual, where they would be left to a sitting of their own."""
        schedule = self.course.schedule
        usual = first_sitting(schedule, self.reviews, self.new)
        whole = SittingItems(
            self.reviews, self.new, [item for item in self.new if item in schedule.guessable]
        )
        return whole if self.course.cards_for(whole) - self.course.cards_for(usual) < _FEWEST_CARDS else usual

    @property
    def _seconds_a_question(self) -> float:
        style = self.course.style
        return self.pace.recall if style.typing or style.flips else self.pace.teaches

    @property
    def _cards_before_recall(self) -> int:
        return cards_to_teach(self.course.style.teaches_by_typing) - 1

    @cached_property
    def _begun(self) -> set[int]:
        session = self.course.unfinished
        if session is None:
            return set()
        ids = (session.deck.items[item].id for item in session.setup.plan.pool)  # the deck may have changed
        return {self.course.deck.position_of[each] for each in ids if each in self.course.deck.position_of}


def deal_reviews(shares: Sequence[Share], seconds: float) -> None:
    """The likeliest to be forgotten come first, whichever their course, until the time runs out.

    `benchmarks/days/backlog.py` simulates a month away, and three weeks of catching up in five orders. Mean
    recall under this one was within 0.2 points of the best where forms share parts, and the best where not.
    """
    ranked = sorted((chance, at, item) for at, share in enumerate(shares) for chance, item in share.due)
    for _, at, item in ranked:
        if (seconds := seconds - shares[at].seconds_a_review) < 0:
            return
        shares[at].reviews.append(item)


def deal_new(shares: Sequence[Share], allowance: int, seconds: float) -> None:
    """Evenly over the whole day, so that the deal stands after each sitting.

    Where there are too few for every course, they go to those that have waited longest for any.
    """
    waiting = [share for share in shares if share.unmet]
    waiting.sort(key=lambda share: (not share.new_in_day, share.course.schedule.last_new_at))
    dearest = max((share.seconds_a_new_item for share in waiting), default=math.inf)
    fitting = int(seconds / dearest)
    count = min(allowance, fitting if fitting >= min(allowance, _FEWEST_NEW) else 0)
    takers = max(1, (count + sum(share.new_in_day for share in waiting)) // _FEWEST_NEW)
    for _ in range(count):
        if able := [share for share in waiting if len(share.new) < len(share.unmet)]:
            share = min(able[:takers], key=lambda each: each.new_in_day)
            share.new.append(share.unmet[len(share.new)])
