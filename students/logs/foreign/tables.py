"""The rows of other tools' files: CSV however it is saved, and jsPsych's JSON."""

import io
import json
import re
from collections.abc import Collection, Iterator, Sequence
from sys import intern
from typing import IO, Any, NamedTuple

from cards.errors import InputError
from cards.tables import MAX_COLUMNS, column_key, has_headings, read_lines, read_table, row_error
from cards.text import UNSTORABLE
from students.logs import limits
from students.logs.foreign.tools import TOOLS, Tool
from students.logs.log_csv import REQUIRED

_MOST_BYTES = limits.MOST_FOREIGN_MEGABYTES * limits.MEGABYTE
_JSON = re.compile(r'\s*\[\s*\{\s*"')
_SPACE = re.compile(r"\s*")


class File(NamedTuple):
    """A `stream` that can be read again, and its `name` for messages."""

    name: str
    stream: IO[bytes]


class Record(NamedTuple):
    """A row of another tool's file.

    Attributes:
        file, line: Where it is.
        cells: Those that are not empty, by `plain` heading.
    """

    file: str
    line: int
    cells: dict[str, str]

    def error(self, cause: str, flag: str = "") -> InputError:
        return row_error(self.file, self.line, cause, flag)


class Source(NamedTuple):
    """The files of one import, as one table.

    Attributes:
        tool: The one that wrote the first.
        columns: Those of any of them.
    """

    tool: Tool
    columns: list[str]
    records: list[Record]


def plain(heading: str) -> str:
    """`Zone Type` and R's `Zone.Type` name one column."""
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_") or heading


def tool_of(file: File, encoding: str) -> Tool | None:
    """None for Melil's own log, and for a table that no known tool wrote."""
    if _has_header(file, REQUIRED, encoding):
        return None
    if _is_json(file):
        return next(tool for tool in TOOLS if tool.title == "jsPsych")
    return next((tool for tool in TOOLS for sign in tool.signs if _has_header(file, sign, encoding)), None)


def read_source(files: Sequence[File], encoding: str, named: Collection[str] = ()) -> Source:
    """`named` are headings that the files should have, which tell the header from a title above it."""
    if sum(file.stream.seek(0, io.SEEK_END) for file in files) > _MOST_BYTES:
        raise limits.too_large("This table", f"{limits.MOST_FOREIGN_MEGABYTES} MB")
    tool, columns, records = tool_of(files[0], encoding) or Tool(), dict[str, None](), list[Record]()
    for file in files:
        keys: dict[str, str] = {}
        for line, cells in _rows(file, [*tool.signs, *([column_key(each)] for each in named)], encoding):
            for heading in [each for each in cells if each not in keys]:
                keys[heading] = _unlike(plain(heading), keys.values())
                columns[keys[heading]] = None
            if len(columns) > MAX_COLUMNS:
                raise row_error(file.name, line, f"there are more than {MAX_COLUMNS:,} columns.")
            if len(records) == limits.MOST_FOREIGN_ROWS:
                raise limits.too_large("This table", f"{limits.MOST_FOREIGN_ROWS:,} rows")
            records.append(Record(file.name, line, {keys[key]: intern(c) for key, c in cells.items() if c}))
    if not records:
        raise InputError(f"{files[0].name} has a header and no rows.")
    return Source(tool, list(columns), records)


def _unlike(key: str, taken: Collection[str]) -> str:
    return _unlike(f"{key}_2", taken) if key in taken else key


def _rows(file: File, signs: list[Sequence[str]], encoding: str) -> Iterator[tuple[int, dict[str, str]]]:
    if _is_json(file):
        file.stream.seek(0)
        text = "".join(read_lines(file.stream, file.name, encoding, _MOST_BYTES))
        return enumerate(_json_rows(text, file.name), 1)
    required = next((sign for sign in signs if _has_header(file, sign, encoding)), ())
    file.stream.seek(0)
    rows = read_table(file.stream, file.name, required, encoding=encoding, may_repeat=True)
    return ((row.line, row.cells) for row in rows)


def _has_header(file: File, headings: Sequence[str], encoding: str) -> bool:
    file.stream.seek(0)
    return has_headings(file.stream, file.name, headings, encoding)


def _is_json(file: File) -> bool:
    file.stream.seek(0)
    return bool(_JSON.match(file.stream.read(200).decode("utf-8-sig", "ignore")))


def _json_rows(text: str, name: str) -> Iterator[dict[str, str]]:
    """JATOS puts one person's list after another's."""
    decoder, at = json.JSONDecoder(), 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            trials, at = decoder.raw_decode(text, at)
            yield from ({_storable(key): _as_cell(value) for key, value in each.items()} for each in trials)
        except (ValueError, RecursionError, AttributeError, TypeError):
            raise InputError(
                f"{name} is not a JSON list of trials, as jsPsych writes. Is it cut short?"
            ) from None


def _as_cell(value: Any) -> str:
    return _storable(value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _storable(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)
