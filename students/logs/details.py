"""What an event holds beyond the columns that every log has. Each is described here, and nowhere else."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, get_type_hints

from cards.blocks.scenes import OTHER
from cards.deck import PRODUCTION, RECOGNITION
from students.logs import cells

# Times, lists and JSON are exported as text, as the CSV has them.
Kind = Literal["text", "integer", "number", "boolean", "time", "list", "json"]
_READERS: dict[Kind, Callable[[str], Any]] = {
    "text": cells.text,
    "integer": cells.count,
    "boolean": cells.boolean,
    "time": cells.moment,
    "json": cells.json_value,
}


class About(NamedTuple):
    """A column of the log.

    Attributes:
        kind, description: As the codebook has them.
        reader: Of a cell, where its kind's own will not do.
        in_trials: Whether the trial table has it too.
    """

    kind: Kind
    description: str
    reader: Callable[[str], Any] | None = None
    in_trials: bool = True

    @property
    def read(self) -> Callable[[str], Any]:
        return self.reader or _READERS[self.kind]


_LogOnly = partial(About, in_trials=False)
_Length = partial(About, "integer", reader=cells.milliseconds)


class Details(NamedTuple):
    """Named as `Event`'s fields are. One that is added here is exported, described and imported."""

    typed: Annotated[str, About("text", "The text exactly as it was submitted.")] = ""
    correct: Annotated[
        bool | None,
        About("boolean", "Whether the response was right, in the quiz too. Empty for SYN, or if none is."),
    ] = None
    context: Annotated[
        str,
        About(
            "text",
            "Whether a SYN card's sentence was of high or low constraint.",
            cells.one_of(("high", "low")),
        ),
    ] = ""
    policy: Annotated[
        str, _LogOnly("text", "The policy that chose the card.", partial(cells.label, longest=100))
    ] = ""
    probability: Annotated[
        float | None,
        _LogOnly("number", "The probability with which the policy chose the card.", cells.probability),
    ] = None
    reason: Annotated[
        Any, _LogOnly("json", "Why the policy chose it, as JSON. fallback_from names a policy that failed.")
    ] = None
    served_at: Annotated[datetime | None, About("time", "When the server drew the card, in UTC.")] = None
    answered_at: Annotated[datetime | None, About("time", "When the server received it, in UTC.")] = None
    client_at: Annotated[
        datetime | None, _LogOnly("time", "When it was answered by the browser's clock, which may be wrong.")
    ] = None
    client_ms: Annotated[
        int | None,
        About(
            "integer",
            "Milliseconds for which the card was up, after its steps, as the browser measured them.",
            cells.milliseconds,
        ),
    ] = None
    pasted: Annotated[
        bool | None, About("boolean", "Whether text was pasted. Empty when no browser reported.")
    ] = None
    tabbed_away: Annotated[
        bool | None, About("boolean", "Whether the page was left. Empty when no browser reported.")
    ] = None
    direction: Annotated[
        str,
        About(
            "text",
            "Of this card. recognition: the deck as stored. production: turned around. "
            "other: other columns, a rating or a page. See skill.",
            cells.one_of((RECOGNITION, PRODUCTION, OTHER)),
        ),
    ] = ""
    block: Annotated[str, About("text", "The block, after those that hold it, joined by dots.")] = ""
    round: Annotated[int | None, About("integer", "The block's round, from 1. A filler has 0.")] = None
    trial: Annotated[
        str, About("text", "The name of the trial, or of a page's question. Empty where a policy chose.")
    ] = ""
    practice: Annotated[bool, About("boolean", "Whether its block is practice, which results leave out.")] = (
        False
    )
    exposure: Annotated[
        int | None, About("integer", "Which of this person's cards on the item it is, from 1, over visits.")
    ] = None
    lag: Annotated[
        int | None, About("integer", "Cards on other items since this item's last. Empty on its first.")
    ] = None
    rating: Annotated[str, About("text", "The point chosen on the trial's scale, after the response.")] = ""
    steps_planned_ms: Annotated[
        Any, About("json", "The intended milliseconds of each step before the card, as a JSON list.")
    ] = None
    steps_ms: Annotated[
        Any, About("json", "Their actual milliseconds. A step that a reload cut short has null.")
    ] = None
    planned_ms: Annotated[
        int | None, _Length("The deadline, or the intended exposure. client_ms is the actual length.")
    ] = None
    first_key_ms: Annotated[
        int | None, _Length("From the card's onset to the first letter, the choice, or the turn of a flip.")
    ] = None
    timed_out: Annotated[
        bool | None,
        About("boolean", "Whether the deadline ended it. What was typed is graded. Empty with no deadline."),
    ] = None
    rating_ms: Annotated[int | None, _Length("Milliseconds taken over the rating.")] = None
    hidden_ms: Annotated[
        int | None, _Length("Milliseconds for which the page was hidden during the steps, card and rating.")
    ] = None
    interrupted: Annotated[
        bool | None, About("boolean", "Whether the page was loaded again, or in another tab, once it began.")
    ] = None
    feedback_planned_ms: Annotated[int | None, _Length("The intended milliseconds of its feedback.")] = None
    prior_feedback_ms: Annotated[
        int | None, _Length("Milliseconds for which the feedback on the row before was up.", in_trials=False)
    ] = None
    prior_wait_ms: Annotated[
        int | None, _Length("Milliseconds spent waiting for the network since the answer in the row before.")
    ] = None
    withdrawn: Annotated[
        bool,
        _LogOnly(
            "boolean",
            "Whether the learner took it back with Undo. It counts nowhere, "
            "and the card is asked again under the next number.",
        ),
    ] = False


ABOUT: dict[str, About] = {
    name: hint.__metadata__[0] for name, hint in get_type_hints(Details, include_extras=True).items()
}
# The others are worked out from amendments.
EVENT_FIELDS = tuple(name for name in Details._fields if name != "withdrawn")
