"""The steps from a file to a deck: its kind, its sheets, their columns, their items."""

import io
import os
import sqlite3
import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile

import zstandard

from cards.deck import Deck
from cards.errors import InputError
from cards.ids import ID_COLUMN
from cards.importing import anki, bundle, columns, extras, headings, own_format, workbook
from cards.importing.delimited import read_text
from cards.importing.guessing import make_plan
from cards.importing.items import collect
from cards.importing.languages import of_heading
from cards.importing.limits import MAX_ARCHIVE_BYTES, MAX_TEXT_BYTES, MEGABYTE
from cards.importing.markup import Markup, guess_markup
from cards.importing.rows import SheetReader
from cards.importing.sheet import SAMPLE_ROWS, Choices, Report, Sheet
from cards.importing.stacked import unstacked
from cards.item import Item
from cards.tables import column_key, open_file

_NAMED = 8  # items, in a warning; chosen by judgement
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_UNREADABLE = {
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
    struct.error,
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


def import_file(
    path: str | Path, choices: Choices | None = None, known_files: Iterable[str] = ()
) -> Imported:
    """`known_files` are the stored pictures and sounds that it may name."""
    report = Report(str(path))
    report.files.nearby = partial(bundle.files_beside, Path(path))
    report.files.known = set(known_files)
    with open_file(path) as stream:
        source = stream if stream.seekable() else io.BytesIO(stream.read(MAX_TEXT_BYTES + 1))
        return Imported(read_stream(source, choices or Choices(), report), report)


def read_stream(stream: IO[bytes], choices: Choices, report: Report) -> Deck:
    """Fill in `report` on the way, so that it can help to correct a failure too."""
    read = _sheets(bundle.unbundled(stream, report), choices, report)
    deck = read if isinstance(read, Deck) else _from_sheets(read, choices, report)
    if deck.sentence_share:
        _report_synonyms(deck, report)
    # An export states its languages, or has none.
    return deck if report.settings or ID_COLUMN in report.columns else extras.with_languages(deck)


def _report_synonyms(deck: Deck, report: Report) -> None:
    report.read_as.append("Synonym cards: learners read a sentence, and give a word's meaning freely")
    if bare := [item.prompt[:40] for item in deck.items if not item.sentence("high")]:
        named = ", ".join(bare[:_NAMED]) + f" and {len(bare) - _NAMED:,} more" * (len(bare) > _NAMED)
        report.advice.append(f"No sentence for {named}. Fill in high_context or low_context.")


def _from_sheets(sheets: list[Sheet], choices: Choices, report: Report) -> Deck:
    if (
        len(sheets) == 1
        and not (choices.prompt or choices.answer)
        and (forms := unstacked(sheets[0], report))
    ):
        sheets, choices = [forms], replace(choices, prompt="1-3", answer="4")
    for sheet in sheets:
        headings.take_header(sheet, choices, report)
        sheet.markup = _markup(sheet, choices, report)
    sheets = [sheet for sheet in sheets if sheet.lines]
    if not sheets:
        raise report.error("it holds no cards.")
    main = sheets[0]
    report.headings, report.sample = main.headings, main.lines[:SAMPLE_ROWS]
    try:
        plan = make_plan(main, choices, report)
    except columns.NoSuchColumn as error:
        raise report.error(str(error)) from error
    report.read_as.append(columns.describe(main, plan))
    report.columns |= {*plan.details, *plan.others.values(), *own_format.markup_columns(main)}
    others = (_other_note_type(sheet, choices, report) for sheet in sheets[1:])
    items = collect(chain(SheetReader(main, plan, choices, report), *others), report)
    if not items:
        raise report.error(" ".join(["no row has both a prompt and an answer.", *report.warnings]))
    if not (choices.alternatives or plan.is_deck_csv) and (barred := sum("|" in i.answer for i in items)):
        report.advice.append(
            f"A bar is part of the answer in {barred:,} of the items. If | divides answers, split them at it."
        )
    front, back = (columns.label(main, side[0]) for side in (plan.prompt, plan.answer))
    deck = Deck(items, prompt_language=of_heading(front), answer_language=of_heading(back))
    deck = extras.with_default_showing(deck, back)
    return own_format.with_settings(deck, main, report) if plan.is_deck_csv else deck


def _markup(sheet: Sheet, choices: Choices, report: Report) -> Markup:
    if choices.html:
        return Markup.HTML if choices.html == "yes" else Markup.NONE
    if sheet.markup is not Markup.UNDECLARED or own_format.markup_columns(sheet):
        return sheet.markup
    if ID_COLUMN in map(column_key, sheet.headings):
        return Markup.EXPORTED
    if (guess := guess_markup(cell for line in sheet.lines for cell in line.cells)) is Markup.NONE:
        report.read_as.append("HTML tags kept as text")
    return guess


def _other_note_type(sheet: Sheet, choices: Choices, report: Report) -> Iterator[tuple[int, Item]]:
    """Of an Anki text export."""
    try:
        plan = make_plan(sheet, choices, report)
    except columns.NoSuchColumn:  # the choices were made for the commonest type
        plan = make_plan(sheet, Choices(), report)
    report.read_as.append(f"In {len(sheet.lines):,} other notes: {columns.describe(sheet, plan)}")
    yield from SheetReader(sheet, plan, choices, report)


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
    if not (is_archive or opening.startswith(_OLD_OFFICE)):
        return read_text(stream, choices, report)
    try:
        return (
            _archived_sheets(stream, choices, report)
            if is_archive
            else [workbook.read_xls(stream, choices, report)]
        )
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
            return [workbook.read_xlsx(stream, archive, choices, report)]
        if {"content.xml", "mimetype"} <= names:
            return [workbook.read_ods(archive, choices, report)]
    raise report.error(
        "this archive is neither a workbook nor an Anki package, and holds no table. Add a CSV file."
    )
