"""One step of a session: a `Card` until it is answered, and a `Turn` from then on."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from cards.kinds import KINDS, Kind
from cards.outcomes import NO_FEEDBACK, Outcome

TRAIN, QUIZ = PHASES = ("train", "quiz")
NO_ITEM = -1  # in place of the position, on a page


class Card(NamedTuple):
    """A card that waits for its answer.

    Attributes:
        number: Counts from 1. Quiz cards continue the count, and a retry does not.
        attempt: Counts from 1.
        phase: `TRAIN` or `QUIZ`.
        kind: How it is asked.
        item: A position in the deck.
        options: The items whose answers are still open, in the order shown.
        policy: The name of the one that chose it. Empty where none did.
        probability: With which the policy chose it.
        reason: Why it did, as JSON for staff.
        context: Which of the item's sentences is shown: "high", "low" or none.
    """

    number: int
    attempt: int
    phase: str
    kind: Kind
    item: int
    options: Sequence[int] = ()
    policy: str = ""
    probability: float | None = None
    reason: Mapping[str, Any] | None = None
    context: str = ""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Card":
        return cls(**{**stored, "kind": KINDS[stored["kind"]]})


class Turn(NamedTuple):
    """One answered attempt, in a learner's history.

    Attributes:
        number, attempt, phase, kind, item, options, context: As on its card.
        response: Spelled as in the deck, where it names one of the deck's answers.
        outcome: How it ended.
        feedback: What the learner was told at once.
        revealed: Whether the answer was shown.
        level: From 1 to 4, once a response that is scored later has its score.
        session: The id of its session. 0 in a simulation.
        served_at, answered_at: By the server's clock. An imported log or a simulation may have neither.
        client_ms: How long the answer took, by the browser's clock.
    """

    number: int
    attempt: int
    phase: str
    kind: Kind
    item: int
    options: Sequence[int]
    response: str
    outcome: Outcome
    feedback: str = NO_FEEDBACK
    revealed: bool = False
    context: str = ""
    level: int | None = None
    session: int = 0
    served_at: datetime | None = None
    answered_at: datetime | None = None
    client_ms: int | None = None

    @property
    def correct(self) -> bool | None:
        """The log's column of that name. `outcome` says more."""
        return self.kind.correct(self.outcome)

    @property
    def awaits_score(self) -> bool:
        return self.kind.is_scored_later and self.level is None


def numbered(turns: Iterable[Turn], first: int = 1) -> list[Turn]:
    """With their cards counted afresh, where some have been left out."""
    number = first - 1
    return [turn._replace(number=(number := number + (turn.attempt == 1))) for turn in turns]
