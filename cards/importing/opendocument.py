"""LibreOffice's spreadsheets, which keep each cell's text as the sheet shows it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from cards.importing.limits import MAX_ROWS
from cards.importing.notation import shifted
from cards.importing.sheet import Page, Rows
from cards.tables import MAX_COLUMNS

_TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "text", "style")
)
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}


def pages(archive: ZipFile) -> list[Page]:
    root = fromstring(archive.read("content.xml"))
    styles = {
        style.get(f"{_STYLE}name"): {name: value for part in style for name, value in part.items()}
        for style in root.iter(f"{_STYLE}style")
    }
    shifts = {
        name: "sub" if position.startswith(("sub", "-")) else "sup"
        for name, style in styles.items()
        if not (position := style.get(f"{_STYLE}text-position", "0")).startswith("0")
    }
    return [
        Page(
            table.get(f"{_TABLE}name", ""),
            styles.get(table.get(f"{_TABLE}style-name"), {}).get(f"{_TABLE}display") != "false",
            _rows(table, shifts),
        )
        for table in root.iter(f"{_TABLE}table")
    ]


def _rows(table: Element, shifts: dict[str | None, str]) -> Rows:
    """A sheet ends in a million repeats of an empty row, so only what holds something is repeated."""
    number = 1
    for row in table.iter(f"{_TABLE}table-row"):
        cells: list[str] = []
        column = 0
        for cell in row:
            text = "\n".join(_text(line, shifts) for line in cell.findall(f"{_TEXT}p"))
            start, column = column, min(column + _repeats(cell, "columns"), MAX_COLUMNS + 1)
            if text:
                cells += [""] * (start - len(cells)) + [text] * (column - start)
        if cells:
            yield from ((number + n, cells) for n in range(min(_repeats(row, "rows"), MAX_ROWS + 1)))
        number += _repeats(row, "rows")


def _repeats(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}-repeated", 1))


def _text(element: Element, shifts: dict[str | None, str]) -> str:
    def parts() -> Iterator[str]:
        yield _SPACES.get(element.tag, element.text or "")
        for child in element:
            yield _text(child, shifts) + (child.tail or "")

    shift = shifts.get(element.get(f"{_TEXT}style-name"))
    return shifted("".join(parts()), shift) if shift else "".join(parts())
