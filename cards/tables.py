"""The one streaming reader for tables with a header, as people and spreadsheets save them."""

import codecs
import csv
import io
import os.path
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

import webencodings

from cards.errors import InputError

SEPARATORS = ",;\t|"
# All were chosen by judgement.
MAX_LINE = 1_000_000  # characters
MAX_COLUMNS = 1000
MAX_ROWS = 10_000_000
HEADER_WITHIN = 50  # lines
_PIECE = 65_536  # bytes


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table.

    Attributes:
        source, line: The file's name and the row's place in it, for messages.
        cells: By `column_key`, without the space around each.
        exact: The same, with that space.
    """

    source: str
    line: int
    cells: dict[str, str]
    exact: dict[str, str]

    def error(self, cause: str) -> InputError:
        return row_error(self.source, self.line, cause)


class RawRow(NamedTuple):
    """A row as it was read, for a long file where naming each cell would take too much time.

    Attributes:
        keys, cells: One for each column. A column with no heading has an empty key.
    """

    source: str
    line: int
    keys: list[str]
    cells: list[str]

    def error(self, cause: str) -> InputError:
        return row_error(self.source, self.line, cause)

    def named(self) -> Row:
        exact = dict(zip(self.keys, self.cells, strict=True))
        exact.pop("", None)
        return Row(self.source, self.line, {key: cell.strip() for key, cell in exact.items()}, exact)


def row_error(name: str, line: int, cause: str, flag: str = "") -> InputError:
    return InputError(f"{name}, row {line}: {cause}", flag)


def column_key(heading: str) -> str:
    """`High Context` and `high_context` name one column."""
    return "_".join(heading.replace("\ufeff", "").lower().replace("-", " ").split())


def is_file(path: str) -> bool:
    """Pipes count too. Unlike pathlib's test, this does not raise on a very long name."""
    return os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112


def open_file(path: str | Path) -> IO[bytes]:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def read_lines(stream: IO[bytes], name: str, encoding: str = "", longest: int = MAX_LINE) -> Iterator[str]:
    """Decode the stream a line at a time: as its byte-order mark says, else as `encoding`, else as UTF-8."""
    encoding = encoding or "utf-8"
    try:
        "a".encode(encoding)  # refuses codecs that are not for text
    except (LookupError, ValueError) as error:
        raise InputError(
            f"{encoding[:40]!r} is not an encoding. Try utf-8, cp1252 or utf-16.", "--encoding"
        ) from error
    number, rest = 1, ""
    try:
        named = webencodings.Encoding(encoding, codecs.lookup(encoding))
        pieces, _ = webencodings.iter_decode(iter(lambda: stream.read(_PIECE), b""), named, "surrogateescape")
        for piece in chain(pieces, [""]):
            lines = io.StringIO(rest + piece, newline="").readlines()
            rest = lines.pop() if piece else ""
            for line in lines:
                if b"\0" in line.encode():  # which raises for a byte that was not decoded
                    raise UnicodeError
                if len(line) > longest:
                    raise _too_long(name, number)
                yield line
                number += 1
            if len(rest) > longest:
                raise _too_long(name, number)
    except UnicodeError as error:
        cause = f"this is not {encoding.removesuffix('-sig').upper()} text."
        advice = "Save it as CSV UTF-8, or name its encoding, which is often cp1252."
        raise row_error(name, number, f"{cause} {advice}", "--encoding") from error


def _too_long(name: str, line: int) -> InputError:
    return row_error(name, line, f"the row is longer than {MAX_LINE:,} characters.")


def read_table(
    stream: IO[bytes],
    name: str,
    required: Collection[str],
    *,
    encoding: str = "utf-8-sig",
    may_repeat: bool = False,
) -> Iterator[Row]:
    """The rows under the first line that has every required heading.

    Empty rows and repeats of the header are passed over, and a short row is filled with empty cells.
    If headings `may_repeat`, the later ones end in their column's number.
    """
    return map(RawRow.named, read_raw_table(stream, name, required, encoding, may_repeat))


def read_raw_table(
    stream: IO[bytes], name: str, required: Collection[str], encoding: str, may_repeat: bool = False
) -> Iterator[RawRow]:
    lines = read_lines(stream, name, encoding)
    head = list(islice(lines, HEADER_WITHIN))
    above, separator = _find_header(head, name, required)
    spaced = separator + " " in head[above]
    reader = csv.reader(chain(head[above:], lines), delimiter=separator, skipinitialspace=spaced, strict=True)
    line = above + 1
    try:
        headings = next(reader)
        keys = _keys(_numbered(headings) if may_repeat else headings, name, line)
        line = above + reader.line_num + 1
        for cells in reader:
            if line > MAX_ROWS:
                raise InputError(f"{name} has more than {MAX_ROWS:,} rows. Split it.")
            if any(map(str.strip, cells)) and cells != headings:
                yield _row(name, line, keys, cells)
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise row_error(name, line, csv_cause(error)) from error


def csv_cause(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is longer than {csv.field_size_limit():,} characters. Is a quotation mark left open?"
    return "a cell opens with a quotation mark and does not end with one. Double the marks inside a cell."


def _find_header(head: list[str], name: str, required: Collection[str]) -> tuple[int, str]:
    """The header's index and its separator."""
    if not "".join(head).strip():
        raise InputError(f"{name} is empty.")
    fewest, nearest = list(required), next(index for index, line in enumerate(head) if line.strip())
    for index, line in enumerate(head):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            found = {column_key(cell.strip().strip('"')) for cell in line.split(separator, MAX_COLUMNS)}
            missing = [key for key in required if key not in found]
            if not missing and any(found):
                return index, separator
            if len(missing) < len(fewest):
                fewest, nearest = missing, index
    cause = f"the header has no column named {', '.join(fewest)}. It needs {', '.join(required)}."
    raise row_error(name, nearest + 1, cause)


def has_headings(stream: IO[bytes], name: str, required: Collection[str], encoding: str = "") -> bool:
    try:
        _find_header(list(islice(read_lines(stream, name, encoding), HEADER_WITHIN)), name, required)
    except InputError:
        return False
    return True


def _numbered(headings: list[str]) -> list[str]:
    first = {column_key(heading): place for place, heading in reversed(list(enumerate(headings)))}
    return [
        f"{heading} {place + 1}" if heading.strip() and first[column_key(heading)] < place else heading
        for place, heading in enumerate(headings)
    ]


def _keys(headings: list[str], name: str, line: int) -> list[str]:
    if len(headings) > MAX_COLUMNS:
        raise row_error(name, line, f"there are more than {MAX_COLUMNS:,} columns.")
    keys = [column_key(heading) for heading in headings]
    for key, times in Counter(keys).items():
        if key and times > 1:
            raise row_error(name, line, f"{times} columns are named {key[:40]}. Keep one.")
    while keys and not keys[-1]:
        keys.pop()
    return keys


def _row(name: str, line: int, keys: list[str], cells: list[str]) -> RawRow:
    if len(cells) != len(keys):
        if "".join(cells[len(keys) :]).strip():
            cause = f"there are {len(cells)} cells under {len(keys)} headings."
            raise row_error(name, line, f"{cause} Put a cell that holds the separator in quotation marks.")
        cells = cells[: len(keys)] + [""] * (len(keys) - len(cells))
    return RawRow(name, line, keys, cells)
