"""A trial: what one card shows, and what it takes in response."""

from typing import Annotated

from pydantic import Field

from cards.blocks.citing import Citing, cited
from cards.deck import PRODUCTION, RECOGNITION
from cards.errors import InputError
from cards.questions import Question
from cards.settings import Lines, Number, OneOf, Switch, Text, Whole, setting, settings

RESPONSES = {
    "none": "None: the prompt and its answer are shown",
    "flip": "Recall it, turn the card and grade oneself",
    "type": "Type the answer",
    "choose": "Choose among options",
    "synonym": "Type a synonym, which is scored",
    "rate": "Rate the item",
    "auto": "Type: the answer, or a synonym in a deck of synonyms",
}
FEEDBACKS = {
    "": "The answer in training, and none in a test",
    "none": "None",
    "verdict": "Right or wrong",
    "answer": "Right or wrong, and the answer",
}
DIRECTIONS = {"": "The condition's", RECOGNITION: "Prompt to answer", PRODUCTION: "Answer to prompt"}
CONTEXTS = {"": "None", "high": "The high-constraint one", "low": "The low-constraint one"}
LONGEST_SECONDS = 3600
MOST_STEPS = 20


@settings
class Step(Citing):
    """Something shown for a fixed time before the card itself. With nothing in it, a blank."""

    show: Lines = setting((), "Columns shown", "One a line.")
    text: Text = setting("", "Text shown", "Such as + for a fixation cross.")
    seconds: Number = setting(1.0, "Seconds", ge=0.01, le=LONGEST_SECONDS)


@settings
class Trial(Citing):
    """One way to put an item before a person. Any setting may cite a column of the item."""

    respond: Annotated[str, OneOf(RESPONSES)] = Field(default="type", title="Response")
    task: Text = setting("", "Instruction above the card", "Empty: the usual one for the response.")
    direction: Annotated[str, OneOf(DIRECTIONS)] = Field(default="", title="Direction")
    prompt: Text = setting("prompt", "Column that is the prompt")
    answer: Text = setting("answer", "Column that holds the answer", "Empty: no response is right or wrong.")
    show: Lines = setting((), "Columns beside the prompt", "One a line. Empty: the deck's own choice.")
    after: Lines = setting((), "Columns beside the answer", "One a line. Empty: the deck's own choice.")
    context: Annotated[str, OneOf(CONTEXTS)] = Field(default="", title="Sentence of a synonym card")
    in_turn: Switch = setting(
        False, "Use lists in turn", "A cell such as a|b|c shows a on the item's first such card, then b."
    )
    steps: tuple[Step, ...] = Field(default_factory=tuple, max_length=MOST_STEPS)
    options: Text = setting(
        "", "Column that lists an item's own options", "Joined by |. Empty: the answers of other items."
    )
    choices: Whole = setting(5, "Options drawn from other items", "With the right one.", ge=2, le=9)
    closed_vocabulary: Switch = setting(False, "Refuse typed guesses that are not in the deck")
    seconds: Number = setting(
        0.0,
        "Seconds",
        "The deadline, or with no response how long the card stays. 0: self-paced.",
        ge=0,
        le=LONGEST_SECONDS,
    )
    rating: Text = setting("", "Rating question", "Asked after the response, and before any feedback.")
    scale: Lines = setting((), "Its scale", "One point a line.")
    feedback: Annotated[str, OneOf(FEEDBACKS)] = Field(default="", title="Feedback")
    feedback_seconds: Number = setting(0.0, "Seconds of feedback", "0: self-paced.", ge=0, le=LONGEST_SECONDS)

    def __post_init__(self) -> None:
        if bool(self.rating) != bool(self.scale) or (self.respond == "rate" and not self.rating):
            raise InputError("A rating needs both its question and its scale.")
        if not self.prompt:
            raise InputError("A trial needs a column for its prompt.")
        if any(cited(self)):
            return
        self.question  # noqa: B018 (reading it checks the scale)
        if not self.answer and self.respond in ("flip", "type", "synonym", "auto"):
            raise InputError(f"A response of “{self.respond}” needs the column that holds the answer.")
        if not self.answer and self.respond == "choose" and not self.options:
            raise InputError("A choice with no right answer needs the column that lists its options.")

    @property
    def question(self) -> Question | None:
        return Question(self.rating, "rating", options=self.scale) if self.rating else None

    @property
    def columns(self) -> list[str]:
        """Those of the deck that it reads."""
        stepped = (column for step in self.steps for column in step.show)
        return list(filter(None, (self.prompt, self.answer, self.options, *self.show, *self.after, *stepped)))
