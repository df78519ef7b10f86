"""Which of a table's columns means what, and which of its rows are of what sort."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cards.errors import InputError
from students.logs.foreign.tables import Record, Source, plain
from students.logs.log_csv import MISSING
from students.logs.rows import quoted

ROLES = {
    "learner": "Person",
    "prompt": "Prompt",
    "answer": "Right answer",
    "response": "Response",
    "correct": "Whether it was right",
    "rt": "Response time",
    "options": "Options",
    "session": "Session",
    "condition": "Condition",
    "block": "Block",
    "trial": "Sort of trial",
    "time": "When it was answered",
    "order": "Order of the rows",
}
SORTS = {
    "only": "Keep only the rows where",
    "examples": "Rows that showed the answer",
    "quiz": "Rows of the test",
}
UNITS = {"ms": "milliseconds", "s": "seconds"}
FLAG = "--column"
_NEEDED = ("prompt", "response")
_SORTED_BY_NAME = {
    "examples": re.compile(r"(re)?study|learn(ing)?|encod(e|ing)|example|exposure|present(ation)?"),
    "quiz": re.compile(r"((final|post|delayed)_?)?test|quiz|final"),
}
_AFFIX = re.compile(r"_(trials?|phase|loop|block)$")
_MOST_LISTED = 40  # columns in a message; chosen by judgement


class Choices(NamedTuple):
    """What a person said of a table. What they leave out is guessed, and an empty text means none.

    Attributes:
        columns: By role: headings joined by |, of which a row's first that is filled counts.
        rows: By sort: COLUMN=VALUE, with several values joined by |.
        rt_unit: One of `UNITS`.
    """

    columns: Mapping[str, str] = {}
    rows: Mapping[str, str] = {}
    rt_unit: str = ""


class Where(NamedTuple):
    """The rows whose `column` has one of these `values`, in any letter case."""

    column: str
    values: tuple[str, ...]

    def holds(self, record: Record) -> bool:
        return record.cells.get(self.column, "").casefold() in self.values

    def __str__(self) -> str:
        return f"{self.column}={'|'.join(self.values)}"


class ColumnMap:
    """Choices, checked against a table, with the rest guessed.

    Attributes:
        columns: By role. Empty where there is none.
        rows: By sort, for those that there are.
    """

    def __init__(self, source: Source, choices: Choices) -> None:
        self._source = source
        for role in choices.columns.keys() - ROLES.keys():
            raise InputError(f"There is no role {quoted(role)}. There are: {', '.join(ROLES)}.", FLAG)
        self.columns = {
            role: [self._named(each, FLAG) for each in said.split("|") if each.strip()]
            for role, said in choices.columns.items()
        }
        for role in ROLES:
            if role not in self.columns:
                taken = {column for own in self.columns.values() for column in own}
                self.columns[role] = source.tool.guess(role, source.columns, taken)
        self.rt_unit = choices.rt_unit or source.tool.rt_unit
        wheres = {
            sort: self._where(sort, choices.rows[sort]) if sort in choices.rows else self._by_name(sort)
            for sort in SORTS
        }
        self.rows = {sort: where for sort, where in wheres.items() if where}

    def check(self) -> None:
        for role in _NEEDED:
            if not self.columns[role]:
                raise InputError(f"No column was recognised as the {role}. {self._listed()} Name one.", FLAG)

    def cell(self, record: Record, role: str) -> str:
        """Empty where a program wrote its word for nothing."""
        found = (record.cells.get(column, "") for column in self.columns[role])
        return next((cell for cell in found if cell and cell not in MISSING), "")

    def is_of(self, sort: str, record: Record) -> bool:
        return sort in self.rows and self.rows[sort].holds(record)

    def described(self) -> list[str]:
        said = {role: " or ".join(self.columns[role]) for role in ROLES if self.columns[role]}
        if "rt" in said:
            said["rt"] += f", in {UNITS[self.rt_unit or 'ms']}"
        return [f"{role}: {each}" for role, each in (said | self.rows).items()]

    def _named(self, heading: str, flag: str) -> str:
        if plain(heading) not in self._source.columns:
            raise InputError(f"There is no column {quoted(heading.strip())}. {self._listed()}", flag)
        return plain(heading)

    def _listed(self) -> str:
        columns = self._source.columns
        return f"There are: {', '.join(columns[:_MOST_LISTED])}{' and more' * (len(columns) > _MOST_LISTED)}."

    def _where(self, sort: str, said: str) -> Where | None:
        if not said.strip():
            return None
        heading, equals, values = said.partition("=")
        if not equals:
            raise InputError(
                f"Give rows as a column and a value, such as task=test, not {quoted(said)}.", f"--{sort}"
            )
        where = Where(
            self._named(heading, f"--{sort}"), tuple(v.strip().casefold() for v in values.split("|"))
        )
        for value in set(where.values) - set(self._values(where.column)):
            raise InputError(f"No row has {quoted(value)} in {where.column}.", f"--{sort}")
        return where

    def _by_name(self, sort: str) -> Where | None:
        if pattern := _SORTED_BY_NAME.get(sort):
            for column in (*self.columns["trial"], *self.columns["block"], "phase"):
                if found := [v for v in self._values(column) if pattern.fullmatch(_AFFIX.sub("", plain(v)))]:
                    return Where(column, tuple(found))
        return None

    def _values(self, column: str) -> Sequence[str]:
        return sorted({record.cells.get(column, "").casefold() for record in self._source.records})
