"""How much a log file may hold. Each limit was chosen by judgement, and docs/logs.md states it."""

import io
from functools import partial
from itertools import islice
from typing import IO

from cards import tables
from cards.errors import InputError

MOST_ROWS = 2_000_000
MOST_MEGABYTES = 1000  # 500 bytes to each of the most rows
MOST_SESSIONS = 200_000  # each takes about 1 KB of memory throughout
MOST_ROWS_IN_A_SESSION = 50_000
MOST_AUTHORS_ROWS = 200_000  # their layout is read whole, and only the paper's study has it
MOST_FOREIGN_ROWS, MOST_FOREIGN_MEGABYTES = 200_000, 100  # another tool's table is read whole too
MEGABYTE = 2**20


def too_large(name: str, limit: str) -> InputError:
    return InputError(f"{name} has more than {limit}. Split it by learner.")


def check_size(stream: IO[bytes], name: str, encoding: str) -> None:
    """Counting rows is twenty times quicker than reading them. The stream is left where it was."""
    start = stream.tell()
    if stream.seek(0, io.SEEK_END) - start > MOST_MEGABYTES * MEGABYTE:
        raise too_large(name, f"{MOST_MEGABYTES:,} MB")
    stream.seek(start)
    chunks = iter(partial(stream.read, MEGABYTE), b"")
    line_ends = sum(max(chunk.count(b"\n"), chunk.count(b"\r")) for chunk in chunks)
    stream.seek(start)
    # Only then is it worth telling rows from empty lines and from line breaks in a cell.
    if line_ends > MOST_ROWS and _count_rows(stream, name, encoding) > MOST_ROWS + 1:
        raise too_large(name, f"{MOST_ROWS:,} rows")
    stream.seek(start)


def _count_rows(stream: IO[bytes], name: str, encoding: str) -> int:
    rows, in_cell = 0, False
    for line in islice(tables.read_lines(stream, name, encoding), tables.MAX_ROWS):
        rows += not in_cell and bool(line.strip(f"{tables.SEPARATORS} \r\n"))
        in_cell ^= line.count('"') % 2 == 1
        if rows > MOST_ROWS + 1:
            break
    return rows
