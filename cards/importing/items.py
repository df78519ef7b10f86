"""From rows to items."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from cards.cells import Cell
from cards.ids import ID_COLUMN, declared_id, note_id
from cards.importing import cloze, grammar, headings
from cards.importing.columns import ColumnPlan, label
from cards.importing.limits import MAX_ANSWERS, MAX_DELETIONS, MAX_ITEMS, MAX_ROWS, MAX_TAGS, MAX_TEXT
from cards.importing.markup import read_cell
from cards.importing.sheet import Choices, Line, Report, Sheet
from cards.item import Item
from cards.tables import row_error
from cards.text import split_cell, truth, unshield

_FORMULA_ERRORS = {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#ERROR!", "#NV", "#WERT!", "#BEZUG!"}
# UTF-8 that was once opened as cp1252, which turns ü into Ã¼.
_GARBLED = re.compile("[ÃÐÑ][\x80-\xbf‚„…†‡‰‹‘’“”•–—™šœžŸŒŠŽ]|â€")
_BRACKETED = re.compile(r"(\([^()]*\)|\[[^\[\]]*\])")


def split_tags(cell: str) -> tuple[str, ...]:
    return _distinct(cell.split(";"))


def split_answers(cell: str) -> tuple[str, ...]:
    return _distinct(split_cell(cell))


def _distinct(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, parts))))


def fault(item: Item) -> str:
    """Why this cannot be in a deck, if it cannot."""
    if not item.prompt or not item.answers:
        return "no answer" if item.prompt else "no prompt"
    texts = (item.prompt, item.lemma, item.definition, item.high_context, item.low_context)
    if max(*map(len, texts), sum(map(len, item.answers)), sum(map(len, item.tags))) > MAX_TEXT:
        return f"more than {MAX_TEXT:,} characters in a field"
    if len(item.answers) > MAX_ANSWERS or len(item.tags) > MAX_TAGS:
        return f"more than {MAX_ANSWERS} answers or {MAX_TAGS} tags"
    return ""


class SheetReader:
    """Makes the items of one sheet by a plan, and reports the rows that it skips or mends."""

    def __init__(self, sheet: Sheet, plan: ColumnPlan, choices: Choices, report: Report) -> None:
        self.sheet, self.plan, self.choices, self.report = sheet, plan, choices, report
        self.width = len(sheet.headings) or headings.usual_width(sheet.lines)
        self.forms = {c: re.sub(r"(?i)^form ", "", re.sub("_+", " ", label(sheet, c))) for c in plan.answer}
        self.asked_field = sum(column not in sheet.reserved for column in range(plan.prompt[0]))
        self.form_tags = {column: grammar.tags(form) for column, form in self.forms.items()}

    def __iter__(self) -> Iterator[tuple[int, Item]]:
        """Sound items, each with its row's number."""
        made = count(1)
        for line in self.sheet.lines:
            for item in self._items(self._mended(line)):
                if next(made) > MAX_ROWS:  # one row can make many, and the skipped ones cost time too
                    raise self.report.too_large(f"{MAX_ROWS:,} items")
                if cause := fault(item):
                    self.report.skip(line.number, cause)
                elif not self.plan.is_deck_csv and _FORMULA_ERRORS & {item.prompt, item.answer}:
                    self.report.skip(line.number, "a spreadsheet's error, such as #N/A")
                else:
                    if _GARBLED.search(f"{item.prompt} {item.answer}"):
                        self.report.note(line.number, "letters look garbled, as when ü is saved as Ã¼")
                    yield line.number, item

    def _mended(self, line: Line) -> Line:
        """Deal with more cells than the table has columns: nearly always a separator left unquoted."""
        separator = self.sheet.separator
        extra = any(line.cell(c) for c in range(self.width, len(line.cells)) if c not in self.sheet.reserved)
        if not extra or not separator or self.sheet.declared or self.width < 2:
            return line
        if self.plan.is_deck_csv:
            cause = f"there are {len(line.cells)} cells under {self.width} headings."
            advice = "Put a cell that holds the separator in quotation marks."
            raise row_error(self.report.name, line.number, f"{cause} {advice}")
        if (
            self.width == 2
            and separator not in "\t;|"
            and self.plan.prompt + self.plan.answer in ([0, 1], [1, 0])
        ):
            self.report.note(line.number, "the separator comes again, and was kept in the second column")
            joint = ", " if separator == "," else separator
            return Line(line.number, [line.cells[0], joint.join(filter(None, line.cells[1:]))])
        if self.sheet.headings or (self.width == 2 and max(self.plan.prompt + self.plan.answer) < 2):
            self.report.note(line.number, "there are more cells than usual, and the last were ignored")
        return line

    def _items(self, line: Line) -> Iterator[Item]:
        fields = list(map(unshield, line.cells)) if self.plan.is_deck_csv else line.cells
        cells = dict(
            enumerate(
                self.report.files.named_cell(f) or read_cell(f, self.sheet.markup, self.report.files.take)
                for f in fields
            )
        )
        line = Line(line.number, [cell.text for cell in cells.values()])
        used = {*self.plan.prompt, *self.plan.answer, *self.plan.details.values(), *self.sheet.reserved}
        others = tuple(
            (label(self.sheet, c), cell) for c, cell in cells.items() if c not in used and cell.text
        )
        for item in self._sides(line, fields, cells):
            yield replace(item, columns=others) if others else item

    def _sides(self, line: Line, fields: list[str], cells: dict[int, Cell]) -> Iterator[Item]:
        head, *qualifiers = map(line.cell, self.plan.prompt)
        answers = {column: line.cell(column) for column in self.plan.answer}
        written = "".join(fields[self.plan.prompt[0] :][:1])  # a formula would hide its deletions
        if cloze.OPENING.search(written) and not (self.plan.is_deck_csv and any(answers.values())):
            yield from self._deletions(line, written)
        elif self.plan.is_wide:
            yield from self._forms(line, head.strip("* "), qualifiers, answers)
        else:
            (answer,) = answers.values()
            item = self._detailed(line, Item(_composed(head, qualifiers), self._answers(answer)))
            front, back = (cells.get(side[0], Cell()) for side in (self.plan.prompt, self.plan.answer))
            yield replace(
                item,
                prompt_html="" if qualifiers else front.html,
                answer_html=back.html if item.answers[:1] == (back.text,) else "",
            )

    def _deletions(self, line: Line, text: str) -> Iterator[Item]:
        if "::image-occlusion:" in text:
            self.report.skip(line.number, "the card is a picture")
        elif len(text) > 2 * MAX_TEXT:
            self.report.skip(line.number, fault(Item(text, (text,))))
        elif len(cloze.OPENING.findall(text)) > MAX_DELETIONS:
            self.report.skip(line.number, f"more than {MAX_DELETIONS} cloze deletions")
        elif cards := list(cloze.cloze_cards(text)):
            for number, prompt, answer in cards:
                front, back = (
                    read_cell(side, self.sheet.markup, self.report.files.take) for side in (prompt, answer)
                )
                item = Item(front.text, self._answers(back.text), id=self._id(line, f"c{number}"))
                yield replace(item, prompt_html=front.html, answer_html=back.html)
        else:
            self.report.skip(line.number, "a cloze deletion is not closed, or is nested too deep")

    def _forms(self, line: Line, lemma: str, qualifiers: list[str], cells: dict[int, str]) -> Iterator[Item]:
        forms = {column: cell for column, cell in cells.items() if cell.strip("-–— ")}
        if not forms:
            self.report.skip(line.number, "no answer")
        shared = [tag for qualifier in qualifiers for tag in grammar.tags(qualifier)]
        for column, form in forms.items():
            tags = _distinct([*shared, *self.form_tags[column]])
            prompt = _composed(lemma, [*qualifiers, self.forms[column]])
            yield Item(prompt, self._answers(form), lemma, tags, id=self._id(line, self.forms[column]))

    def _detailed(self, line: Line, item: Item) -> Item:
        cells = {key: line.cell(column) for key, column in self.plan.details.items()}
        quiz, tags = cells.pop("quiz", ""), cells.pop("tags", "")
        if quiz and truth(quiz) is None:
            raise row_error(self.report.name, line.number, f"quiz is {quiz[:40]!r}. Write true or false.")
        cells["id"] = declared_id(cells.pop(ID_COLUMN, "")) or self._id(line)
        return Item(item.prompt, item.answers, tags=split_tags(tags), quiz=bool(truth(quiz)), **cells)

    def _id(self, line: Line, part: str = "") -> str:
        return note_id(self.sheet.guids.get(line.number, ""), self.asked_field, part)

    def _answers(self, cell: str) -> tuple[str, ...]:
        # Outside Melil's own format, the bars in |x| and P(A|B) are text.
        parts = cell.split("|")
        is_list = len(parts) > 1 and all(map(_stands_alone, parts))
        answers = split_answers(cell) if self.plan.is_deck_csv or is_list else _distinct([cell])
        if not self.choices.alternatives:
            return answers
        return _distinct([*answers, *(part for answer in answers for part in self._divided(answer))])

    def _divided(self, answer: str) -> list[str]:
        """Split at the chosen characters, except inside brackets."""
        parts = [""]
        for index, piece in enumerate(_BRACKETED.split(answer)):
            first, *more = (
                [piece] if index % 2 else re.split(f"[{re.escape(self.choices.alternatives)}]", piece)
            )
            parts[-1] += first
            parts += more
        return parts


def _stands_alone(part: str) -> bool:
    return bool(part.strip()) and part.count("(") == part.count(")") and part.count('"') % 2 == 0


def _composed(head: str, qualifiers: list[str]) -> str:
    inside = ", ".join(filter(None, qualifiers))
    return f"{head} ({inside})" if head and inside else head


def collect(numbered: Iterable[tuple[int, Item]], report: Report) -> tuple[Item, ...]:
    """Items in the order of their rows, with distinct prompts."""
    unique: dict[tuple[str, tuple[str, ...]], tuple[int, Item]] = {}
    for row, item in numbered:
        key = item.identity, item.answers
        if key in unique:
            report.skip(row, "the same as an earlier row")
        unique.setdefault(key, (row, item))
        if len(unique) > MAX_ITEMS:
            raise row_error(report.name, row, f"a deck holds up to {MAX_ITEMS:,} items. Split it.")
    ordered = sorted(unique.items(), key=lambda entry: entry[1][0])
    senses: dict[str, list[str]] = {}
    for (prompt, answers), _ in ordered:
        senses.setdefault(prompt, []).extend(answers)
    numbers: dict[str, Iterator[int]] = {}
    items = []
    for (prompt, answers), (row, item) in ordered:
        if len(senses[prompt]) > len(answers):
            # Nothing on the card says which sense is meant, so each accepts the others.
            lenient = replace(item, answers=_distinct([*answers, *senses[prompt][: MAX_ANSWERS + 1]]))
            item = item if fault(lenient) else lenient
            if prompt not in numbers:
                numbers[prompt] = count(2)
            else:
                number = next(n for n in numbers[prompt] if f"{prompt} ({n})" not in senses)
                item = replace(item, prompt=f"{item.prompt} ({number})")
                report.note(row, "the prompt repeats with another answer, and was numbered")
        items.append(item)
    # A row that was copied to make another has that one's id, so their text must tell them apart.
    uses = Counter(item.id for item in items)
    return tuple(replace(item, id="") if item.id and uses[item.id] > 1 else item for item in items)
