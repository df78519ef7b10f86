"""What every format is reduced to, what a person may choose, and what they are told."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from cards.errors import InputError
from cards.importing.limits import MAX_CELLS, MAX_COLLECTION_BYTES, MAX_MARKS, MAX_ROWS
from cards.importing.markup import Markup
from cards.importing.progress import PastProgress
from cards.media.collecting import MediaFiles
from cards.tables import MAX_COLUMNS, row_error

SAMPLE_ROWS = 5  # chosen by judgement
# Plain text is read in bulk. Each of these may begin something that takes a step of its own.
_MARKS = ("<", "&", "[", "(", "|", "$", "\\", "{{", "}}", "-->")


@dataclass(frozen=True)
class Choices:
    """Corrections to the importer's guesses. An empty one is left to the guess.

    Attributes:
        prompt, answer: Columns: a heading or number, a list (1,4) or a range (3-8).
        header: "yes" or "no".
        sheet: Of a workbook, by name or number.
        alternatives: Characters that divide an answer into several accepted ones.
        html: "yes" or "no": whether tags in the cells are markup.
        join_lines: "yes" makes a line with no separator part of the row above.
    """

    prompt: str = ""
    answer: str = ""
    separator: str = ""
    row_separator: str = ""
    encoding: str = ""
    header: str = ""
    sheet: str = ""
    alternatives: str = ""
    html: str = ""
    join_lines: str = ""


Rows = Iterable[tuple[int, list[str]]]


class Page(NamedTuple):
    """One sheet of a workbook, not yet read.

    Attributes:
        rows: Each with its number.
    """

    title: str
    is_visible: bool
    rows: Rows


class Line(NamedTuple):
    """A row of a file that holds something.

    Attributes:
        number: Its place in the file, for messages.
        cells: Stripped, with no empty ones at the end.
    """

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass
class Sheet:
    """A table from a file of any format, before its columns are chosen.

    Attributes:
        declared: Whether the file says what its columns are, as Anki's do. Then no row is a header.
        reserved: The columns of ids, deck names and the like.
        guids: Anki's lasting key for each note, by row number.
        labels: The names of the reserved columns that items keep.
        undivided: The numbers of the rows that have no separator.
    """

    lines: list[Line]
    headings: list[str] = field(default_factory=list)
    markup: Markup = Markup.UNDECLARED
    separator: str = ""
    declared: bool = False
    reserved: set[int] = field(default_factory=set)
    guids: dict[int, str] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    undivided: set[int] = field(default_factory=set)


@dataclass
class Report:
    """What a person is told about how their file was read.

    Attributes:
        name: The file's.
        read_as: The guesses and choices, a phrase for each.
        skipped, changed: Row numbers, by cause.
        columns: Those of an item that the file has, even if they are empty.
        settings: The deck's settings that the file states.
        files: The pictures and sounds that came with it.
        progress: Its cards and reviews, if it is an Anki package.
        headings, sample: The top of the table as it was split, for choosing columns.
    """

    name: str
    read_as: list[str] = field(default_factory=list)
    skipped: dict[str, list[int]] = field(default_factory=dict)
    changed: dict[str, list[int]] = field(default_factory=dict)
    columns: set[str] = field(default_factory=set)
    settings: set[str] = field(default_factory=set)
    advice: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    sample: list[Line] = field(default_factory=list)
    files: MediaFiles = field(default_factory=MediaFiles)
    progress: PastProgress | None = None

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
        return found + self.files.warnings + self.advice


def _rows(rows: list[int]) -> str:
    rows = sorted(set(rows))
    if len(rows) == 1:
        return f"1 row ({rows[0]})"
    return f"{len(rows):,} rows ({', '.join(map(str, rows[:8]))}{', …' if len(rows) > 8 else ''})"


def gather(rows: Rows, report: Report) -> list[Line]:
    """The rows that hold something, within the limits."""
    lines = []
    cells_seen = characters = marks = 0
    for number, cells in rows:
        cells_seen += len(cells)
        if cells_seen > MAX_CELLS:
            raise report.too_large(f"{MAX_CELLS:,} cells")
        characters += sum(map(len, cells))  # a workbook can repeat one long cell at no cost
        if characters > MAX_COLLECTION_BYTES:
            raise report.too_large(f"{MAX_COLLECTION_BYTES:,} characters")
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
