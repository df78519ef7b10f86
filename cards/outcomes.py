"""How an attempt at a card ended, whatever its kind."""

from enum import StrEnum

# What the learner was told, as the log's `feedback` column spells it.
CORRECT, INCORRECT, NO_FEEDBACK = FEEDBACKS = ("correct", "incorrect", "none")


class Outcome(StrEnum):
    """How an attempt ended, which is all that a reader of history need ask."""

    SHOWN = "shown"  # nothing was asked
    RIGHT = "right"
    WRONG = "wrong"
    PASSED = "passed"  # "I don't know"
    UNSCORED = "unscored"  # its score is still to come

    @property
    def is_right(self) -> bool:
        return self is Outcome.RIGHT

    @property
    def is_miss(self) -> bool:
        return self is Outcome.WRONG or self is Outcome.PASSED

    @property
    def is_judged(self) -> bool:
        return self.is_right or self.is_miss

    @classmethod
    def of(cls, right: bool) -> "Outcome":
        return cls.RIGHT if right else cls.WRONG
