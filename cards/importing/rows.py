"""From rows to items."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from cards.cells import Cell
from cards.ids import ID_COLUMN, declared_id, note_id
from cards.importing import cloze, grammar, headings, own_format
from cards.importing.columns import ColumnPlan, is_answer_cut, label
from cards.importing.items import distinct, divided, fault, split_answers, split_tags
from cards.importing.limits import MAX_DELETIONS, MAX_MARKUP, MAX_ROWS
from cards.importing.markup import plain_cell, read_cell, tidy
from cards.importing.sheet import Choices, Line, Report, Sheet
from cards.item import Item
from cards.own_columns import HTML_SUFFIX
from cards.tables import column_key, row_error
from cards.text import truth, unshield

_FORMULA_ERRORS = {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#ERROR!", "#NV", "#WERT!", "#BEZUG!"}
# UTF-8 that was once opened as cp1252, which turns ü into Ã¼.
_GARBLED = re.compile("[ÃÐÑ][\x80-\xbf‚„…†‡‰‹‘’“”•–—™šœžŸŒŠŽ]|â€")


class SheetReader:
    """Makes the items of one sheet by a plan, and reports the rows that it skips or mends."""

    def __init__(self, sheet: Sheet, plan: ColumnPlan, choices: Choices, report: Report) -> None:
        self.sheet, self.plan, self.choices, self.report = sheet, plan, choices, report
        self.width = len(sheet.headings) or headings.usual_width(sheet.lines)
        self.is_answer_cut = is_answer_cut(sheet, plan)
        self.forms = {c: re.sub(r"(?i)^form ", "", re.sub("_+", " ", label(sheet, c))) for c in plan.answer}
        self.asked_field = sum(column not in sheet.reserved for column in range(plan.prompt[0]))
        self.form_tags = {column: grammar.tags(form) for column, form in self.forms.items()}
        kinds = (headings.meaning(label(sheet, column)) & headings.QUALIFIERS for column in plan.prompt[1:])
        self.has_form_rows = len(plan.prompt) > 1 and all(kinds) and "lemma" not in plan.details
        marked = own_format.markup_columns(sheet)
        # Where any column has a twin for its markup, every column is plain text.
        self.twins = {
            column: marked.get(column_key(unshield(heading)) + HTML_SUFFIX, len(sheet.headings))
            for column, heading in enumerate(sheet.headings if marked else ())
        }

    def __iter__(self) -> Iterator[tuple[int, Item]]:
        """Sound items, each with its row's number."""
        made = count(1)
        for line in self.sheet.lines:
            for item in self._items(self._mended(line)):
                if next(made) > MAX_ROWS:  # one row can make many, and the skipped ones cost time too
                    raise self.report.too_large(f"{MAX_ROWS:,} items")
                if cause := fault(item):
                    is_empty = not (item.prompt and item.answers)
                    self.report.skip(line.number, (is_empty and self._why_empty(line)) or cause)
                elif not self.plan.is_deck_csv and _FORMULA_ERRORS & {item.prompt, item.answer}:
                    self.report.skip(line.number, "a spreadsheet's error, such as #N/A")
                else:
                    if _GARBLED.search(f"{item.prompt} {item.answer}"):
                        self.report.note(line.number, "letters look garbled, as when ü is saved as Ã¼")
                    yield line.number, item

    def _why_empty(self, line: Line) -> str:
        """Where more can be said than that a side is missing."""
        if line.number in self.sheet.undivided:
            advice = "If it continues the card above, join such lines (--join-lines)"
            return f"the line has no separator ({self.sheet.separator!r}). {advice}"
        fields = map(line.cell, (self.plan.prompt[0], self.plan.answer[0]))
        if any(field[:1] == "<" and "src=" not in field and not self._read(field).text for field in fields):
            return "a side holds only HTML tags. If they are the text, say so (--html no)"
        return ""

    def _mended(self, line: Line) -> Line:
        """Deal with more cells than the table has columns: nearly always a separator left unquoted."""
        separator = self.sheet.separator
        if self.plan.is_deck_csv:
            line = Line(line.number, list(map(unshield, line.cells)))
        extra = any(line.cell(c) for c in range(self.width, len(line.cells)) if c not in self.sheet.reserved)
        if not extra or not separator or self.sheet.declared or self.width < 2:
            return line
        if self.plan.is_deck_csv:
            cause = f"there are {len(line.cells)} cells under {self.width} headings."
            advice = "Put a cell that holds the separator in quotation marks."
            raise row_error(self.report.name, line.number, f"{cause} {advice}")
        if self.is_answer_cut:
            self.report.note(line.number, "the separator comes again, and was kept in the second column")
            joint = ", " if separator == "," else separator
            return Line(line.number, [line.cells[0], joint.join(filter(None, line.cells[1:]))])
        if self.sheet.headings or (self.width == 2 and max(self.plan.prompt + self.plan.answer) < 2):
            self.report.note(line.number, "there are more cells than usual, and the last were kept apart")
        return line

    def _items(self, line: Line) -> Iterator[Item]:
        named = ((name, self._cell(line, column)) for column, name in self.plan.others.items())
        others = tuple((name, cell) for name, cell in named if cell.text)
        for item in self._sides(line):
            yield replace(item, columns=others) if others else item

    def _sides(self, line: Line) -> Iterator[Item]:
        first, *more = self.plan.prompt
        has_own_answer = self.plan.is_deck_csv and any(map(line.cell, self.plan.answer))
        if cloze.OPENING.search(line.cell(first)) and not has_own_answer:
            yield from self._deletions(line, line.cell(first))
            return
        head, qualifiers = self._cell(line, first), [self._text(line, column) for column in more]
        if self.plan.is_wide or self.has_form_rows:
            yield from self._forms(line, tidy(head.text).strip("* "), qualifiers)
        else:
            yield self._detailed(line, self._item(line, _composed(head, qualifiers), self.plan.answer[0]))

    def _cell(self, line: Line, column: int, field: str | None = None) -> Cell:
        field = line.cell(column) if field is None else field
        if column not in self.twins:
            return self._read(field)
        marked = own_format.marked_cell(field, line.cell(self.twins[column]), self.report.files.take)
        if marked is None:
            self.report.note(line.number, "the text differs from its _html column, which was left out")
        return marked or plain_cell(field)

    def _read(self, field: str) -> Cell:
        if self.twins:
            return plain_cell(field)
        files = self.report.files
        return files.named_cell(field) or read_cell(field, self.sheet.markup, files.take)

    def _text(self, line: Line, column: int) -> str:
        return tidy(self._read(line.cell(column)).text)

    def _item(self, line: Line, prompt: Cell, column: int) -> Item:
        field = line.cell(column)
        first, *others = (split_answers(field) or [""]) if self.plan.is_deck_csv else [field]
        return self._paired(prompt, self._cell(line, column, first), *map(self._read, others))

    def _paired(self, prompt: Cell, *answers: Cell) -> Item:
        texts = distinct(part for cell in answers for part in divided(cell.text, self.choices.alternatives))
        return Item(prompt.text, texts, prompt_html=prompt.html, answer_html=answers[0].html)

    def _deletions(self, line: Line, text: str) -> Iterator[Item]:
        if "::image-occlusion:" in text:
            self.report.skip(line.number, "the card hides part of a picture")
        elif len(text) > MAX_MARKUP // 2:
            self.report.skip(line.number, fault(Item(text, (text,))))
        elif len(cloze.OPENING.findall(text)) > MAX_DELETIONS:
            self.report.skip(line.number, f"more than {MAX_DELETIONS} cloze deletions")
        elif cards := list(cloze.cloze_cards(text)):
            for number, prompt, answer in cards:
                item = self._paired(self._read(prompt), self._read(answer))
                yield replace(item, id=self._id(line, f"c{number}"))
        else:
            self.report.skip(line.number, "a cloze deletion is not closed, or is nested too deep")

    def _forms(self, line: Line, lemma: str, qualifiers: list[str]) -> Iterator[Item]:
        filled = [column for column in self.plan.answer if line.cell(column).strip("-–— ")]
        if not filled:
            self.report.skip(line.number, "no answer")
        shared = [tag for qualifier in qualifiers for tag in grammar.tags(qualifier)]
        for column in filled:
            form, tags = (self.forms[column], self.form_tags[column]) if self.plan.is_wide else ("", ())
            item = self._item(line, _composed(Cell(lemma), [*qualifiers, form]), column)
            item = replace(item, id=self._id(line, form)) if self.plan.is_wide else self._detailed(line, item)
            # A table that names no word has its pronouns first.
            yield (
                item
                if grammar.is_pronoun(lemma)
                else replace(item, lemma=lemma, tags=distinct([*shared, *tags]))
            )

    def _detailed(self, line: Line, item: Item) -> Item:
        cells = {key: self._text(line, column) for key, column in self.plan.details.items()}
        quiz, tags = cells.pop("quiz", ""), cells.pop("tags", "")
        if quiz and truth(quiz) is None:
            raise row_error(self.report.name, line.number, f"quiz is {quiz[:40]!r}. Write true or false.")
        cells["id"] = declared_id(cells.pop(ID_COLUMN, "")) or self._id(line)
        return Item(**vars(item) | cells | {"tags": split_tags(tags), "quiz": bool(truth(quiz))})

    def _id(self, line: Line, part: str = "") -> str:
        return note_id(self.sheet.guids.get(line.number, ""), self.asked_field, part)


def _composed(head: Cell, qualifiers: list[str]) -> Cell:
    if not (head.text and (inside := ", ".join(filter(None, qualifiers)))):
        return head
    return Cell(f"{head.text} ({inside})", head.html and f"{head.html} ({html.escape(inside, quote=False)})")
