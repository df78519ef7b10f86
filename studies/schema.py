"""A study's design as plain, checked data. The design file and the design pages both come down to this."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import tomli_w
from pydantic import Field

from cards.blocks.dealing import Factor
from cards.blocks.filters import ByColumn
from cards.blocks.trials import Trial
from cards.cipher import parse_key
from cards.errors import InputError
from cards.protocol import Protocol
from cards.questions import Question
from cards.settings import (
    MARKDOWN,
    NAME,
    Lines,
    Number,
    OneOf,
    Switch,
    Text,
    Whole,
    check_distinct,
    fields_of,
    passage,
    read,
    setting,
    settings,
    under,
    written,
)
from cards.text import UNSTORABLE
from studies.analysis_schema import Analysis
from studies.platforms import LINK, PLATFORMS, Platform, check_web_address
from studies.upgrading import from_format_1, with_delayed_test, with_visits
from studies.visit_schema import MOST_MONEY, MOST_VISITS, Visit

FORMAT = 2
# Each is far above what a study needs.
MOST_PLACES = 1_000_000
MOST_FACTORS, MOST_TRIALS = 6, 100
LONGEST_POLICY_SETTINGS = 10_000
MOST_TABLES = 100  # in one policy's settings, so that no nesting of them exhausts the stack
TIE_RULES = {
    "share": "Those tied share the remaining prizes equally",
    "all": "Everyone tied gets a full prize",
    "earliest": "Whoever finished first wins",
}


@settings
class ConditionDesign:
    """One arm of a study. `protocol` holds only what differs from the paper's."""

    name: Text = setting("", "Name", "Participants never see it.", max_length=100)
    deck: Text = setting("verbs", "Deck", max_length=1000)
    cipher: Whole = setting(
        0,
        "Cipher",
        "0 shows the deck as it is. Any other number respells its prompts as an invented language.",
        ge=0,
        le=1_000_000,
    )
    cipher_key: Text = setting(
        "",
        "Or a cipher of your own",
        "Pairs of letters, such as a=i, c=k. Other letters stay.",
        max_length=1000,
    )
    quota: Whole = setting(0, "Completed participants wanted", "0: no limit.", ge=0, le=MOST_PLACES)
    instructions: Text = passage(
        "Further instructions", "Shown after the study's own, in this condition only.", 3
    )
    values: ByColumn = Field(
        default_factory=dict, title="Values", description="For settings to cite, as {name}."
    )
    protocol: dict[str, Any] = Field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.name or not self.name.isprintable():
            raise InputError("A condition needs a name, on one line.")
        if any(isinstance(each, tuple) for each in self.values.values()):
            raise InputError("Each of a condition's values is one text, number or truth value.")
        if self.cipher_key:
            parse_key(self.cipher_key)
            if self.cipher:
                raise InputError("Give a cipher by its number or by its letters, not both.")
        with under("protocol"):
            protocol = Protocol.parse(self.protocol)
        _check_storable({protocol.policy: protocol.policy_settings})


@settings
class Endings:
    """A code or an address for each way in which a visit can end."""

    completed: Text = setting("", "Completed", max_length=1000)
    no_consent: Text = setting("", "Did not consent", max_length=1000)
    screened_out: Text = setting("", "Screened out", max_length=1000)
    failed_attention: Text = setting("", "Failed attention checks", max_length=1000)
    full: Text = setting("", "Study full", max_length=1000)

    def get(self, ending: str) -> str:
        return str(vars(self).get(ending, ""))


ENDINGS = tuple(fields_of(Endings))


@settings
class Recruiter:
    """Where participants come from, and what they take back."""

    platform: Annotated[str, OneOf({name: each.title for name, each in PLATFORMS.items()})] = Field(
        default="link", title="Platform"
    )
    id_parameter: Text = setting(
        "", "Parameter that carries the participant's id", "Empty: the platform's usual one."
    )
    require_id: Switch = setting(False, "Turn away plain-link visitors who bring no id")
    submit_hosts: Lines = setting(
        (),
        "Sites that may receive the work",
        "For MTurk's protocol. One a line, such as https://www.mturk.com.",
    )
    codes: Endings = Field(default_factory=Endings)
    redirects: Endings = Field(default_factory=Endings)

    def __post_init__(self) -> None:
        if self.id_parameter and not NAME.fullmatch(self.id_parameter):
            raise InputError("The id's parameter is a letter, then up to 39 letters, digits or _.")
        for address in (*self.submit_hosts, *filter(None, vars(self.redirects).values())):
            check_web_address(address)
        completed = self.codes.completed
        if completed and completed in (self.codes.get(each) for each in ENDINGS if each != "completed"):
            raise InputError("The completion code must differ from the other codes.")

    @property
    def preset(self) -> Platform:
        return PLATFORMS[self.platform]

    @property
    def knows_everyone(self) -> bool:
        return self.preset is not LINK or self.require_id


@settings
class Bonus:
    """What is paid on top of the platform's reward, in its currency."""

    per_quiz_answer: Number = setting(0.0, "For each correct quiz answer", ge=0, le=MOST_MONEY)
    per_training_answer: Number = setting(
        0.0, "For each training card answered correctly at the first attempt", ge=0, le=MOST_MONEY
    )
    top_places: Whole = setting(0, "Prizes for the top quiz scores", "How many.", ge=0, le=1000)
    top_amount: Number = setting(0.0, "Each prize", ge=0, le=MOST_MONEY)
    ties: Annotated[str, OneOf(TIE_RULES)] = Field(
        default="share", title="When scores tie for the last prizes"
    )

    def __post_init__(self) -> None:
        if bool(self.top_places) != bool(self.top_amount):
            raise InputError("Top prizes need both a number of prizes and an amount.")

    @property
    def is_offered(self) -> bool:
        return any((self.per_quiz_answer, self.per_training_answer, self.top_places))

    @property
    def tie_rule(self) -> str:
        return TIE_RULES[self.ties]


@settings
class Design:
    """A whole study, as its file has it."""

    title: Text = setting("", "Title that participants see")
    after: Text = setting(
        "", "After", "The paper that it follows. Participants never see it.", max_length=500
    )
    departures: Lines = setting((), "Departures from that paper", "One a line.")
    consent: Text = passage("Consent form", MARKDOWN, 12)
    instructions: Text = passage("Instructions", MARKDOWN, 12)
    debrief: Text = passage("Debrief", "Shown at the end, once no visit is left.", 6)
    abandon_minutes: Number = setting(
        30.0,
        "Idle minutes after which a place is freed",
        "Whoever comes back may still finish.",
        ge=0.1,
        le=100_000,
    )
    attention_failures_allowed: Whole = setting(
        1, "Attention checks that may be failed", "One more ends the study for that person.", ge=0, le=100
    )
    exclude_studies: Lines = setting((), "Turn away those who took these studies")
    recruiter: Recruiter = Field(default_factory=Recruiter)
    bonus: Bonus = Field(default_factory=Bonus)
    conditions: tuple[ConditionDesign, ...] = Field(default_factory=tuple, max_length=64)
    within: tuple[Factor, ...] = Field(default_factory=tuple, max_length=MOST_FACTORS)
    trials: dict[str, Trial] = Field(default_factory=dict, max_length=MOST_TRIALS)
    visits: tuple[Visit, ...] = Field(default_factory=tuple, max_length=MOST_VISITS)
    screening: tuple[Question, ...] = Field(default_factory=tuple, max_length=100)
    closing: tuple[Question, ...] = Field(default_factory=tuple, max_length=100)
    analysis: Analysis = Field(default_factory=Analysis)

    def __post_init__(self) -> None:
        if not (self.title and self.consent):
            raise InputError("A study needs a title and a consent form.")
        if not self.conditions:
            raise InputError("A study needs at least one condition.")
        check_distinct("conditions", (each.name.casefold() for each in self.conditions))
        if not self.visits:
            raise InputError("A study needs at least one visit.")
        check_distinct("visits", (each.name.casefold() for each in self.visits))
        dealt = [column for factor in self.within for column in (factor.name, *factor.sets)]
        check_distinct(
            "columns or values", [*dealt, *{name for each in self.conditions for name in each.values}]
        )
        if not all(map(NAME.fullmatch, self.trials)):
            raise InputError("A trial's name is a letter, then up to 39 letters, digits or _.")
        check_distinct("questions", (each.name.casefold() for each in self.questions))
        for question in self.closing:
            if question.accept and not question.attention:
                raise InputError(
                    f"Of closing questions only an attention check can be failed: see {question.name}."
                )

    @classmethod
    def parse(cls, document: Mapping[str, Any]) -> "Design":
        if document.get("format") not in (1, FORMAT):
            raise InputError(f"This version of Melil reads designs whose first setting is: format = {FORMAT}")
        given = {name: value for name, value in document.items() if name != "format"}
        given = from_format_1(given) if document["format"] == 1 else given
        return read(cls, with_delayed_test(with_visits(given)))

    def to_document(self) -> dict[str, Any]:
        return {"format": FORMAT, **written(self)}

    @property
    def later_visits(self) -> tuple[Visit, ...]:
        """Those that can come after a person's first, and so have a delay and a code of their own."""
        return self.visits[self.visits[0].repeat == 1 :]

    @property
    def offers_bonus(self) -> bool:
        return self.bonus.is_offered or any(each.bonus for each in self.visits)

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.screening + self.closing

    def questions_at(self, stage: str) -> tuple[Question, ...]:
        return {"screening": self.screening, "closing": self.closing}.get(stage, ())


def _check_storable(policy: Mapping[str, Any]) -> None:
    """A design file and the database must both be able to hold a policy's settings."""
    try:
        stored = json.dumps(policy, allow_nan=False, ensure_ascii=False)
        # The length comes first, since TOML repeats a table's name for every table inside it.
        fits = len(stored) <= LONGEST_POLICY_SETTINGS and stored.count("[") + stored.count("{") <= MOST_TABLES
        if fits:
            tomli_w.dumps(policy)
    except (TypeError, ValueError, RecursionError):
        raise InputError("Policy settings hold only text, finite numbers, lists and tables.") from None
    if not fits or r"\u0000" in stored or UNSTORABLE.search(stored):
        raise InputError(
            f"A policy and its settings are up to {LONGEST_POLICY_SETTINGS:,} plain characters, "
            f"in up to {MOST_TABLES} lists and tables."
        )
