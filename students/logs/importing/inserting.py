"""Inserting events in bulk. `bulk_create` spends many times as long on building and compiling each row."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from django.db import connection

from cards.short_writes import ShortWrites
from students.logs.importing.hiding import ROWS_PER_WRITE
from students.models import Event

Columns = dict[str, Sequence[Any]]

_ROWS_PER_READ = 250  # chosen by judgement
_COPY_ESCAPES = {"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_ESCAPE = str.maketrans(_COPY_ESCAPES)


def insert_events(in_batches: Callable[[int], Iterator[Columns]], writes: ShortWrites) -> None:
    """`in_batches` makes the rows, so many at a time. It may not use the database."""
    if connection.vendor == "postgresql":
        _copy(in_batches(_ROWS_PER_READ))
        return
    for columns in in_batches(ROWS_PER_WRITE):
        filled = {name: cells for name, cells in columns.items() if cells.count(None) < len(cells)}
        rows, marks = list(zip(*filled.values(), strict=True)), ", ".join(["%s"] * len(filled))
        with writes.atomic(), connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO {_table(filled)} VALUES ({marks})", rows)


def _table(columns: Iterable[str]) -> str:
    quote = connection.ops.quote_name
    return f"{quote(Event._meta.db_table)} ({', '.join(map(quote, columns))})"


def _copy(batches: Iterator[Columns]) -> None:
    if first := next(batches, None):
        with connection.cursor() as cursor, connection.wrap_database_errors:
            cursor.copy_expert(f"COPY {_table(first)} FROM STDIN", _CopyFile(chain([first], batches)))


class _CopyFile:
    """It is made as it is read, so that Postgres stores one batch while the next is being made."""

    def __init__(self, batches: Iterator[Columns]) -> None:
        self._batches = batches

    def read(self, _size: int) -> str:
        if not (columns := next(self._batches, None)):
            return ""
        rows = zip(*map(_for_copy, columns.values()), strict=True)
        return "\n".join(map("\t".join, rows)) + "\n"


def _for_copy(cells: Sequence[Any]) -> list[str]:
    if cells.count(cells[0]) == len(cells) > 1:  # as in most columns
        return _for_copy(cells[:1]) * len(cells)
    texts = list(map(str, cells))
    if any(map("".join(texts).__contains__, _COPY_ESCAPES)):
        texts = [text.translate(_ESCAPE) for text in texts]
    if None in cells:
        return [r"\N" if cell is None else text for cell, text in zip(cells, texts, strict=True)]
    return texts
