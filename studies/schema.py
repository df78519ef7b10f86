"""A study's design as plain, checked data. The design file and the design pages both come down to this."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

import tomli_w
from pydantic import BeforeValidator, Field

from cards.cipher import parse_key
from cards.errors import InputError
from cards.protocol import Protocol
from cards.settings import Number, OneOf, Switch, Text, Whole, fields_of, read, settings, under, written
from cards.text import UNSTORABLE
from studies.platforms import LINK, PLATFORMS, Platform

FORMAT = 1
# Each is far above what a study needs.
LONGEST_LINE = 200
LONGEST_TEXT = 50_000
MOST_LINES = 300
MOST_PLACES = 1_000_000
MOST_MONEY = 10_000
LONGEST_POLICY_SETTINGS = 10_000
MOST_TABLES = 100  # in one policy's settings, so that no nesting of them exhausts the stack
TIE_RULES = {
    "share": "Those tied share the remaining prizes equally",
    "all": "Everyone tied gets a full prize",
    "earliest": "Whoever finished first wins",
}
_MARKDOWN = "Markdown: **bold**, lists, headings and [links](https://example.org)."
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")

# A list may hold 18 for "18".
_Line = Annotated[
    Text, Field(max_length=LONGEST_LINE), BeforeValidator(lambda n: str(n) if type(n) is int else n)
]
Lines = Annotated[tuple[_Line, ...], Field(max_length=MOST_LINES)]


def _setting(default: Any, label: str, help: str = "", **limits: Any) -> Any:
    longest = {"max_length": LONGEST_LINE} if isinstance(default, str) else {}
    return Field(default=default, title=label, description=help, **longest | limits)


def _passage(label: str, help: str, lines: int) -> Any:
    return _setting("", label, help, max_length=LONGEST_TEXT, json_schema_extra={"lines": lines})


@settings
class Question:
    """One that is asked before or after the cards."""

    text: Text = _setting("", "Question", max_length=2000)
    name: Text = _setting("", "Name in exports", "Letters, digits and _, such as first_language.")
    kind: Annotated[str, OneOf({"choice": "One of a list", "number": "A number", "text": "Text"})] = Field(
        default="choice", title="Kind"
    )
    options: Lines = _setting((), "Options", "One a line, for a list.")
    required: Switch = _setting(True, "Needs an answer")
    accept: Lines = _setting(
        (), "Answers that pass", "One a line; for a number, a range such as 18..65 or 18.. Empty: any."
    )
    attention: Switch = _setting(False, "This is an attention check")

    def __post_init__(self) -> None:
        if not self.text:
            raise InputError("A question needs its text.")
        if not _NAME.fullmatch(self.name):
            raise InputError("A question's name is a letter, then up to 39 letters, digits or _.")
        if self.kind == "choice":
            self._check_options()
        elif self.options:
            raise InputError("Only a question that offers a list has options.")
        if self.kind == "number":
            for each in self.accept:
                _span(each)
        if self.attention and not self.accept:
            raise InputError("An attention check needs the answers that pass it.")
        if self.accept and not self.required:
            raise InputError("A question that can be failed must need an answer.")

    def _check_options(self) -> None:
        if len(self.options) < 2 or "" in self.options:
            raise InputError("A list needs two or more options, none of them empty.")
        _check_distinct("options", self.options)
        for each in set(self.accept) - set(self.options):
            raise InputError(f"{each!r} is listed as passing, but is not one of the options.")

    @property
    def can_be_failed(self) -> bool:
        return bool(self.accept) and not (self.options and set(self.options) <= set(self.accept))

    def passes(self, answer: str | float) -> bool:
        if not self.accept:
            return True
        if self.kind == "number":
            return any(low <= float(answer) <= high for low, high in map(_span, self.accept))
        same = str if self.kind == "choice" else str.casefold
        return same(str(answer)) in map(same, self.accept)


@settings
class ConditionDesign:
    """One arm of a study. `protocol` holds only what differs from the paper's."""

    name: Text = _setting("", "Name", "Participants never see it.", max_length=100)
    deck: Text = _setting("verbs", "Deck", max_length=1000)
    cipher: Whole = _setting(
        0,
        "Cipher",
        "0 shows the deck as it is. Any other number respells its prompts as an invented language.",
        ge=0,
        le=1_000_000,
    )
    cipher_key: Text = _setting(
        "",
        "Or a cipher of your own",
        "Pairs of letters, such as a=i, c=k. Other letters stay.",
        max_length=1000,
    )
    quota: Whole = _setting(0, "Completed participants wanted", "0: no limit.", ge=0, le=MOST_PLACES)
    instructions: Text = _passage(
        "Further instructions", "Shown after the study's own, in this condition only.", 3
    )
    protocol: dict[str, Any] = Field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.name or not self.name.isprintable():
            raise InputError("A condition needs a name, on one line.")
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

    completed: Text = _setting("", "Completed", max_length=1000)
    no_consent: Text = _setting("", "Did not consent", max_length=1000)
    screened_out: Text = _setting("", "Screened out", max_length=1000)
    failed_attention: Text = _setting("", "Failed attention checks", max_length=1000)
    full: Text = _setting("", "Study full", max_length=1000)
    delayed: Text = _setting("", "Completed the delayed test", max_length=1000)

    def get(self, ending: str) -> str:
        return str(vars(self).get(ending, ""))


ENDINGS = tuple(fields_of(Endings))


@settings
class Recruiter:
    """Where participants come from, and what they take back."""

    platform: Annotated[str, OneOf({name: each.title for name, each in PLATFORMS.items()})] = Field(
        default="link", title="Platform"
    )
    id_parameter: Text = _setting(
        "", "Parameter that carries the participant's id", "Empty: the platform's usual one."
    )
    require_id: Switch = _setting(False, "Turn away plain-link visitors who bring no id")
    submit_hosts: Lines = _setting(
        (),
        "Sites that may receive the work",
        "For MTurk's protocol. One a line, such as https://www.mturk.com.",
    )
    codes: Endings = Field(default_factory=Endings)
    redirects: Endings = Field(default_factory=Endings)

    def __post_init__(self) -> None:
        if self.id_parameter and not _NAME.fullmatch(self.id_parameter):
            raise InputError("The id's parameter is a letter, then up to 39 letters, digits or _.")
        for address in (*self.submit_hosts, *filter(None, vars(self.redirects).values())):
            if not is_web_address(address):
                raise InputError(f"{address[:80]!r} is not a whole address, such as https://example.org.")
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

    per_quiz_answer: Number = _setting(0.0, "For each correct quiz answer", ge=0, le=MOST_MONEY)
    per_training_answer: Number = _setting(
        0.0, "For each training card answered correctly at the first attempt", ge=0, le=MOST_MONEY
    )
    top_places: Whole = _setting(0, "Prizes for the top quiz scores", "How many.", ge=0, le=1000)
    top_amount: Number = _setting(0.0, "Each prize", ge=0, le=MOST_MONEY)
    ties: Annotated[str, OneOf(TIE_RULES)] = Field(
        default="share", title="When scores tie for the last prizes"
    )
    delayed_test: Number = _setting(0.0, "For finishing the delayed test", ge=0, le=MOST_MONEY)

    def __post_init__(self) -> None:
        if bool(self.top_places) != bool(self.top_amount):
            raise InputError("Top prizes need both a number of prizes and an amount.")

    @property
    def is_offered(self) -> bool:
        return any((self.per_quiz_answer, self.per_training_answer, self.top_places, self.delayed_test))

    @property
    def tie_rule(self) -> str:
        return TIE_RULES[self.ties]


@settings
class DelayedTest:
    """The quiz again, days later."""

    after_days: Number = _setting(0.0, "Days after completion", "0: no delayed test.", ge=0, le=3650)
    window_days: Number = _setting(7.0, "Days for which it stays open", "0: no end.", ge=0, le=3650)
    instructions: Text = _passage("Instructions", _MARKDOWN, 4)


@settings
class Design:
    """A whole study, as its file has it."""

    title: Text = _setting("", "Title that participants see")
    consent: Text = _passage("Consent form", _MARKDOWN, 12)
    instructions: Text = _passage("Instructions", _MARKDOWN, 12)
    debrief: Text = _passage("Debrief", "Shown at the end, with the completion code.", 6)
    abandon_minutes: Number = _setting(
        30.0,
        "Idle minutes after which a place is freed",
        "Whoever comes back may still finish.",
        ge=0.1,
        le=100_000,
    )
    attention_failures_allowed: Whole = _setting(
        1, "Attention checks that may be failed", "One more ends the study for that person.", ge=0, le=100
    )
    exclude_studies: Lines = _setting((), "Turn away those who took these studies")
    recruiter: Recruiter = Field(default_factory=Recruiter)
    bonus: Bonus = Field(default_factory=Bonus)
    delayed_test: DelayedTest = Field(default_factory=DelayedTest)
    conditions: tuple[ConditionDesign, ...] = Field(default_factory=tuple, max_length=64)
    screening: tuple[Question, ...] = Field(default_factory=tuple, max_length=100)
    closing: tuple[Question, ...] = Field(default_factory=tuple, max_length=100)

    def __post_init__(self) -> None:
        if not (self.title and self.consent):
            raise InputError("A study needs a title and a consent form.")
        if not self.conditions:
            raise InputError("A study needs at least one condition.")
        _check_distinct("conditions", (each.name.casefold() for each in self.conditions))
        _check_distinct("questions", (each.name.casefold() for each in self.questions))
        for question in self.closing:
            if question.accept and not question.attention:
                raise InputError(
                    f"Of closing questions only an attention check can be failed: see {question.name}."
                )

    @classmethod
    def parse(cls, document: Mapping[str, Any]) -> "Design":
        if document.get("format") != FORMAT:
            raise InputError(f"This version of Melil reads designs whose first setting is: format = {FORMAT}")
        return read(cls, {name: value for name, value in document.items() if name != "format"})

    def to_document(self) -> dict[str, Any]:
        return {"format": FORMAT, **written(self)}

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


def _check_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"Two {what} are both called {name!r}.")


def _span(written: str) -> tuple[float, float]:
    low, dots, high = (part.strip() for part in written.partition(".."))
    try:
        span = float(low or "-inf"), float((high if dots else low) or "inf")
        if (low or high) and span[0] <= span[1]:
            return span
    except ValueError:
        pass
    raise InputError(f"{written!r} is not a number or a range, such as 18..65 or 18..")


def is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        has_host = bool(parts.hostname) and parts.port != 0  # reading the port checks it
    except ValueError:
        return False
    return (
        parts.scheme in ("http", "https")
        and has_host
        and address.isprintable()
        and not {" ", "\\"} & set(address)
    )
