"""Excel workbooks."""

import warnings
from contextlib import closing, suppress
from datetime import datetime, time
from itertools import islice
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

import openpyxl

from cards.importing.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_DEPTH, MAX_WORKBOOK_ELEMENTS, MEGABYTE
from cards.importing.sheet import Choices, Report, Sheet, gather

_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_576, 16_384  # Excel's own limits
_MOST_STYLE_ELEMENTS = 300_000  # each becomes a large object; Excel allows 65,490 styles


def read_workbook(stream: IO[bytes], archive: ZipFile, choices: Choices, report: Report) -> Sheet:
    """The chosen sheet, else the first visible one with two columns."""
    _check_size(archive, report)
    report.media += sum(name.startswith("xl/media/") for name in archive.namelist())
    with (
        warnings.catch_warnings(action="ignore"),  # about styles and other things that a deck does not use
        closing(openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)) as book,
    ):
        titles = ", ".join(page.title for page in book.worksheets)
        for number, page in enumerate(book.worksheets, 1):
            if choices.sheet:
                if choices.sheet.strip().lower() not in (page.title.strip().lower(), str(number)):
                    continue
            elif page.sheet_state != "visible":
                continue
            page.reset_dimensions()  # many programs write them wrong
            rows = enumerate(islice(page.iter_rows(values_only=True), _EXCEL_ROWS), 1)
            lines = gather(((row, [_text(value) for value in values]) for row, values in rows), report)
            if choices.sheet or any(line.filled > 1 for line in lines):
                others = f" (only this one of {titles})" if len(book.worksheets) > 1 else ""
                report.read_as.append(f"Sheet: {page.title}{others}")
                return Sheet(lines)
    wanted = f"is named {choices.sheet}" if choices.sheet else "has two columns"
    raise report.error(f"no sheet {wanted}. The sheets are {titles}.")


def _check_size(archive: ZipFile, report: Report) -> None:
    """openpyxl holds a whole row or style sheet in memory, so their size is measured before it starts."""
    unpacked = sum(entry.file_size for entry in archive.infolist() if "/media/" not in entry.filename)
    if max(unpacked, *(entry.file_size for entry in archive.infolist())) > MAX_WORKBOOK_BYTES:
        raise report.too_large(f"{MAX_WORKBOOK_BYTES // MEGABYTE} MB when unpacked")
    elements = styles = 0
    open_tags: list[str] = []
    children: list[int] = []

    def enter(tag: str, _attributes: object) -> None:
        nonlocal elements, styles
        elements += 1
        if open_tags:
            children[-1] += 1
            styles += open_tags[0].endswith("styleSheet")
            if children[-1] > _EXCEL_COLUMNS and open_tags[-1].endswith("row"):
                raise report.error(f"a row has more than {_EXCEL_COLUMNS:,} cells.")
        if elements > MAX_WORKBOOK_ELEMENTS or styles > _MOST_STYLE_ELEMENTS:
            raise report.error("it has too many cells or styles. Save the sheet with the cards as CSV.")
        if len(open_tags) == MAX_WORKBOOK_DEPTH:
            raise report.error("it is nested too deep for a workbook.")
        open_tags.append(tag)
        children.append(0)

    def leave(_tag: str) -> None:
        open_tags.pop()
        children.pop()

    for entry in archive.infolist():
        open_tags, children = [], []
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = enter, leave
        with archive.open(entry) as part, suppress(expat.ExpatError):  # pictures are not XML
            # A first small piece tells a picture, and large ones keep a long attribute from being reread.
            piece = part.read(1024)
            while piece:
                parser.Parse(piece)
                piece = part.read(4 * MEGABYTE)


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
