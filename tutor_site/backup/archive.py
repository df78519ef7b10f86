"""The backup file: gzipped JSON Lines. A header, then each table's heading and rows, then an end mark."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from cards.errors import InputError

FORMAT = 1
_MEGABYTE = 2**20
LONGEST_ROW = 512 * _MEGABYTE  # as much as a model file may hold
# A line this short is harmless, whatever it holds: parsed, it takes at most about 30 times as much.
_SHORT_LINE = _MEGABYTE
# A row is in memory as bytes, as text, as a value and in the database's driver, some at four bytes a letter.
_COPIES = 8
_CONTAINER_MEMORY = Path("/sys/fs/cgroup/memory.max")
_END = {"end": True}
_encode = json.JSONEncoder(separators=(",", ":")).encode
_scan = json.JSONDecoder().raw_decode


class Header(NamedTuple):
    version: str
    created_at: str
    migrations: list[str]  # "app.name" of each one that had been applied
    hash_key: str
    rows: dict[str, int]  # by table


class SavedTable(NamedTuple):
    name: str
    columns: list[str]
    rows: Iterable[list[Any]]


def write(file: IO[bytes], header: Header, tables: Iterable[SavedTable]) -> None:
    with gzip.open(file, "wt", compresslevel=3, encoding="ascii", newline="\n") as out:
        out.write(_encode({"melil_backup": FORMAT, **header._asdict()}) + "\n")
        for table in tables:
            out.write(_encode({"table": table.name, "columns": table.columns}) + "\n")
            for row in table.rows:
                if len(line := _encode(row) + "\n") > LONGEST_ROW:
                    raise InputError(f"Row {row[0]} of {table.name} is too large for any restore to read.")
                out.write(line)
        out.write(_encode(_END) + "\n")


class Reader:
    """A backup file, read once from start to end. A fault in it is an InputError that names it."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name, self._lines = name, gzip.GzipFile(fileobj=file, mode="rb")
        self.bytes_read, self._longest_row = 0, _longest_row()
        self.header = self._read_header()

    def tables(self) -> Iterator[SavedTable]:
        """Each table's rows must be read before the next is asked for."""
        for name, count in self.header.rows.items():
            match self._parsed(self._line(_SHORT_LINE)):
                case {"table": found, "columns": list(columns)} if found == name and _all(str, columns):
                    yield SavedTable(name, columns, self._rows(count, len(columns)))
                case _:
                    raise self.damaged(f"the table {name} is missing")
        # Reading to the very end checks gzip's checksum.
        if self._parsed(self._line(_SHORT_LINE)) != _END or self._piece():
            raise self.damaged("it does not end where its header says")

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self.name} is damaged: {cause}.")

    def _read_header(self) -> Header:
        try:
            found = json.loads(self._lines.readline(_SHORT_LINE))
            file_format = found["melil_backup"]
        except EOFError:
            raise self._cut_short() from None
        except (gzip.BadGzipFile, zlib.error, ValueError, RecursionError, KeyError, TypeError):
            raise InputError(f"{self.name} is not a file that `melil backup` wrote.") from None
        if file_format != FORMAT:
            raise InputError(
                f"{self.name} has a newer format than this version of Melil reads. Upgrade Melil."
            )
        match header := Header(*map(found.get, Header._fields)):
            case Header(str(), str(), list(migrations), str(key), dict(rows)) if (
                _all(str, migrations) and _all(int, rows.values()) and re.fullmatch("[0-9a-f]{64}", key)
            ):
                return header
        raise self.damaged("its header is incomplete")

    def _rows(self, count: int, width: int) -> Iterator[list[Any]]:
        for _ in range(count):
            row = self._parsed(self._line(self._longest_row), width)
            if not isinstance(row, list) or len(row) != width:
                raise self.damaged("a row is missing or incomplete")
            yield row

    def _parsed(self, line: str, width: int = 0) -> Any:
        try:
            return json.loads(line) if len(line) <= _SHORT_LINE else _flat_row(line, width)
        except (ValueError, RecursionError):
            raise self.damaged("a line cannot be read") from None

    def _line(self, longest: int) -> str:
        line = bytearray()
        while not line.endswith(b"\n") and (piece := self._piece()):
            line += piece
            if len(line) > longest:
                raise InputError(
                    f"{self.name} has a line of over {longest // _MEGABYTE} MB: "
                    "it is damaged, or needs more memory than Melil has here. Nothing was changed."
                )
        self.bytes_read += len(line)
        if not line:
            raise self._cut_short()
        try:
            return line.decode()
        except UnicodeDecodeError:
            raise self.damaged("a line cannot be read") from None

    def _piece(self) -> bytes:
        try:
            return self._lines.readline(_SHORT_LINE)
        except EOFError:
            raise self._cut_short() from None
        except (gzip.BadGzipFile, zlib.error):
            raise self.damaged("its contents do not match their checksum") from None

    def _cut_short(self) -> InputError:
        return InputError(f"{self.name} is cut short. Copy it again, or make a new backup.")


def _longest_row() -> int:
    """A container that runs out of memory kills the process, with no error that could be explained."""
    with suppress(OSError, ValueError):
        return min(LONGEST_ROW, int(_CONTAINER_MEMORY.read_text()) // _COPIES)
    return LONGEST_ROW


def _flat_row(line: str, width: int) -> list[Any]:
    """Cell by cell, since a list of millions of lists would fill the memory before it could be refused."""
    row, position = [], 0
    for opener in ("[", *"," * (width - 1)):
        if not line.startswith(opener, position) or line.startswith(("[", "{"), position + 1):
            raise ValueError
        cell, position = _scan(line, position + 1)
        row.append(cell)
    if position != len(line) - 2 or line[position] != "]":
        raise ValueError
    return row


def _all(kind: type, values: Iterable[object]) -> bool:
    return all(isinstance(value, kind) for value in values)
