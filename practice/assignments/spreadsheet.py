"""The grid as a CSV. Each count has a column of its own, since a spreadsheet reads 3/6 as a date."""

import csv
import io
import re
from collections.abc import Callable, Sequence

from cards.text import shield
from practice.assignments.progress import Homework, HomeworkProgress, progress_table
from practice.models import Membership
from students.days import Calendar

_PER_READING = 100  # pupils
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|january|february|march|april|june|july|august"
_MONTH += "|september|october|november|december"
# Usernames such as 007, 3-6, 1e5 and may12, which a spreadsheet would turn into a number or a date.
_CONVERTED = re.compile(rf"(?=.*\d)(?:[\d.+-]|(?<=\d)e(?=[\d+-])|{_MONTH})+|true|false", re.IGNORECASE)

Column = Callable[[HomeworkProgress], object]


def grid_csv(homework: Sequence[Homework], seats: Sequence[Membership], calendar: Calendar) -> bytes:
    columns = [_columns(each, calendar) for each in homework]
    text = io.StringIO()
    writer = csv.writer(text)
    headings = (
        shield(f"{title}: {name}")
        for title, own in zip(_titles(homework), columns, strict=True)
        for name in own
    )
    writer.writerow(["learner", *headings])
    for start in range(0, len(seats), _PER_READING):
        batch = seats[start : start + _PER_READING]
        for seat, row in zip(batch, progress_table(homework, batch), strict=True):
            cells = (column(cell) for cell, own in zip(row, columns, strict=True) for column in own.values())
            writer.writerow([_as_text(str(seat.learner.user)), *cells])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _titles(homework: Sequence[Homework]) -> list[str]:
    """No two are the same."""
    plain = [f"{each.assignment.title} (due {each.assignment.due_on})" for each in homework]
    return [
        f"{title} {plain[:at].count(title) + 1}" if title in plain[:at] else title
        for at, title in enumerate(plain)
    ]


def _columns(homework: Homework, calendar: Calendar) -> dict[str, Column]:
    def once_begun(column: Column) -> Column:
        """A 0 would count in an average."""
        return lambda cell: column(cell) if cell.tries else ""

    return {
        "status": lambda cell: cell.status,
        f"items {homework.counted}": once_begun(lambda cell: len(cell.achieved)),
        "items in all": lambda cell: cell.total,
        "wrong answers": once_begun(lambda cell: cell.wrong),
        f"finished ({calendar.zone})": lambda cell: (
            f"{calendar.local(cell.finished_at):%Y-%m-%d %H:%M}" if cell.finished_at else ""
        ),
        "notes": lambda cell: "; ".join(cell.caveats),
    }


def _as_text(name: str) -> str:
    return f"'{name}" if _CONVERTED.fullmatch(name) else shield(name)
