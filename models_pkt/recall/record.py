"""A learner's record on one item. Nothing in it depends on a fitted number."""

import math
from typing import Any, NamedTuple

from models_pkt.events import AGAIN, HARD, MC, UNGRADED, Observation
from models_pkt.recall import stability

DAY = 86_400.0  # seconds, in which all times here are counted
# An answer's time is read between these, and against the median of the real logs' right answers.
_QUICKEST, USUAL_ANSWER, _SLOWEST = 1.0, 6.0, 60.0
_KEPT_OF_SHARE, _KEPT_OF_SLOWNESS = 0.85, 0.6  # from one answer to the next; chosen by judgement


class ItemRecord(NamedTuple):
    """Each field is one number, or an array of them for several items. Only first attempts count.

    Attributes:
        met: 1 once the item has been on a card.
        first_at, seen_at, asked_at: When it was first met, last seen and last answered.
        grade: Of the last card. `UNGRADED` after an example.
        rights, misses: How many answers were, and were not, exactly right.
        recent_rights, recent_answers: Counts in which each later answer discounts the earlier ones.
        spaced_rights, spaced_misses: Counts in which an answer weighs by the log of the gap before it.
        slowness: Of the latest right answers, in logs of seconds.
        stability, difficulty: As FSRS has them. 0 until it is first answered.
        wrong_retries: The one count of later attempts: how many were misses too.
    """

    met: Any = 0
    first_at: Any = 0
    seen_at: Any = 0
    asked_at: Any = 0
    grade: Any = UNGRADED
    rights: Any = 0
    misses: Any = 0
    recent_rights: Any = 0
    recent_answers: Any = 0
    spaced_rights: Any = 0
    spaced_misses: Any = 0
    slowness: Any = 0
    stability: Any = 0
    difficulty: Any = 0
    wrong_retries: Any = 0

    def after(self, event: Observation, served: float, answered: float) -> "ItemRecord":
        first_at, grade = self.first_at if self.met else served, event.grade
        if event.attempt > 1 or grade == UNGRADED:
            last = self.grade if event.attempt > 1 else UNGRADED
            retries = self.wrong_retries + (grade != UNGRADED and not event.correct)
            return self._replace(
                met=1, first_at=first_at, seen_at=answered, grade=last, wrong_retries=retries
            )
        gap, known = (served - self.seen_at) * self.met, grade > AGAIN
        rating = min(grade, HARD) if event.kind == MC else grade
        spacing, slowness = math.log1p(gap / 60), self.slowness
        if event.correct and event.kind != MC and event.seconds is not None:
            latest = math.log(min(max(event.seconds, _QUICKEST), _SLOWEST) / USUAL_ANSWER)
            slowness = _KEPT_OF_SLOWNESS * slowness + (1 - _KEPT_OF_SLOWNESS) * latest
        return ItemRecord(
            1,
            first_at,
            answered,
            answered,
            grade,
            self.rights + event.correct,
            self.misses + (not event.correct),
            _KEPT_OF_SHARE * self.recent_rights + known,
            _KEPT_OF_SHARE * self.recent_answers + 1,
            self.spaced_rights + spacing * known,
            self.spaced_misses + spacing * (not known),
            slowness,
            *(
                stability.after(self.stability, self.difficulty, gap / DAY, rating)
                if self.stability
                else stability.first(rating)
            ),
            self.wrong_retries,
        )
