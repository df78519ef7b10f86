"""One row of a response log, as plain data."""

from typing import NamedTuple


class Attempt(NamedTuple):
    learner: str
    session: str
    card: int
    attempt: int
    phase: str
    kind: str
    prompt: str
    answer: str
    options: tuple[str, ...]  # still open, in the order shown; empty means the whole deck
    response: str  # spelled as in the deck where it names a deck answer; empty for EX and "I don't know"
    feedback: str
    revealed: bool
