"""Which columns of a sheet make an item, and what they are called."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from cards.importing import cloze, extras, headings
from cards.importing.limits import MAX_KEPT_COLUMNS
from cards.importing.markup import read_cell, tidy
from cards.importing.sheet import Report, Sheet
from cards.own_columns import HTML_SUFFIX, SETTING_COLUMNS
from cards.tables import column_key
from cards.text import unshield


@dataclass(frozen=True)
class ColumnPlan:
    """Which columns of a sheet make an item.

    Attributes:
        prompt: Later ones go in brackets after the first.
        answer: Each makes an item of its own.
        details: By the field of `Item` that each fills.
        is_deck_csv: Whether the sheet is in Melil's own format.
        others: The names of the other columns that items keep.
    """

    prompt: list[int]
    answer: list[int]
    details: dict[str, int] = field(default_factory=dict)
    is_deck_csv: bool = False
    others: dict[int, str] = field(default_factory=dict)

    @property
    def is_wide(self) -> bool:
        return len(self.answer) > 1


class NoSuchColumn(LookupError):
    """A person chose a column that the sheet lacks."""


def with_others(sheet: Sheet, plan: ColumnPlan, report: Report, readings: Collection[int] = ()) -> ColumnPlan:
    """The plan, keeping the columns that it does not use. That beside a cloze deletion is a note on it."""
    asked = (line.cell(plan.prompt[0]) for line in sheet.lines)
    is_cloze = not plan.is_deck_csv and share(map(cloze.OPENING.search, asked)) > 0.5
    used = {
        *plan.prompt,
        *plan.answer[is_cloze:],
        *plan.details.values(),
        *sheet.reserved - set(sheet.labels),
    }
    unheaded = {column for line in sheet.lines for column, cell in enumerate(line.cells) if cell}
    names = {
        column: sheet.labels.get(column) or ("reading" if column in readings else label(sheet, column))
        for column in (() if is_answer_cut(sheet, plan) else unheaded)
    }
    for column, heading in enumerate(sheet.headings):
        if name := unshield(heading) if plan.is_deck_csv else heading_of(sheet, column):
            names[column] = name
        if plan.is_deck_csv and (
            column_key(name) in SETTING_COLUMNS or column_key(name).endswith(HTML_SUFFIX)
        ):
            used.add(column)
    kept = sorted(names.keys() - used)
    if len(kept) > MAX_KEPT_COLUMNS:
        report.advice.append(f"Only {MAX_KEPT_COLUMNS} of the {len(kept):,} other columns were kept.")
    distinct = extras.column_names(names[column] for column in kept[:MAX_KEPT_COLUMNS])
    return replace(plan, others=dict(zip(kept, distinct, strict=False)))


def is_answer_cut(sheet: Sheet, plan: ColumnPlan) -> bool:
    """Whether a third cell in a row is only more of the second, as after a comma that was left unquoted."""
    width = len(sheet.headings) or headings.usual_width(sheet.lines)
    is_punctuation = sheet.separator not in "\t;|" and not sheet.declared
    return width == 2 and is_punctuation and plan.prompt + plan.answer in ([0, 1], [1, 0])


def describe(sheet: Sheet, plan: ColumnPlan) -> str:
    def listed(columns: list[int]) -> str:
        return ", ".join(label(sheet, column) for column in columns[:12]) + ", …" * (len(columns) > 12)

    if all(cloze.OPENING.search(line.cell(plan.prompt[0])) for line in sheet.lines):
        return f"Cloze deletions: {listed(plan.prompt)}"
    sides = f"Prompt: {listed(plan.prompt)}. Answer: {listed(plan.answer)}"
    return f"{sides}. Also kept: {', '.join(plan.others.values())}" if plan.others else sides


def label(sheet: Sheet, column: int) -> str:
    return heading_of(sheet, column) or f"column {column + 1}"


def heading_of(sheet: Sheet, column: int) -> str:
    return tidy(read_cell(sheet.headings[column][:200]).text) if column < len(sheet.headings) else ""


def chosen(choice: str, names: Sequence[str], width: int) -> list[int]:
    keys = [column_key(name) for name in names]

    def one(text: str) -> int | None:
        text = text.strip()
        if re.fullmatch(r"[0-9]{1,4}", text):
            return int(text) - 1 if 1 <= int(text) <= width else None
        return keys.index(column_key(text)) if text and column_key(text) in keys else None

    if not choice.strip():
        return []
    if (whole := one(choice)) is not None:
        return [whole]
    found: list[int] = []
    for part in choice.split(","):
        start, _, end = part.partition("-")
        first, last = (one(part), one(part)) if one(part) is not None else (one(start), one(end))
        if first is None or last is None or first > last:
            listed = ", ".join(f"{number} {name[:30]}".strip() for number, name in enumerate(names[:30], 1))
            raise NoSuchColumn(
                f"there is no column {part[:40]!r}. The columns are {listed or f'1 to {width}'}."
            )
        found += range(first, last + 1)
    return list(dict.fromkeys(found))


def share(tests: Iterable[object]) -> float:
    results = [bool(test) for test in tests]
    return sum(results) / max(len(results), 1)
