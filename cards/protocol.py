"""The numbers and switches of a session."""

import math
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from cards.deck import PRODUCTION, RECOGNITION
from cards.errors import InputError
from cards.settings import Number, OneOf, Switch, Whole, read, settings

NATURAL, STRICT = "natural", "strict"
GRADINGS = {NATURAL: "As a teacher would", STRICT: "Strict: only case and spacing are forgiven"}
MOST_BY_POLICY = 500  # cards; far above what a sitting needs
NEVER, NEEDED, ALWAYS = "never", "needed", "always"
FLIPS = {NEVER: "Never", NEEDED: "Where an answer is too long, or cannot be typed", ALWAYS: "Always"}
_ROUNDING = 0.011  # three thirds are written 0.33


def _three_shares(shares: tuple[float, ...]) -> tuple[float, ...]:
    if len(shares) != 3 or min(shares) < 0 or not math.isclose(sum(shares), 1, abs_tol=_ROUNDING):
        raise InputError("Give three shares that add up to 1: of example, choice and typing cards.")
    return shares


Shares = Annotated[tuple[Number, ...], AfterValidator(_three_shares)]
Direction = Annotated[str, OneOf((RECOGNITION, PRODUCTION))]


@settings
class Protocol:
    """The rules that a session is played by. The defaults are those of the PKT paper's study."""

    cards: Whole = Field(default=35, title="Training cards", ge=0, le=MOST_BY_POLICY)
    quiz: Switch = Field(default=True, title="End with a typed quiz on the deck's quiz items")
    quiz_trained: Whole = Field(
        default=0, title="Further quiz questions, on items seen in training", ge=0, le=100
    )
    direction: Direction = Field(default=RECOGNITION, title="Direction")
    example_seconds: Number = Field(
        default=7.0, title="Seconds an example is shown (0: self-paced)", ge=0, le=120
    )
    options: Whole = Field(default=5, title="Options on a multiple-choice card", ge=2, le=9)
    retry_chance: Number = Field(default=0.5, title="Chance of a retry after a wrong choice", ge=0, le=1)
    max_attempts: Whole = Field(default=3, title="Most attempts at a multiple-choice card", ge=1, le=8)
    reveal_chance: Number = Field(default=0.5, title="Chance of a reveal after a typed error", ge=0, le=1)
    choice_reveal_chance: Number = Field(
        default=0.0, title="Chance of a reveal after a last wrong choice", ge=0, le=1
    )
    closed_vocabulary: Switch = Field(default=True, title="Refuse typed guesses that are not in the deck")
    grading: Annotated[str, OneOf(GRADINGS)] = Field(default=NATURAL, title="Grading of typed answers")
    flips: Annotated[str, OneOf(FLIPS)] = Field(default=NEVER, title="Use self-graded flip cards")
    show_columns: Switch = Field(default=True, title="Show the further columns that the deck has chosen")
    explain_errors: Switch = Field(default=False, title="Say which part of an answer was wrong")
    show_knowledge: Switch = Field(default=True, title="Show learners what they know afterwards")
    policy: str = Field(default="paper", title="Card policy")
    kind_mix: Shares = Field(default=(0.2, 0.4, 0.4), title="Shares of EX, MC and TP cards")
    unqualified_mix: Shares = Field(default=(0.4, 0.6, 0.0), title="The same, for phrases too new to type")
    novelty_share: Number = Field(
        default=0.5, title="Share of cards drawn by novelty, not by errors", ge=0, le=1
    )
    error_cap: Number = Field(default=1e6, title="Cap on a phrase's error score", ge=1, le=1e6)
    policy_settings: dict[str, Any] = Field(default_factory=dict, title="Policy settings")

    @classmethod
    def parse(cls, given: object) -> "Protocol":
        """The paper's protocol with these settings changed."""
        return read(cls, given)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"kind_mix": list(self.kind_mix), "unqualified_mix": list(self.unqualified_mix)}


PAPER = Protocol()
