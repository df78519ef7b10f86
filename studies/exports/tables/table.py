"""A table that is described once and written as CSV or JSON Lines, a batch of rows at a time."""

import json
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from django.db.models import Func, QuerySet, TextField

from cards.errors import InputError
from cards.text import shield, split_cell
from students.logs.details import Kind

IDS_PER_BATCH = 500
CELLS_REMEMBERED = 1024  # for each column

Row = Sequence[Any]
Spelling = Callable[[Any], str]
_READINGS: dict[Kind, Callable[[Any], Any]] = {
    "boolean": lambda value: value if value is None else bool(value),  # SQLite may give 0 or 1
    "list": split_cell,
    "json": lambda text: json.loads(text or "null"),
}


class Column(NamedTuple):
    name: str
    kind: Kind
    description: str


class Table(NamedTuple):
    columns: Sequence[Column]
    rows: int  # known before the first is read
    batches: Iterable[Sequence[Row]]


def table_of(
    columns: Sequence[Column], records: QuerySet[Any], rows_for: Callable[[Sequence[int]], Sequence[Row]]
) -> Table:
    """A row for each of the records that exist now. `rows_for` is given a batch of their ids, in order."""
    ids = array("q", records.order_by("pk").values_list("pk", flat=True).iterator())
    starts = range(0, len(ids), IDS_PER_BATCH)
    return Table(columns, len(ids), (rows_for(list(ids[at : at + IDS_PER_BATCH])) for at in starts))


class TimeText(Func):
    """A time as the exports spell it. Parsing it and spelling it again in Python took half of an export.

    It always has microseconds, since pandas takes a column's format from its first value.
    """

    template = """to_char(%(expressions)s AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')"""
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        template = "substr(replace(%(expressions)s, ' ', 'T') || '.000000', 1, 26) || 'Z'"
        return self.as_sql(compiler, connection, template=template)


def as_csv(table: Table) -> Iterator[bytes]:
    def text(value: str) -> str:
        cell = shield(value)
        quoted = "," in cell or '"' in cell or "\n" in cell or "\r" in cell
        return '"' + cell.replace('"', '""') + '"' if quoted else cell

    return _delimited(table, ",", text)


def as_tab_delimited(table: Table) -> Iterator[bytes]:
    """With no quoting, so no text may hold a tab or a line break."""
    return _delimited(table, "\t", str)


def _delimited(table: Table, separator: str, text: Spelling) -> Iterator[bytes]:
    def spelling(column: Column) -> Spelling:
        how = text if column.kind in ("text", "list", "json") else _flag if column.kind == "boolean" else str
        return lambda value: "" if value is None else how(value)

    yield (separator.join(column.name for column in table.columns) + "\r\n").encode()
    for lines in _lines(table, spelling, separator):
        yield ("\r\n".join(lines) + "\r\n").encode()


def as_json_lines(table: Table) -> Iterator[bytes]:
    def spelling(column: Column) -> Spelling:
        key, read = json.dumps(column.name), _READINGS.get(column.kind)
        if column.kind == "time":  # these never repeat, and need no escaping
            return lambda value: f'{key}: "{value}"' if value else f"{key}: null"
        # Escaped to ASCII, because some readers end a line at U+2028 and its like.
        return lambda value: f"{key}: {json.dumps(read(value) if read else value)}"

    for lines in _lines(table, spelling, ", "):
        yield ("{" + "}\n{".join(lines) + "}\n").encode()


def as_records(columns: Sequence[Column], rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
    """Rows as JSON objects. Text is not shielded here."""
    for row in rows:
        yield {
            name: _READINGS[kind](value) if kind in _READINGS else value
            for (name, kind, _), value in zip(columns, row, strict=True)
        }


def _lines(table: Table, spelling: Callable[[Column], Spelling], separator: str) -> Iterator[Iterator[str]]:
    """Most cells repeat. Each is spelled once, by column, so that the loop over cells runs in C.

    Neighbouring columns that are the same throughout a batch, as a session's are, are joined only once.
    """
    spellings = [
        spelling(column) if column.kind == "time" else lru_cache(CELLS_REMEMBERED)(spelling(column))
        for column in table.columns
    ]
    for batch in _counted(table):
        size, parts, same = len(batch), list[Iterable[str]](), list[str]()
        for spell, cells in zip(spellings, zip(*batch, strict=True), strict=True):
            if cells[-1] == cells[0] and cells.count(cells[0]) == size:
                same.append(spell(cells[0]))
                continue
            if same:
                parts.append(repeat(separator.join(same), size))
                same.clear()
            parts.append(map(spell, cells))
        if same:
            parts.append(repeat(separator.join(same), size))
        yield map(separator.join, zip(*parts, strict=True))


def _flag(value: bool) -> str:
    return "true" if value else "false"


def _counted(table: Table) -> Iterator[Sequence[Row]]:
    written = 0
    for batch in table.batches:
        written += len(batch)
        if batch:
            yield batch
    if written != table.rows:
        raise InputError("Somebody's data was erased while it was being exported. Export again.")
