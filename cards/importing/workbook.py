"""Workbooks: xlsx, xls and ods."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from typing import IO, Any
from xml.parsers import expat
from zipfile import ZipFile

from cards.importing import opendocument
from cards.importing.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_DEPTH, MAX_WORKBOOK_ELEMENTS, MEGABYTE
from cards.importing.notation import shifted
from cards.importing.number_formats import shown
from cards.importing.sheet import Choices, Page, Report, Rows, Sheet, gather

_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_576, 16_384  # Excel's own limits
_MOST_STYLE_ELEMENTS = 300_000  # each becomes a large object; Excel allows 65,490 styles


def read_xlsx(stream: IO[bytes], archive: ZipFile, choices: Choices, report: Report) -> Sheet:
    import openpyxl  # slow to load

    def rows(page: Any) -> Rows:
        page.reset_dimensions()  # many programs write them wrong
        for number, cells in enumerate(islice(page.iter_rows(), _EXCEL_ROWS), 1):
            yield number, ["" if cell.value is None else _xlsx_text(cell) for cell in cells]

    _check_size(archive, report)
    with (
        warnings.catch_warnings(action="ignore"),  # about styles and other things that a deck does not use
        closing(
            openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False, rich_text=True)
        ) as book,
    ):
        pages = [Page(page.title, page.sheet_state == "visible", rows(page)) for page in book.worksheets]
        return _chosen_sheet(pages, choices, report)


def _xlsx_text(cell: Any) -> str:
    def runs() -> Iterator[str]:
        for run in cell.value:
            place = "" if isinstance(run, str) else (run.font.vertAlign or "")[:3]
            yield shifted(str(run), place) if place in ("sup", "sub") else str(run)

    return "".join(runs()) if isinstance(cell.value, list) else shown(cell.value, cell.number_format)


def read_ods(archive: ZipFile, choices: Choices, report: Report) -> Sheet:
    _check_size(archive, report)
    return _chosen_sheet(opendocument.pages(archive), choices, report)


def read_xls(stream: IO[bytes], choices: Choices, report: Report) -> Sheet:
    import xlrd

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
        if cell.ctype == xlrd.XL_CELL_DATE:
            value = xlrd.xldate_as_datetime(value, book.datemode)
        return shown(value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "General")

    def rows(index: int) -> Rows:
        yield from enumerate((list(map(text, row)) for row in book.sheet_by_index(index).get_rows()), 1)
        book.unload_sheet(index)

    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True, "logfile": io.StringIO()}
    try:
        book = xlrd.open_workbook(file_contents=stream.read(), **options)
        pages = [
            Page(name, not book._sheet_visibility[n], rows(n)) for n, name in enumerate(book.sheet_names())
        ]
        return _chosen_sheet(pages, choices, report)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError) as error:
        raise report.error(
            "this Office file is password-protected, damaged or no workbook. Save the cards as CSV or xlsx."
        ) from error


def _chosen_sheet(pages: Sequence[Page], choices: Choices, report: Report) -> Sheet:
    """Else the first visible one with two columns."""
    titles = ", ".join(page.title for page in pages)
    for number, page in enumerate(pages, 1):
        is_named = choices.sheet.strip().lower() in (page.title.strip().lower(), str(number))
        if is_named if choices.sheet else page.is_visible:
            lines = gather(page.rows, report)
            if choices.sheet or any(line.filled > 1 for line in lines):
                others = f" (only this one of {titles})" if len(pages) > 1 else ""
                report.read_as.append(f"Sheet: {page.title}{others}")
                return Sheet(lines)
    wanted = f"is named {choices.sheet}" if choices.sheet else "has two columns"
    raise report.error(f"no sheet {wanted}. The sheets are {titles}.")


def _check_size(archive: ZipFile, report: Report) -> None:
    """The readers hold a whole row, style sheet or document in memory, so its size is measured first."""
    if any(name.startswith(("xl/media/", "Pictures/")) for name in archive.namelist()):
        report.advice.append("Left out the pictures in the workbook. Name their files in cells instead.")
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
