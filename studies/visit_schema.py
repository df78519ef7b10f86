"""A visit of a study, as a design has it."""

from pydantic import Field

from cards.blocks.citing import Citing, is_cite
from cards.blocks.parts import MOST_BLOCKS, Block, Name
from cards.settings import MARKDOWN, Number, Switch, Text, Whole, check_distinct, passage, setting, settings
from studies.platforms import check_web_address

MOST_MONEY = 10_000
MOST_VISITS = 400  # with their repeats; a daily study of a year fits
LONGEST_DAYS = 3650


@settings
class Visit(Citing):
    """One time that a participant comes. The first has no delay, and hands back the recruiter's own code."""

    name: Name = setting("", "Name", "In the log. Participants never see it.", validate_default=True)
    when: Switch = setting(True, "Takes place", "Cite a value to have it in some conditions only.")
    instructions: Text = passage("Instructions", MARKDOWN, 4)
    after_days: Number = setting(
        0.0, "Opens after so many days", "0.5 is twelve hours.", ge=0, le=LONGEST_DAYS
    )
    since: Text = setting("", "Counted from the end of", "An earlier visit. Empty: the one before.")
    window_days: Number = setting(0.0, "Days for which it stays open", "0: no end.", ge=0, le=LONGEST_DAYS)
    required: Switch = setting(
        True, "Missing it ends the study", "A person completes the study with their last required visit."
    )
    repeat: Whole = setting(
        1,
        "Times that it takes place",
        "Its blocks can cite {number}, which counts them, and {previous}, which is one less.",
        ge=1,
        le=MOST_VISITS,
    )
    code: Text = setting(
        "",
        "Completion code",
        "Where a visit repeats, a code that Melil invented is never shown: each repeat gets its own from it.",
        max_length=1000,
    )
    redirect: Text = setting("", "Return address", max_length=1000)
    bonus: Number = setting(0.0, "Bonus for finishing it", ge=0, le=MOST_MONEY)
    pays_answers: Switch = setting(True, "Its answers count towards bonuses and prizes")
    debrief: Switch = setting(
        False, "Show the debrief after it", "Otherwise that waits until no visit is left."
    )
    blocks: tuple[Block, ...] = Field(default_factory=tuple, max_length=MOST_BLOCKS)

    def __post_init__(self) -> None:
        if self.redirect and not is_cite(self.redirect):
            check_web_address(self.redirect)
        check_distinct("blocks", (each.name.casefold() for each in self.blocks))
