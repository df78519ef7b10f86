"""The columns of the log CSV, and how each is read."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from operator import itemgetter
from sys import intern
from typing import IO, Any

from cards.blocks.scenes import OTHER
from cards.deck import OPPOSITE, PRODUCTION, RECOGNITION
from cards.errors import InputError
from cards.ids import ID_LENGTH
from cards.kinds import KINDS
from cards.kinds.unjudged import Unjudged
from cards.outcomes import FEEDBACKS
from cards.steps import PHASES
from cards.tables import RawRow, read_raw_table
from cards.text import split_cell, unshield
from students.logs import cells
from students.logs.details import ABOUT, Details
from students.logs.further import kept_names
from students.logs.rows import CORE_COLUMNS, LogRow, Scored, Setting, quoted

FORMAT_VERSION = 1
REQUIRED = tuple(column for column in CORE_COLUMNS if column != "session")


def _options(cell: str) -> tuple[str, ...]:
    return tuple(intern(option.strip()) for option in split_cell(cell))


_READERS: dict[str, Callable[[str], Any]] = {
    **{name: about.read for name, about in ABOUT.items() if name != "typed"},
    **dict.fromkeys(("learner", "session", "visit", "deck", "deck_version"), cells.label),
    **dict.fromkeys(("study", "condition"), cells.label),
    **dict.fromkeys(("card", "attempt", "cell", "log_format"), cells.position),
    **dict.fromkeys(("prompt", "answer", "response"), intern),
    **dict.fromkeys(("revealed", "preview", "simulated"), cells.boolean),
    **dict.fromkeys(Scored._fields[1:6], cells.probability),
    "phase": cells.one_of(PHASES),
    "kind": cells.one_of(list(KINDS)),
    "options": _options,
    "item": lambda cell: intern(cell[: ID_LENGTH + 1]),
    "feedback": cells.one_of(FEEDBACKS),
    "session_direction": cells.one_of((RECOGNITION, PRODUCTION)),
    "score_level": partial(cells.position, last=4),
    "score_note": partial(cells.label, longest=20),
    "score_model": partial(cells.label, longest=100),
}
# The last two follow from the others.
KNOWN = {*_READERS, "typed", "skill", "sequence"}
_SETTING = tuple("session_direction" if name == "direction" else name for name in Setting._fields)
_IF_EMPTY = {
    **dict.fromkeys(("session", "session_direction", "response", "item", "score_note", "score_model"), ""),
    "options": (),
    "log_format": FORMAT_VERSION,
    **Setting._field_defaults,
    **Details._field_defaults,
}
_NEVER_EMPTY = [column for column in REQUIRED if column not in _IF_EMPTY]
# For each column. Both bound the memory that a file of unique cells takes, and were chosen by judgement.
_CELLS_REMEMBERED, _LONG_CELL = 4096, 200
_core, _details, _setting = (itemgetter(*names) for names in (CORE_COLUMNS, Details._fields, _SETTING))
_shared_setting = lru_cache(maxsize=1024)(Setting._make)  # one copy, to save memory
# What R, JavaScript, Python and SQL write for an empty cell. A learner might type one.
MISSING = {"NA", "null", "undefined", "NaN", "nan", "None", "<NA>", "NaT", "NULL"}
_FREE_TEXT = {"learner", "session", "prompt", "answer", "response", "item", "study", "condition"}
# A design may name a point of its scale None, or a block null. R's NA is still an empty cell.
_NAMES = {"visit", "block", "trial", "rating"}


def read_rows(stream: IO[bytes], name: str, encoding: str) -> Iterator[LogRow]:
    return log_rows(read_raw_table(stream, name, REQUIRED, encoding))


def log_rows(rows: Iterable[RawRow]) -> Iterator[LogRow]:
    """From rows whose columns have the log's names."""
    columns: _Columns | None = None
    directions: dict[tuple[str, str], str] = {}
    for row in rows:
        if columns is None or columns.keys != row.keys:
            columns = _Columns(row.keys)
        values = columns.values(row)
        own = values["direction"]
        if not values["session_direction"]:  # then it is the first row's
            first = own if own in OPPOSITE else ""
            values["session_direction"] = directions.setdefault((values["learner"], values["session"]), first)
        if own == (values["session_direction"] or RECOGNITION):
            values["direction"] = ""
        yield LogRow._make(
            (
                *_core(values),
                values["item"],
                Details._make(_details(values)),
                _shared_setting(_setting(values)),
                _score(row, values),
                row.line,
                columns.further(row),
            )
        )


class _Readings(dict[str, Any]):
    """From a column's cells to their values. Most cells repeat, and then cost no step in Python."""

    def __init__(self, column: str) -> None:
        self.column, self._read = column, _READERS[column]
        empty = () if column in _FREE_TEXT else ("NA",) if column in _NAMES else MISSING
        self.update(dict.fromkeys(("", *empty), _IF_EMPTY.get(column)))

    def __missing__(self, cell: str) -> Any:
        if (bare := cell.strip()) != cell:
            return self[bare]
        try:
            value = self._read(unshield(cell))
        except ValueError as wanted:
            raise InputError(f"{self.column} must be {wanted}, not {quoted(cell)}.") from None
        if len(self) < _CELLS_REMEMBERED and len(cell) < _LONG_CELL:
            self[cell] = value
        return value


class _Columns:
    """Those of one file."""

    def __init__(self, keys: list[str]) -> None:
        self.keys, self._known = keys, [key for key in keys if key in _READERS]
        self._cells = itemgetter(*map(keys.index, self._known))
        self._readings = list(map(_Readings, self._known))
        self._typed = keys.index("typed" if "typed" in keys else "response")
        kept = kept_names(key for key in keys if key and key not in KNOWN)
        self._kept = [(name, keys.index(key), name == key) for name, key in kept.items()]

    def values(self, row: RawRow) -> dict[str, Any]:
        """A cell that is empty and has no default is None."""
        values = _IF_EMPTY.copy()
        read = map(dict.__getitem__, self._readings, self._cells(row.cells))  # quicker than a subscript
        try:
            values.update(zip(self._known, read, strict=True))
        except InputError as cause:
            raise row.error(str(cause)) from None
        _check(row, values)
        is_typed = values["response"] or self.keys[self._typed] == "typed"
        values["typed"] = unshield(row.cells[self._typed]) if is_typed else ""
        return values

    def further(self, row: RawRow) -> dict[str, str] | None:
        """A factor may have a level named None."""
        cells = row.cells
        return {
            name: unshield(cell)
            for name, place, is_ours in self._kept
            if (cell := cells[place].strip()) and (cell not in MISSING or (is_ours and cell != "NA"))
        } or None


def _check(row: RawRow, values: dict[str, Any]) -> None:
    """Also fills in what follows from the kind of card."""
    if isinstance(KINDS.get(values["kind"]), Unjudged):
        values["direction"] = OTHER
    if values["direction"] == OTHER:
        values |= {side: values[side] or "" for side in ("prompt", "answer")}
    for column in _NEVER_EMPTY:
        if values[column] is None:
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


def _score(row: RawRow, values: dict[str, Any]) -> Scored | None:
    if values.get("score_level") is None:
        return None
    if missing := [column for column in Scored._fields if values.get(column) is None]:
        raise row.error(f"there is a score_level, but {missing[0]} is empty.")
    return Scored._make(map(values.get, Scored._fields))
