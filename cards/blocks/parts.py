"""A block: one trial over some items, or other blocks, or a page."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from cards.blocks.citing import Citing, is_cite
from cards.blocks.filters import HELP, ByColumn
from cards.blocks.trials import LONGEST_SECONDS
from cards.errors import InputError
from cards.protocol import MOST_BY_POLICY
from cards.questions import Question
from cards.settings import (
    MARKDOWN,
    NAME,
    Number,
    OneOf,
    Switch,
    Text,
    Whole,
    check_distinct,
    default_of,
    fields_of,
    passage,
    setting,
    settings,
)

# Each is far above what a study needs.
DEEPEST = 5
MOST_BLOCKS = 100  # side by side
MOST_ROUNDS = 200
MOST_CARDS = 10_000  # in one visit
TRAINING, TEST, PRACTICE = "training", "test", "practice"
ROLES = {
    "": "As the block that holds it, or else training",
    TRAINING: "Training",
    TEST: "Test",
    PRACTICE: "Practice: logged, and left out of results",
}
ORDERS = {
    "": "Usual: items shuffled in each round, and blocks as listed",
    "shuffled": "Shuffled in each round",
    "fixed": "Shuffled once, and the same in each round",
    "listed": "As listed",
    "sorted": "Sorted by a column, and shuffled within each value",
    "alternating": "Taking the values of a column in turn",
    "latin": "Inner blocks by a Latin square, across people",
    "policy": "Chosen by a card policy",
}
PASTS = {
    "": "Any",
    "met": "Met",
    "not_met": "Not met",
    "tested": "Tested",
    "not_tested": "Not tested",
    "missed": "Missed at least once",
    "not_missed": "Never missed",
    "right": "Right at least once",
    "not_right": "Never right",
}
COUNTS = {
    "block": "The start of the outermost block",
    "visit": "The start of the visit",
    "study": "The first visit",
}
AT_CAP = {
    "go_on": "Go on",
    "set_aside": "Go on, and leave the unlearned items out from here",
    "stop": "End the study for this person",
}
# What a block may take from each item's columns. Its other settings hold for all its items.
COUNTS_BY_ITEM = ("times", "lag", "drop_after", "until")
BY_ITEM = ("trial", "first_trial", *COUNTS_BY_ITEM)


def _named(name: str) -> str:
    if not NAME.fullmatch(name):
        raise InputError("A name is a letter, then up to 39 letters, digits or _.")
    return name


Name = Annotated[Text, AfterValidator(_named)]


@settings
class Selection(Citing):
    """Some of the items that are at hand."""

    when: Switch = setting(True, "Runs", "Cite a value to run it in some conditions only.")
    items: ByColumn = Field(default_factory=dict, title="Items", description=HELP)
    past: Annotated[str, OneOf(PASTS)] = Field(default="", title="Only those that this person has")
    past_in: Text = setting(
        "",
        "Looking back at",
        "A block, a visit, visit.block, last_block, last_visit or this_visit. Empty: all.",
    )
    sample: Whole | None = setting(None, "A random few of them", "Empty: all.", ge=0, le=MOST_CARDS)

    @property
    def narrows(self) -> bool:
        return bool(self.items or self.past or self.sample is not None)


@settings
class Block(Selection):
    """It has a trial, a policy, inner blocks, or a page's text and questions.

    Attributes:
        also: Further items, beside those that its own filter gives.
    """

    name: Name = setting("", "Name", "In the log. Participants never see it.", validate_default=True)
    role: Annotated[str, OneOf(ROLES)] = Field(default="", title="Counts as")
    also: tuple[Selection, ...] = Field(default_factory=tuple, max_length=20)
    trial: Text = setting("", "Trial")
    notice: Text = setting("", "Line on its first card", max_length=500)
    rounds: Whole = setting(1, "Rounds", "With a criterion, the most.", ge=0, le=MOST_ROUNDS)
    times: Whole = setting(1, "Cards of an item in a round", ge=0, le=MOST_ROUNDS)
    order: Annotated[str, OneOf(ORDERS)] = Field(default="", title="Order")
    by: Text = setting("", "Column that sets the order")
    policy: Text = setting("", "Card policy", "Empty: the condition's.")
    chunk: Whole = setting(
        0, "Items in a chunk", "Each gets all its rounds before the next. 0: all.", ge=0, le=MOST_CARDS
    )
    lag: Whole | None = setting(
        None, "Cards between two of one item", "Empty: as the rounds fall.", ge=0, le=500
    )
    fillers: ByColumn = Field(default_factory=dict, title="Fillers that hold the lag", description=HELP)
    first_trial: Text = setting("", "Trial of each item’s first card", "With a lag. Fillers take it too.")
    drop_after: Whole = setting(0, "Drop an item after so many right", "0: never.", ge=0, le=MOST_ROUNDS)
    until: Whole = setting(
        0, "Repeat until each item has so many right", "0: no criterion.", ge=0, le=MOST_ROUNDS
    )
    in_a_row: Switch = setting(False, "Those must be in a row")
    count_from: Annotated[str, OneOf(COUNTS)] = Field(default="block", title="Count them from")
    cap: Whole | None = setting(
        None,
        "Most cards",
        "Empty: no cap, or for a policy the condition's training cards.",
        ge=0,
        le=MOST_CARDS,
    )
    at_cap: Annotated[str, OneOf(AT_CAP)] = Field(default="go_on", title="If the criterion is not met")
    text: Text = passage("Text of the page", MARKDOWN, 8)
    seconds: Number = setting(0.0, "Seconds that the page stays", "0: self-paced.", ge=0, le=LONGEST_SECONDS)
    questions: tuple[Question, ...] = Field(default_factory=tuple, max_length=100)
    blocks: tuple["Block", ...] = Field(default_factory=tuple, max_length=MOST_BLOCKS)

    def __post_init__(self) -> None:
        if (bool(self.trial) or self.order == "policy") + bool(self.blocks) + self.is_page != 1:
            raise InputError("A block has one of these: a trial or a policy, inner blocks, or a page's text.")
        check_distinct("blocks", (each.name.casefold() for each in self.blocks))
        check_distinct("questions", (each.name.casefold() for each in self.questions))
        if self.depth > DEEPEST:
            raise InputError(f"Blocks can be nested {DEEPEST} deep.")
        if any(each.accept for each in self.questions):
            raise InputError("Only screening and closing questions can be failed.")
        for name, about in fields_of(Block).items():
            value = getattr(self, name)
            is_set = value != default_of(about) and value not in ((), {}) and not is_cite(value)
            if is_set and name not in self.settings_in_use:
                raise InputError(f"The setting “{name}” has no effect in this kind of block. Remove it.")
        if self.order == "policy" and isinstance(self.cap, int) and self.cap > MOST_BY_POLICY:
            raise InputError(f"A policy chooses at most {MOST_BY_POLICY} cards in one block.")
        if self.order in ("sorted", "alternating") and not self.by:
            raise InputError(f"The order “{self.order}” needs a column, under “by”.")
        sorts_blocks = self.order in ("sorted", "alternating") and self.blocks and not self.chunk
        if sorts_blocks or (self.order == "latin" and not self.blocks):
            raise InputError(
                f"The order “{self.order}” is one of {'items' if self.blocks else 'inner blocks'}."
            )

    @property
    def is_page(self) -> bool:
        return bool(self.text or self.questions)

    @property
    def is_switched_off(self) -> bool:
        """By a 0, as a condition may do. It then may have no cards without being at fault."""
        return 0 in (self.sample, self.cap, self.rounds, self.times)

    @property
    def depth(self) -> int:
        return 1 + max((each.depth for each in self.blocks), default=0)

    @property
    def settings_in_use(self) -> set[str]:
        """Those that mean something in a block of its kind."""
        if self.is_page:
            return {"name", "when", "role", "text", "seconds", "questions"}
        of_all = {"name", "role", "also", "order", "cap", *fields_of(Selection)}
        if self.order == "policy":
            return of_all | {"trial", "notice", "policy"}
        of_all |= {"rounds", "by", "chunk", "drop_after", "until", "in_a_row", "count_from", "at_cap"}
        of_cards = {"trial", "first_trial", "notice", "times", "lag", "fillers"}
        return of_all | ({"blocks"} if self.blocks else of_cards)


def every_block(blocks: Sequence[Block], within: str = "") -> Iterator[tuple[str, Block]]:
    """Each with its path, such as `cycles.test`, and before those that it holds."""
    for block in blocks:
        yield within + block.name, block
        yield from every_block(block.blocks, f"{within}{block.name}.")
