"""Rows of a response log, checked against a deck and turned into numbers."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

import numpy as np

from models_pkt.errors import ModelError
from models_pkt.lexicon import Lexicon

KINDS = ("EX", "MC", "TP")
EX, MC, TP = range(3)
FLIP = len(KINDS)  # its response names no answer, so only the personal model reads it
GRADES = ("again", "hard", "good", "easy")
UNGRADED, AGAIN, HARD, GOOD, EASY = range(5)
UNSCORED = "unscored"  # in place of a grade that is still to come

# Responses that name no answer, and so have no likelihood term.
NO_RESPONSE = -1  # an EX card, or "I don't know"
OUTSIDE = -2  # text that is no answer of the deck


class RowLike(Protocol):
    """A row of a response log: any object with the log's columns as attributes."""

    @property
    def learner(self) -> str: ...
    @property
    def session(self) -> str: ...
    @property
    def card(self) -> int: ...
    @property
    def attempt(self) -> int: ...
    @property
    def phase(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def prompt(self) -> str: ...
    @property
    def answer(self) -> str: ...
    @property
    def options(self) -> Sequence[str]: ...
    @property
    def response(self) -> str: ...
    @property
    def feedback(self) -> str: ...
    @property
    def revealed(self) -> bool: ...


class Observation(NamedTuple):
    """A row of a log, in a deck's numbers.

    Attributes:
        kind: `EX`, `MC`, `TP` or `FLIP`.
        prompt, answer: Those of the item asked.
        options: The answers on offer; the deck's `every_answer` for EX and TP cards.
        response: An answer, `NO_RESPONSE` or `OUTSIDE`.
        judged: Whether the learner was told right or wrong.
        served_at, answered_at: When the card was shown and answered, where the log says.
        seconds: How long the answer took, likewise.
        graded: How well the answer was known, where that is more than right or wrong: a flip's own grade,
            or `HARD` for one that was only mistyped.
    """

    kind: int
    prompt: int
    answer: int
    options: np.ndarray
    response: int
    judged: bool
    revealed: bool
    quiz: bool = False
    attempt: int = 1
    session: str = ""
    served_at: datetime | None = None
    answered_at: datetime | None = None
    seconds: float | None = None
    graded: int | None = None

    @property
    def correct(self) -> bool:
        return self.response == self.answer

    @property
    def names_answer(self) -> bool:
        """Only then has the response a likelihood term."""
        return self.response >= 0 and self.kind != FLIP

    @property
    def grade(self) -> int:
        """`UNGRADED` where nothing was asked, or there is no verdict yet."""
        if self.graded is not None:
            return self.graded
        return UNGRADED if self.kind == EX else GOOD if self.correct else AGAIN


# One learner's, in order, across their sessions.
Observations = Sequence[Observation]


def kind_id(kind: str) -> int:
    if kind not in (known := (*KINDS, "FLIP")):
        raise ModelError(f"The card kind “{kind}” is not one of {', '.join(known)}.")
    return known.index(kind)


def encode(deck: Lexicon, row: RowLike) -> Observation | None:
    """None for a kind of card that the models do not trace, such as a synonym."""
    if row.kind == "SYN":
        return None
    try:
        return _encode(deck, row)
    except ModelError as error:
        raise ModelError(f"Learner {row.learner}, card {row.card}, attempt {row.attempt}: {error}") from None


def histories(deck: Lexicon, rows: Iterable[RowLike]) -> dict[str, list[Observation]]:
    by_learner: dict[str, list[Observation]] = {}
    for row in rows:
        if (event := encode(deck, row)) is not None:
            by_learner.setdefault(row.learner, []).append(event)
    return by_learner


def count_responses(history: Observations) -> int:
    return sum(event.names_answer for event in history)


def count_graded(history: Observations) -> int:
    return sum(event.grade != UNGRADED for event in history)


def gaps_of(history: Observations) -> np.ndarray:
    """Seconds since each event's item was last seen: infinite if it never was, and NaN without times."""
    seen: dict[int, float] = {}
    gaps = np.empty(len(history))
    for index, event in enumerate(history):
        times = [at.timestamp() for at in (event.served_at, event.answered_at) if at] or [np.nan]
        gaps[index], seen[event.prompt] = times[0] - seen.get(event.prompt, -np.inf), times[-1]
    return gaps.clip(min=0)


def without_flips(history: Observations) -> Observations:
    return [event for event in history if event.kind != FLIP]


def _encode(deck: Lexicon, row: RowLike) -> Observation:
    kind, prompt, options = kind_id(row.kind), deck.prompt_id(row.prompt), deck.option_ids(row.options)
    answer = int(deck.answer_of[prompt])
    shown = deck.answers[answer]
    if row.answer != shown and not deck.accepts(prompt, row.answer):
        raise ModelError(f"The log answers “{row.prompt}” with “{row.answer}”, and the deck with “{shown}”.")
    if row.options and answer not in options.tolist():
        raise ModelError(f"The true answer “{shown}” is not among the options.")

    graded = _flip_grade(row.response) if kind == FLIP else HARD if getattr(row, "is_slip", False) else None
    if kind == FLIP:
        response = answer if graded and graded > AGAIN else NO_RESPONSE
    elif kind == EX or not row.response.strip():
        response = NO_RESPONSE
    elif row.feedback == "correct" or (row.feedback != "incorrect" and deck.accepts(prompt, row.response)):
        response = answer
    else:
        named = deck.answer_id(row.response)
        # A near miss that the tutor marked wrong must not come back as the true answer.
        allowed = named is not None and named != answer and (not row.options or named in options.tolist())
        response = named if named is not None and allowed else OUTSIDE
    return Observation(
        kind=kind,
        prompt=prompt,
        answer=answer,
        options=options,
        response=response,
        judged=kind != EX and row.feedback != "none",
        revealed=kind == EX or bool(row.revealed),
        quiz=row.phase == "quiz",
        attempt=row.attempt,
        session=row.session,
        served_at=getattr(row, "served_at", None),  # a log need not have these three
        answered_at=getattr(row, "answered_at", None),
        seconds=getattr(row, "seconds", None),
        graded=graded,
    )


def _flip_grade(response: str) -> int:
    if (grade := response.strip().lower() or GRADES[0]) == UNSCORED:
        return UNGRADED
    if grade not in GRADES:
        raise ModelError(f"The response to a FLIP card is one of {', '.join(GRADES)}.")
    return AGAIN + GRADES.index(grade)
