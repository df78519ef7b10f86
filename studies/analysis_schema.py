"""A study's analysis, as a design has it: outcomes, contrasts and exclusion rules."""

import math
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from cards.blocks.filters import HELP, ByColumn
from cards.blocks.parts import MOST_ROUNDS
from cards.errors import InputError
from cards.settings import Lines, Number, OneOf, Switch, Text, Whole, check_distinct, setting, settings

MOST_OF_EACH = 30  # outcomes, contrasts or rules; far above what a study plans
LONGEST_MS = 3_600_000


class Scale(NamedTuple):
    """What a measure is given in.

    Attributes:
        title, unit, step: Its name, the unit of a score, and that of a difference.
        lowest, highest, digits: The ends of a score's range, and the decimals to show.
    """

    title: str
    unit: str
    step: str
    lowest: float
    highest: float
    digits: int


ACCURACY, LEVEL, TIME, TO_CRITERION, RATING, ENTROPY = (
    *("accuracy", "level", "response_time"),
    *("trials_to_criterion", "rating", "entropy"),
)
SCALES = {
    ACCURACY: Scale("Accuracy", "% correct", "points", 0, 100, 1),
    LEVEL: Scale("Synonym level", "mean level, 1 to 4", "levels", 1, 4, 2),
    TIME: Scale("Response time", "response time, ms", "ms", 0, math.inf, 0),
    TO_CRITERION: Scale("Trials to criterion", "trials to criterion", "trials", 1, math.inf, 2),
    RATING: Scale("Rating", "mean rating, from 1", "scale points", 1, math.inf, 2),
    ENTROPY: Scale("Entropy of the choices on an item", "entropy, bits", "bits", 0, math.inf, 2),
}
FLAGS = {
    "too_fast": "Too fast",
    "tabbed_away": "Tabbed away",
    "pasted": "Pasted",
    "same_option": "Same option",
}


def _check_name(name: str) -> None:
    if not name or not name.isprintable():
        raise InputError("This needs a name, on one line.")


@settings
class PlannedOutcome:
    """One score for each person, from their first attempts at some cards."""

    name: Text = setting("", "Name", max_length=100)
    measure: Annotated[str, OneOf({key: each.title for key, each in SCALES.items()})] = Field(
        default=ACCURACY, title="Measure"
    )
    block: Text = setting("", "Cards")
    items: ByColumn = Field(default_factory=dict, title="Items", description=HELP)
    criterion: Whole = setting(1, "Right answers that meet the criterion", ge=1, le=MOST_ROUNDS)
    in_a_row: Switch = setting(False, "Those must be in a row")
    shortest_ms: Whole = setting(0, "Leave out answers faster than, in ms", ge=0, le=LONGEST_MS)
    longest_ms: Whole = setting(0, "Leave out answers slower than, in ms", "0: none.", ge=0, le=LONGEST_MS)

    def __post_init__(self) -> None:
        _check_name(self.name)
        if self.measure != TO_CRITERION and (self.criterion != 1 or self.in_a_row):
            raise InputError("Only trials to criterion have a criterion.")
        if self.measure != TIME and (self.shortest_ms or self.longest_ms):
            raise InputError("Only a response time leaves out fast or slow answers.")
        if 0 < self.longest_ms <= self.shortest_ms:
            raise InputError("Those limits would leave out every answer.")

    @property
    def scale(self) -> Scale:
        return SCALES[self.measure]


@settings
class PlannedContrast:
    """A weighted sum of means, which is tested against zero."""

    name: Text = setting("", "Name", max_length=300)
    compare: Text = setting(
        "", "Compare", "Such as a - b, or (a - b) * (c - d) for an interaction.", max_length=1000
    )
    outcome: Text = setting("", "Outcome")
    against: Number = setting(
        0.0, "Less this number", "To compare a mean with chance, say.", ge=-LONGEST_MS, le=LONGEST_MS
    )

    def __post_init__(self) -> None:
        _check_name(self.name)
        if not self.compare:
            raise InputError("A contrast needs something to compare, such as: spaced - massed")


@settings
class ExclusionRule:
    """Leaves out whoever has a flag, an answer, or a score beyond a limit."""

    name: Text = setting("", "Name", "Exports give it as the reason.", max_length=100)
    flag: Annotated[str, OneOf({"": "None", **FLAGS})] = Field(default="", title="Those with this flag")
    question: Text = setting("", "Or those who answered this question")
    answers: Lines = setting((), "With one of these", "One a line; for a number, a range such as 65..")
    outcome: Text = setting("", "Or those whose score on this outcome")
    below: Number | None = setting(None, "Is below")
    above: Number | None = setting(None, "Is above")

    def __post_init__(self) -> None:
        _check_name(self.name)
        if bool(self.flag) + bool(self.question) + bool(self.outcome) != 1:
            raise InputError("A rule reads one of these: a flag, a question or an outcome.")
        if bool(self.question) != bool(self.answers):
            raise InputError("A rule on a question needs both the question and the answers that exclude.")
        if bool(self.outcome) != (self.below is not None or self.above is not None):
            raise InputError("A rule on an outcome needs both the outcome and a limit, below or above.")
        if self.below is not None and self.above is not None and self.below >= self.above:
            raise InputError("Those limits would leave out everyone.")


def _listed(short_for: str) -> BeforeValidator:
    """A file may give a table by name. It is kept as a list, since Postgres reorders a table's keys."""

    def as_list(given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return [
            {**(each if isinstance(each, dict) else {short_for: each}), "name": name}
            for name, each in given.items()
        ]

    return BeforeValidator(as_list)


@settings
class Analysis:
    """`outcome` is that of the contrasts that name none: one of `outcomes`, or a block for its accuracy."""

    outcome: Text = setting("", "Main outcome", "For the contrasts that name none.")
    outcomes: Annotated[tuple[PlannedOutcome, ...], _listed("block")] = Field(
        default_factory=tuple, max_length=MOST_OF_EACH
    )
    contrasts: Annotated[tuple[PlannedContrast, ...], _listed("compare")] = Field(
        default_factory=tuple, max_length=MOST_OF_EACH
    )
    exclude: Annotated[tuple[ExclusionRule, ...], _listed("flag")] = Field(
        default_factory=tuple, max_length=MOST_OF_EACH
    )

    def __post_init__(self) -> None:
        check_distinct("outcomes", (each.name.casefold() for each in self.outcomes))
        check_distinct("contrasts", (each.name.casefold() for each in self.contrasts))
        check_distinct("rules", (each.name.casefold() for each in self.exclude))
