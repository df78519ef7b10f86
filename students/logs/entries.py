"""A log file's contents as plain data, before they meet a deck or the database."""

from datetime import datetime
from typing import Any, NamedTuple

from cards.attempt import Attempt


class Details(NamedTuple):
    """What an export adds to an attempt. The names are those of its columns and of `Event`'s fields."""

    typed: str = ""
    correct: bool | None = None
    context: str = ""
    policy: str = ""
    probability: float | None = None
    reason: Any = None
    served_at: datetime | None = None
    answered_at: datetime | None = None
    client_at: datetime | None = None
    client_ms: int | None = None
    pasted: bool | None = None
    tabbed_away: bool | None = None


class Scored(NamedTuple):
    """How close a free-form synonym came."""

    score_level: int
    score_p1: float
    score_p2: float
    score_p3: float
    score_p4: float
    score_confidence: float
    score_note: str
    score_model: str


class Setting(NamedTuple):
    """The columns that are the same throughout a session."""

    deck: str = ""
    deck_version: str = ""
    direction: str = ""
    study: str = ""
    condition: str = ""
    preview: bool = False
    simulated: bool = False


class Entry(NamedTuple):
    line: int
    attempt: Attempt
    setting: Setting
    details: Details
    score: Scored | None = None
    item: str = ""  # an id

    @property
    def place(self) -> tuple[int, int]:
        return self.attempt.card, self.attempt.attempt

    def __str__(self) -> str:
        row = self.attempt
        return f"card {row.card}, attempt {row.attempt} of learner {quoted(row.learner)}"


def quoted(text: str) -> str:
    """Text from a file, fit for a one-line message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
