"""Tables as textbooks print them: a person or a case to a row, under the word and its tenses."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from cards.importing import grammar, headings
from cards.importing.markup import read_cell, tidy
from cards.importing.sheet import Line, Report, Sheet, gather

_FEWEST_ROWS = 2  # of persons, in one table
_HEAD_ROWS = 3  # the word, a mood and a tense
_ROW_TAGS = {"1", "2", "3", "NOM", "ACC", "GEN", "DAT", "ABL", "VOC", "INS", "ESS", "PRT"}
_NOTES = headings.KNOWN - headings.QUALIFIERS - {"form", "conjugation", "conjugated", "inflected"}
_SIDES, _OTHERS = ("word", "tense", "person", "form"), ("meaning", "note")


def unstacked(sheet: Sheet, report: Report) -> Sheet | None:
    """With a form to a row, under `_SIDES` and `_OTHERS`. None for any other sheet."""
    top = sheet.lines[:300]
    persons = list(filter(_is_person, top))
    if (
        sheet.declared
        or len(persons) <= _FEWEST_ROWS
        or 3 * len(persons) < sum(line.filled > 1 for line in top)
    ):
        return None
    if _is_person(top[0]) or any(headings.is_deck_csv(line.cells) for line in top):
        return None
    runs = [list(lines) for _, lines in groupby(sheet.lines, _is_person)]
    tables = [(list(map(_as_text, head)), body) for head, body in zip(runs[::2], runs[1::2], strict=False)]
    # A list of pronouns has headings such as Spanish and English, or a title that is no one word.
    if not _heads_forms(tables[0][0], len(tables)):
        return None
    for lines in [head[:-_HEAD_ROWS] for head, _ in tables] + runs[2 * len(tables) :]:
        for line in lines:
            report.skip(line.number, "not part of a table")
    rows = (row for head, body in tables for row in _forms(head[-_HEAD_ROWS:], body))
    report.read_as.append("Tables with a person or a case to a row")
    lines = gather(rows, report)
    others = [name * any(line.cell(at) for line in lines) for at, name in enumerate(_OTHERS, len(_SIDES))]
    return replace(sheet, lines=lines, headings=[*_SIDES, *others], declared=True)


def _as_text(line: Line) -> Line:
    return Line(line.number, [tidy(read_cell(cell[:200]).text) for cell in line.cells])


def _is_person(line: Line) -> bool:
    """A header may have a label in its corner, and has one in every other cell."""
    label, forms = line.cells[0], list(filter(None, line.cells[1:]))
    is_label = grammar.names_a_form(label) and not _ROW_TAGS.isdisjoint(grammar.tags(label))
    if not (forms and is_label) or grammar.is_phrase(label):
        return False
    return not all(len(f) > 3 and grammar.names_a_form(f) for f in forms)


def _heads_forms(head: list[Line], tables: int) -> bool:
    corner, *labels = head[-1].cells
    if any(map(grammar.names_a_form, labels)):
        return True
    words = [label for label in labels if not _heads_notes(label)]
    if len(words) < 2 and any(headings.meaning(label) & headings.KNOWN for label in labels):
        return False
    return tables > 1 or (bool(labels) and (not corner or _is_label(corner)))


def _heads_notes(label: str) -> bool:
    """Remarks or translations, which are kept with the forms of their row."""
    return bool(headings.meaning(label) & _NOTES) and not grammar.names_a_form(label)


def _is_label(cell: str) -> bool:
    return grammar.names_a_form(cell) or bool(headings.meaning(cell) & headings.QUALIFIERS)


def _forms(head: list[Line], body: list[Line]) -> Iterator[tuple[int, list[str]]]:
    columns = range(1, max(len(line.cells) for line in body))
    notes = [column for column in columns if _heads_notes(head[-1].cell(column))]
    above = {column: _above(head, column) for column in columns if column not in notes}
    for column, (word, tense, meaning) in above.items():
        for line in body:
            if line.cell(column).strip("-–— "):
                sides = [word, tense, line.cells[0]] if word else [line.cells[0], tense, ""]
                note = "\n".join(filter(None, map(line.cell, notes)))
                yield line.number, [*sides, line.cell(column), meaning, note]


def _above(head: list[Line], column: int) -> tuple[str, str, str]:
    """The word, the tense and the word's meaning that the head of a table gives one column."""
    lowest = head[-1]
    labels = list(filter(None, lowest.cells[1:]))
    cells = [lowest.cell(column), lowest.cells[0]]
    for line in reversed(head[:-1]):
        # Merged cells each stand over a repeat of the labels. Otherwise the row is a title.
        is_merged = len(set(labels)) < len(labels)
        cells += [next(filter(None, line.cells[column::-1]), "")] if is_merged else line.cells
    # One tense that is known makes tenses of its neighbours.
    is_tense = any(map(grammar.names_a_form, labels))
    tenses = [cell for at, cell in enumerate(cells) if grammar.names_a_form(cell) or (is_tense and not at)]
    words = [cell.strip("*# ") for cell in cells[is_tense:] if cell and not _is_label(cell)]
    word, meaning, *_ = [*words, "", ""]
    has_own_word = not is_tense and bool(lowest.cell(column)) and not _is_label(lowest.cell(column))
    return word, " ".join(reversed(tenses)).strip(), "" if has_own_word else meaning
