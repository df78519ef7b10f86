"""Reading files of responses, with and without levels."""

import re
from collections.abc import Iterator
from typing import IO

from cards.errors import InputError
from cards.tables import Row, read_table
from cards.text import split_cell, unshield
from scoring.pairs import Labelled, Pair
from scoring.verdict import LEVEL_NAMES

ENCODING = "utf-8-sig"
MOST_PAIRS = 200_000
MOST_LABELS = 20_000
LONGEST_CELL = 2000
_LEVELS = {
    spelling: level
    for level, name in LEVEL_NAMES.items()
    for spelling in (str(level), f"{level}.0", f"{level},0", f"{level}.00", f"{level},00", name.lower())
}


def _cell(row: Row, *names: str) -> str:
    return unshield(next((row.cells[name] for name in names if name in row.cells), ""))


def read_pairs(stream: IO[bytes], name: str, encoding: str = ENCODING) -> list[tuple[Row, Pair]]:
    """All at once, so that a fault in the last row is found before any is scored."""
    return [(row, _pair(row)) for row in _rows(stream, name, ("target", "response"), encoding, MOST_PAIRS)]


def _rows(stream: IO[bytes], name: str, required: tuple[str, ...], encoding: str, most: int) -> Iterator[Row]:
    for count, row in enumerate(read_table(stream, name, required, encoding=encoding), 1):
        if count > most:
            raise InputError(f"{name} has more than {most:,} rows. Split it, or take a sample.")
        yield row


def _pair(row: Row) -> Pair:
    if not row.cells["target"]:
        raise row.error("the target is empty.")
    listed = split_cell(_cell(row, "references", "reference", "reference_words"))
    if len(listed) == 1:  # people also list them with commas, which no reference word contains
        listed = re.split("[,;]", listed[0])
    references = tuple(filter(None, map(str.strip, listed)))
    return Pair(_cell(row, "target"), _cell(row, "response"), references, _cell(row, "definition"))


def read_labels(stream: IO[bytes], name: str, encoding: str = ENCODING) -> list[Labelled]:
    rows = _rows(stream, name, ("target", "response", "level"), encoding, MOST_LABELS)
    if not (labels := list(map(_label, rows))):
        raise InputError(f"{name} has a header and no rows.")
    return labels


def _label(row: Row) -> Labelled:
    if max(map(len, row.cells.values())) > LONGEST_CELL:
        raise row.error(f"a cell is longer than {LONGEST_CELL:,} characters.")
    if (level := _LEVELS.get(row.cells["level"].lower())) is None:
        given = row.cells["level"][:20]
        raise row.error(f"the level is {given!r}. It must be 1 (unrelated), 2, 3 or 4 (best fit).")
    relation = row.cells.get("relation")
    opposite = None if relation is None else relation.lower() in ("antonym", "opposite")
    return Labelled(_pair(row), level, opposite, _cell(row, "rater", "coder"))
