"""The columns of the log CSV, and how each is read."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from sys import intern
from typing import IO, Any

from cards.deck import PRODUCTION, RECOGNITION
from cards.errors import InputError
from cards.ids import ID_LENGTH
from cards.kinds import KINDS
from cards.outcomes import FEEDBACKS
from cards.steps import PHASES
from cards.tables import Row, read_table
from cards.text import split_cell, unshield
from students.logs import cells
from students.logs.rows import CORE_COLUMNS, Details, LogRow, Scored, Setting, quoted

FORMAT_VERSION = 1
REQUIRED = tuple(column for column in CORE_COLUMNS if column != "session")


def _options(cell: str) -> tuple[str, ...]:
    return tuple(intern(option.strip()) for option in split_cell(cell))


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("learner", "session", "deck", "deck_version", "study", "condition"), cells.label),
    **dict.fromkeys(("card", "attempt", "log_format"), cells.position),
    **dict.fromkeys(("prompt", "answer", "response"), intern),
    **dict.fromkeys(("revealed", "correct", "pasted", "tabbed_away", "preview", "simulated"), cells.boolean),
    **dict.fromkeys(("served_at", "answered_at", "client_at"), cells.moment),
    **dict.fromkeys(("probability", *Scored._fields[1:6]), cells.probability),
    **dict.fromkeys(("policy", "score_model"), partial(cells.label, longest=100)),
    "phase": cells.one_of(PHASES),
    "kind": cells.one_of(list(KINDS)),
    "options": _options,
    "feedback": cells.one_of(FEEDBACKS),
    "direction": cells.one_of((RECOGNITION, PRODUCTION)),
    "context": cells.one_of(("high", "low")),
    "reason": cells.json_value,
    "client_ms": cells.milliseconds,
    "score_level": partial(cells.position, last=4),
    "score_note": partial(cells.label, longest=20),
}
_IF_EMPTY = {
    "session": "",
    "options": (),
    "response": "",
    "score_note": "",
    "score_model": "",
    "log_format": FORMAT_VERSION,
    **Setting._field_defaults,
    **Details._field_defaults,
}
_NEVER_EMPTY = [column for column in REQUIRED if column not in _IF_EMPTY]
_LONG_CELL = 1000  # characters; the cache must not keep a file of such cells; chosen by judgement
# What R, JavaScript, Python and SQL write for an empty cell. A learner might type one.
_MISSING = {"NA", "null", "undefined", "NaN", "nan", "None", "<NA>", "NaT", "NULL"}
_FREE_TEXT = {"learner", "session", "prompt", "answer", "response", "study", "condition"}


def read_rows(stream: IO[bytes], name: str, encoding: str) -> Iterator[LogRow]:
    for row in read_table(stream, name, REQUIRED, encoding=encoding):
        values = _values(row)
        yield LogRow._make(
            (
                *map(values.get, CORE_COLUMNS),
                intern(row.cells.get("item", "")[: ID_LENGTH + 1]),
                Details._make(map(values.get, Details._fields)),
                Setting._make(map(values.get, Setting._fields)),
                _score(row, values),
                row.line,
            )
        )


def _read(column: str, cell: str) -> Any:
    return _READERS[column](unshield(cell))


_read_again = lru_cache(maxsize=8192)(_read)  # most cells repeat


def _values(row: Row) -> dict[str, Any]:
    values = _IF_EMPTY.copy()
    for column, cell in row.cells.items():
        if cell and column in _READERS and (cell not in _MISSING or column in _FREE_TEXT):
            try:
                values[column] = (_read_again if len(cell) < _LONG_CELL else _read)(column, cell)
            except ValueError as wanted:
                raise row.error(f"{column} must be {wanted}, not {quoted(cell)}.") from None
    for column in _NEVER_EMPTY:
        if column not in values:
            raise row.error(f"{column} is empty.")
    if values["log_format"] > FORMAT_VERSION:
        raise row.error(f"this is log format {values['log_format']}, from a newer Melil. Upgrade to read it.")
    kind = KINDS[values["kind"]]
    if values["options"] and not kind.has_options:
        raise row.error(f"{kind} cards have no options.")
    try:
        values["response"] = kind.read_logged(
            values["response"], values["answer"], values["feedback"]
        ).response
    except InputError as cause:
        raise row.error(str(cause)) from None
    values["typed"] = unshield(row.exact.get("typed", row.exact["response"] if values["response"] else ""))
    return values


def _score(row: Row, values: dict[str, Any]) -> Scored | None:
    if "score_level" not in values:
        return None
    if missing := [column for column in Scored._fields if column not in values]:
        raise row.error(f"there is a score_level, but {missing[0]} is empty.")
    return Scored._make(map(values.get, Scored._fields))
