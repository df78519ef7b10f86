"""What every format is reduced to, what a person may choose, and what they are told."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from cards.errors import InputError
from cards.importing.limits import MAX_CELLS, MAX_MARKS, MAX_ROWS
from cards.tables import MAX_COLUMNS, row_error

# Plain text is read in bulk. Each of these may begin something that takes a step of its own.
_MARKS = ("<", "&", "[", "(", "|", "\\", "{{", "}}", "-->")


@dataclass(frozen=True)
class Choices:
    """Corrections to the importer's guesses. An empty one is left to the guess."""

    prompt: str = ""  # columns: a heading or number, a list (1,4) or a range (3-8)
    answer: str = ""
    separator: str = ""
    row_separator: str = ""
    encoding: str = ""
    header: str = ""  # "yes" or "no"
    sheet: str = ""
    alternatives: str = ""  # characters that divide an answer into several accepted ones


class Markup(Enum):
    NONE = "none"
    HTML = "html"
    UNDECLARED = "undeclared"  # only what is surely HTML is taken as such


class Line(NamedTuple):
    number: int
    cells: list[str]  # stripped, with no empty ones at the end

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass
class Sheet:
    lines: list[Line]
    headings: list[str] = field(default_factory=list)
    markup: Markup = Markup.UNDECLARED
    separator: str = ""
    # Anki's own files say what their columns are, so that no row is a header or a comment.
    declared: bool = False
    reserved: set[int] = field(default_factory=set)  # ids, deck names and the like
    front: list[int] = field(default_factory=list)  # the columns on each side of the author's cards
    back: list[int] = field(default_factory=list)
    guids: dict[int, str] = field(default_factory=dict)  # Anki's lasting key for each note, by row number


@dataclass
class Report:
    name: str
    read_as: list[str] = field(default_factory=list)
    skipped: dict[str, list[int]] = field(default_factory=dict)  # row numbers by cause
    changed: dict[str, list[int]] = field(default_factory=dict)
    media: int = 0
    advice: list[str] = field(default_factory=list)
    # The top of the table as it was split, for a person who is choosing columns.
    headings: list[str] = field(default_factory=list)
    sample: list[Line] = field(default_factory=list)

    def skip(self, row: int, cause: str) -> None:
        self.skipped.setdefault(cause, []).append(row)

    def note(self, row: int, change: str) -> None:
        self.changed.setdefault(change, []).append(row)

    def error(self, cause: str, flag: str = "") -> InputError:
        return InputError(f"{self.name}: {cause}", flag)

    def too_large(self, limit: str) -> InputError:
        return self.error(f"it has more than {limit}. Split it into smaller decks.")

    @property
    def warnings(self) -> list[str]:
        found = [f"Skipped {_rows(rows)}: {cause}." for cause, rows in self.skipped.items()]
        found += [f"In {_rows(rows)}, {change}." for change, rows in self.changed.items()]
        if self.media:
            found.append(
                f"Left out {self.media:,} {'picture or sound' if self.media == 1 else 'pictures or sounds'}."
            )
        return found + self.advice


def _rows(rows: list[int]) -> str:
    rows = sorted(set(rows))
    if len(rows) == 1:
        return f"1 row ({rows[0]})"
    return f"{len(rows):,} rows ({', '.join(map(str, rows[:8]))}{', …' if len(rows) > 8 else ''})"


def gather(rows: Iterable[tuple[int, list[str]]], report: Report) -> list[Line]:
    """The rows that hold something, within the limits."""
    lines = []
    cells_seen = marks = 0
    for number, cells in rows:
        cells_seen += len(cells)
        if cells_seen > MAX_CELLS:
            raise report.too_large(f"{MAX_CELLS:,} cells")
        marks += sum(map("".join(cells).count, _MARKS))
        if marks > MAX_MARKS:
            raise report.too_large(f"{MAX_MARKS:,} HTML tags, brackets and bars")
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > MAX_COLUMNS:
            raise row_error(report.name, number, f"there are more than {MAX_COLUMNS:,} columns.")
        if cells:
            lines.append(Line(number, cells))
            if len(lines) > MAX_ROWS:
                raise report.too_large(f"{MAX_ROWS:,} rows")
    return lines
