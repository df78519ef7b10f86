"""The steps from a file to a deck: its kind, its sheets, their columns, their items."""

import io
import os
import sqlite3
import zlib
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile

import zstandard

from cards.deck import Deck
from cards.errors import InputError
from cards.importing import anki, bundle, columns, headings
from cards.importing.delimited import read_text
from cards.importing.items import SheetReader, collect
from cards.importing.limits import MAX_ARCHIVE_BYTES, MAX_TEXT_BYTES, MEGABYTE
from cards.importing.sheet import SAMPLE_ROWS, Choices, Report, Sheet
from cards.item import Item
from cards.tables import open_file

_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"%PDF-": "a PDF",
    b"SQLite format 3": "a database",
    b"\x1f\x8b": "a gzip archive",
}
# What zipfile, SQLite and the readers of their contents raise on a damaged archive.
_DAMAGE = (
    BadZipFile,
    zlib.error,
    zstandard.ZstdError,
    sqlite3.Error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)


class Imported(NamedTuple):
    """A deck that was read from a file, and the report on how."""

    deck: Deck
    report: Report


def read_deck(path: str | Path) -> Deck:
    return import_file(path).deck


def import_file(path: str | Path, choices: Choices | None = None) -> Imported:
    report = Report(str(path))
    report.files.nearby = partial(bundle.files_beside, Path(path))
    with open_file(path) as stream:
        source = stream if stream.seekable() else io.BytesIO(stream.read(MAX_TEXT_BYTES + 1))
        return Imported(read_stream(source, choices or Choices(), report), report)


def read_stream(stream: IO[bytes], choices: Choices, report: Report) -> Deck:
    """Fill in `report` on the way, so that it can help to correct a failure too."""
    sheets = _sheets(bundle.unbundled(stream, report), choices, report)
    if isinstance(sheets, Deck):
        return sheets
    for sheet in sheets:
        headings.take_header(sheet, choices, report)
    sheets = [sheet for sheet in sheets if sheet.lines]
    if not sheets:
        raise report.error("it holds no cards.")
    main = sheets[0]
    report.headings, report.sample = main.headings, main.lines[:SAMPLE_ROWS]
    try:
        plan = columns.make_plan(main, choices, report)
    except columns.NoSuchColumn as error:
        raise report.error(str(error)) from error
    report.read_as.append(columns.describe(main, plan))
    items = collect(SheetReader(main, plan, choices, report), report)
    if not items:
        raise report.error(" ".join(["no row has both a prompt and an answer.", *report.warnings]))
    if not choices.alternatives and not plan.is_deck_csv:
        report.advice += _splitting_advice(items)
    prompt_language, answer_language = (
        headings.language(columns.label(main, side[0])) for side in (plan.prompt, plan.answer)
    )
    return Deck(items, prompt_language=prompt_language, answer_language=answer_language)


def _splitting_advice(items: tuple[Item, ...]) -> list[str]:
    counts = {mark: sum(mark in item.answer for item in items) for mark in "/;,"}
    mark = max(counts, key=counts.__getitem__)
    if counts[mark] < max(3, len(items) / 10):
        return []
    return [
        f"{counts[mark]:,} answers have “{mark}” in them, and must be typed whole."
        " If it divides alternatives, split answers at it."
    ]


def _sheets(stream: IO[bytes], choices: Choices, report: Report) -> list[Sheet] | Deck:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    opening = stream.read(16)
    stream.seek(0)
    for signature, kind in _UNREADABLE.items():
        if opening.startswith(signature):
            raise report.error(f"this is {kind}. Save the cards as CSV, xlsx or an Anki package.")
    is_archive = opening.startswith(b"PK\x03\x04")
    if size > (limit := MAX_ARCHIVE_BYTES if is_archive else MAX_TEXT_BYTES):
        raise report.too_large(f"{limit // MEGABYTE} MB")
    if not is_archive:
        return read_text(stream, choices, report)
    try:
        return _archived_sheets(stream, choices, report)
    except InputError:
        raise
    except _DAMAGE as error:
        raise report.error("it is damaged or cut short. Export it again.") from error


def _archived_sheets(stream: IO[bytes], choices: Choices, report: Report) -> list[Sheet] | Deck:
    with ZipFile(stream) as archive:
        names = set(archive.namelist())
        if names.intersection(anki.COLLECTIONS):
            return anki.read_package(archive, choices, report)
        if "xl/workbook.xml" in names:
            from cards.importing.workbook import read_workbook  # openpyxl is slow to load

            return [read_workbook(stream, archive, choices, report)]
    raise report.error(
        "this archive is neither a workbook nor an Anki package, and holds no table. Add a CSV file."
    )
