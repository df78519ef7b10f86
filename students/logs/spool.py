"""A session's rows, held on disk once a file is large, so that the file's size does not decide memory."""

import io
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import IO, TypeVar

from cards.deck import OPPOSITE, RECOGNITION
from students.logs.rows import LogRow, Setting

T = TypeVar("T")

ROWS_IN_MEMORY = 50_000  # an export's rows take about 1 KB each there


class Spool:
    """The temporary file that the sessions of one log share.

    Attributes:
        item_ids: From each answer that the log shows to its item's id.
    """

    def __init__(self) -> None:
        self.item_ids: dict[str, str] = {}
        self._holders: list[Sitting] = []
        self._held = 0

    def add(self, sitting: "Sitting", row: LogRow) -> None:
        if self._held >= ROWS_IN_MEMORY:
            self._flush()
        if not sitting.held:
            self._holders.append(sitting)
        sitting.add(row)
        self._held += 1
        if row.item and not row.details.direction and len(self.item_ids) < ROWS_IN_MEMORY:
            self.item_ids[row.answer] = row.item

    def read(self, offset: int) -> list[LogRow]:
        self._file.seek(offset)
        rows: list[LogRow] = pickle.load(self._file)  # which only this object wrote
        return rows

    def _flush(self) -> None:
        self._file.seek(0, io.SEEK_END)
        for sitting in self._holders:
            sitting.offsets.append(self._file.tell())
            pickle.dump(sitting.held, self._file)
            sitting.held = []
        self._holders, self._held = [], 0

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115  # it lasts as long as the sessions do
        weakref.finalize(self, file.close)
        return file


@dataclass(slots=True)
class Sitting:
    """One session of a log file.

    Attributes:
        line, size: Where it begins, and how many rows it has.
        offsets: Where its earlier rows are in `spool`.
        held: Its latest rows, which are still in memory.
        has_turned: Whether any of its rows asks the other way round.
        first, start: The earliest place among its rows, and when that row was served.
        last, is_in_order: The place of the row that came last, and whether each came after the one before.
        only: Where this is a part of a session, the direction in its rows' details.
    """

    learner: str
    label: str
    setting: Setting
    line: int
    spool: Spool
    size: int = 0
    offsets: list[int] = field(default_factory=list)
    held: list[LogRow] = field(default_factory=list)
    has_turned: bool = False
    first: tuple[int, int] | None = None
    start: datetime | None = None
    last: tuple[int, int] = (0, 0)
    is_in_order: bool = True
    only: str | None = None

    def add(self, row: LogRow) -> None:
        """It notes what would otherwise take a reading of its rows from disk."""
        self.held.append(row)
        self.size += 1
        self.has_turned |= row.is_turned
        place = row.place
        if self.first is None or place < self.first:
            self.first, self.start = place, row.served_at
        self.is_in_order &= place > self.last
        self.last = place

    def by_direction(self) -> list["Sitting"]:
        """Its rows on the deck's own sides that were not undone, as a session for each direction."""
        parts = [replace(self, only="")]
        if self.has_turned:
            other = OPPOSITE[self.setting.direction or RECOGNITION]
            parts.append(replace(self, setting=self.setting._replace(direction=other), only=other))
        return parts

    def as_written(self) -> list[LogRow]:
        return [*(row for offset in self.offsets for row in self.spool.read(offset)), *self.held]

    def rows(self) -> list[LogRow]:
        """In order, and of a row that is there twice only the first."""
        rows = self.as_written()
        if not self.is_in_order:
            first = {row.place: row for row in reversed(rows)}
            rows = [first[place] for place in sorted(first)]
        if self.only is None:
            return rows
        own = [row for row in rows if row.details.direction == self.only and not row.details.withdrawn]
        return [row._replace(details=row.details._replace(direction="")) for row in own] if self.only else own


def batches(sized: Iterable[tuple[T, int]], most: int, rows: int) -> Iterator[list[tuple[T, int]]]:
    """Sessions with their sizes: at most so many together, and about so many rows."""
    batch: list[tuple[T, int]] = []
    filled = 0
    for session, size in sized:
        batch.append((session, size))
        filled += size
        if len(batch) == most or filled >= rows:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch
