"""A study's design as plain, checked data. The design file and the design pages both come down to this."""
# ruff: noqa: RUF009 (`table` and its kin return dataclass fields)

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any
from urllib.parse import urlsplit

import tomli_w

from cards.cipher import parse_key
from cards.errors import InputError
from cards.protocol import Protocol
from cards.text import UNSTORABLE
from studies.design.settings import read, setting, table, tables, text, written
from studies.platforms import LINK, PLATFORMS, Platform

FORMAT = 1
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


@dataclass(frozen=True)
class Question:
    text: str = setting("", "Question", longest=2000)
    name: str = setting("", "Name in exports", "Letters, digits and _, such as first_language.")
    kind: str = setting(
        "choice", "Kind", choices={"choice": "One of a list", "number": "A number", "text": "Text"}
    )
    options: tuple[str, ...] = setting((), "Options", "One a line, for a list.")
    required: bool = setting(True, "Needs an answer")
    accept: tuple[str, ...] = setting(
        (), "Answers that pass", "One a line; for a number, a range such as 18..65 or 18.. Empty: any."
    )
    attention: bool = setting(False, "This is an attention check")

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


@dataclass(frozen=True)
class ConditionDesign:
    name: str = setting("", "Name", "Participants never see it.", longest=100)
    deck: str = setting("verbs", "Deck", longest=1000)
    cipher: int = setting(
        0,
        "Cipher",
        "0 shows the deck as it is. Any other number respells its prompts as an invented language.",
        range=(0, 1_000_000),
    )
    cipher_key: str = setting(
        "", "Or a cipher of your own", "Pairs of letters, such as a=i, c=k. Other letters stay.", longest=1000
    )
    quota: int = setting(0, "Completed participants wanted", "0: no limit.", range=(0, MOST_PLACES))
    instructions: str = text(
        "Further instructions", "Shown after the study's own, in this condition only.", 3
    )
    protocol: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.name or not self.name.isprintable():
            raise InputError("A condition needs a name, on one line.")
        if self.cipher_key:
            parse_key(self.cipher_key)
            if self.cipher:
                raise InputError("Give a cipher by its number or by its letters, not both.")
        protocol = Protocol.parse(self.protocol)
        _check_storable({protocol.policy: protocol.policy_settings})


@dataclass(frozen=True)
class Endings:
    """A code or an address for each way in which a visit can end."""

    completed: str = setting("", "Completed", longest=1000)
    no_consent: str = setting("", "Did not consent", longest=1000)
    screened_out: str = setting("", "Screened out", longest=1000)
    failed_attention: str = setting("", "Failed attention checks", longest=1000)
    full: str = setting("", "Study full", longest=1000)
    delayed: str = setting("", "Completed the delayed test", longest=1000)

    def get(self, ending: str) -> str:
        return str(vars(self).get(ending, ""))


ENDINGS = tuple(each.name for each in fields(Endings))


@dataclass(frozen=True)
class Recruiter:
    platform: str = setting(
        "link", "Platform", choices={name: each.title for name, each in PLATFORMS.items()}
    )
    id_parameter: str = setting(
        "", "Parameter that carries the participant's id", "Empty: the platform's usual one."
    )
    require_id: bool = setting(False, "Turn away plain-link visitors who bring no id")
    submit_hosts: tuple[str, ...] = setting(
        (),
        "Sites that may receive the work",
        "For MTurk's protocol. One a line, such as https://www.mturk.com.",
    )
    codes: Endings = table(Endings)
    redirects: Endings = table(Endings)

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


@dataclass(frozen=True)
class Bonus:
    per_quiz_answer: float = setting(0.0, "For each correct quiz answer", range=(0, MOST_MONEY))
    per_training_answer: float = setting(
        0.0, "For each training card answered correctly at the first attempt", range=(0, MOST_MONEY)
    )
    top_places: int = setting(0, "Prizes for the top quiz scores", "How many.", range=(0, 1000))
    top_amount: float = setting(0.0, "Each prize", range=(0, MOST_MONEY))
    ties: str = setting("share", "When scores tie for the last prizes", choices=TIE_RULES)
    delayed_test: float = setting(0.0, "For finishing the delayed test", range=(0, MOST_MONEY))

    def __post_init__(self) -> None:
        if bool(self.top_places) != bool(self.top_amount):
            raise InputError("Top prizes need both a number of prizes and an amount.")

    @property
    def is_offered(self) -> bool:
        return any((self.per_quiz_answer, self.per_training_answer, self.top_places, self.delayed_test))

    @property
    def tie_rule(self) -> str:
        return TIE_RULES[self.ties]


@dataclass(frozen=True)
class DelayedTest:
    after_days: float = setting(0.0, "Days after completion", "0: no delayed test.", range=(0, 3650))
    window_days: float = setting(7.0, "Days for which it stays open", "0: no end.", range=(0, 3650))
    instructions: str = text("Instructions", _MARKDOWN, 4)


@dataclass(frozen=True)
class Design:
    title: str = setting("", "Title that participants see")
    consent: str = text("Consent form", _MARKDOWN, 12)
    instructions: str = text("Instructions", _MARKDOWN, 12)
    debrief: str = text("Debrief", "Shown at the end, with the completion code.", 6)
    abandon_minutes: float = setting(
        30.0,
        "Idle minutes after which a place is freed",
        "Whoever comes back may still finish.",
        range=(0.1, 100_000),
    )
    attention_failures_allowed: int = setting(
        1, "Attention checks that may be failed", "One more ends the study for that person.", range=(0, 100)
    )
    exclude_studies: tuple[str, ...] = setting((), "Turn away those who took these studies")
    recruiter: Recruiter = table(Recruiter)
    bonus: Bonus = table(Bonus)
    delayed_test: DelayedTest = table(DelayedTest)
    conditions: tuple[ConditionDesign, ...] = tables(ConditionDesign, most=64)
    screening: tuple[Question, ...] = tables(Question, most=100)
    closing: tuple[Question, ...] = tables(Question, most=100)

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
