"""A log file's contents as plain data, before they meet a deck or the database."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from cards.blocks.scenes import OTHER
from cards.deck import OPPOSITE
from students.logs.details import Details


class Scored(NamedTuple):
    """A synonym's score. The names are those of the log's columns."""

    score_level: int
    score_p1: float
    score_p2: float
    score_p3: float
    score_p4: float
    score_confidence: float
    score_note: str
    score_model: str


class Setting(NamedTuple):
    """The columns that are the same throughout a session. Its `direction` is `session_direction`."""

    deck: str = ""
    deck_version: str = ""
    direction: str = ""
    study: str = ""
    condition: str = ""
    preview: bool = False
    simulated: bool = False
    visit: str = ""
    cell: int | None = None


class LogRow(NamedTuple):
    """One row of a log file: an event, as text. The fields up to `item` are the columns of those names.

    Attributes:
        options: Those still open, in the order shown. Empty means the whole deck.
        response: Spelled as in the deck, where it names one of the deck's answers.
        item: Its item's id, where the file or a deck gives one.
        details, setting, score: The other columns, where the file has them. As on an event, the
            direction among the details is empty where it is the session's.
        line: Its place in the file, for messages.
        further: The cells of the columns that `students.logs.further` names, but for empty ones.
    """

    learner: str
    session: str
    card: int
    attempt: int
    phase: str
    kind: str
    prompt: str
    answer: str
    options: tuple[str, ...]
    response: str
    feedback: str
    revealed: bool
    item: str = ""
    details: Details = Details()
    setting: Setting = Setting()
    score: Scored | None = None
    line: int = 0
    further: Mapping[str, str] | None = None

    @property
    def is_turned(self) -> bool:
        """Whether it asked the other way round than its session does."""
        return self.details.direction in OPPOSITE

    @property
    def has_other_sides(self) -> bool:
        """Whether its text is not a deck's prompt and answer: other columns, a rating or a page."""
        return self.details.direction == OTHER

    @property
    def served_at(self) -> datetime | None:
        return self.details.served_at

    @property
    def answered_at(self) -> datetime | None:
        return self.details.answered_at

    @property
    def seconds(self) -> float | None:
        """How long the answer took, by the browser's clock."""
        return None if self.details.client_ms is None else self.details.client_ms / 1000

    @property
    def place(self) -> tuple[int, int]:
        return self.card, self.attempt

    def __str__(self) -> str:
        return f"card {self.card}, attempt {self.attempt} of learner {quoted(self.learner)}"


# Those that every log has, but for `session`, which it may lack.
CORE_COLUMNS = LogRow._fields[: LogRow._fields.index("item")]


def quoted(text: str) -> str:
    """Text from a file, fit for a one-line message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
