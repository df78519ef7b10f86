"""From notes to sheets: one for the notes of a type whose cards show the same fields."""

import html
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from cards.deck import PRODUCTION, RECOGNITION
from cards.ids import note_id
from cards.importing import columns
from cards.importing.anki.collection import AnkiCard, AnkiNote, NoteType
from cards.importing.anki.own import LABELS, SUBDECK
from cards.importing.anki.questions import Question, Questions
from cards.importing.anki.templates import Reference
from cards.importing.columns import ColumnPlan
from cards.importing.markup import Markup
from cards.importing.sheet import Choices, Line, Report, Sheet
from cards.item import Item
from cards.tables import column_key

Directed = list[tuple[AnkiCard, str]]


@dataclass
class QuestionSheet:
    """The notes of which one question is asked.

    Attributes:
        is_repeat: Whether another of their cards has the same prompt. The answer's field is then named.
        views: What each column holds: the fields, then those that a card shows in a second way.
        cards: By row, each with the direction in which it asks the question.
    """

    type: NoteType
    question: Question
    is_repeat: bool
    views: list[Reference] = field(init=False)
    sheet: Sheet = field(init=False)
    cards: dict[int, Directed] = field(default_factory=dict)

    def __post_init__(self) -> None:
        prompt, answer, front, back, _ = self.question
        shown = dict.fromkeys(each.written for each in (prompt, answer, *front, *back) if each.field)
        first = {each.field: each for each in reversed(shown)}
        self.views = [first.get(name, Reference(name)) for name in self.type.fields]
        extras = [each for each in shown if each not in self.views]
        # A reading that no side shows is kept all the same.
        partial = {each.field for each in shown if {"kanji", "kana"} & {*each.filters}}
        partial -= {each.field for each in extras}
        extras += [Reference(name) for name in self.type.fields if name in partial]
        names = [f"{each.field} ({' '.join(each.filters) or 'whole'})" for each in extras]
        self.views += extras
        self.sheet = Sheet([], [*self.type.fields, *names, LABELS, SUBDECK], Markup.HTML, declared=True)

    def add(self, note: AnkiNote, line: Line, cards: Directed, top: int) -> None:
        """`top` is how many levels of decks the package's cards have in common."""
        values = dict(zip(self.type.fields, line.cells, strict=False))
        cells = [view.apply(values.get(view.field, "")) for view in self.views]
        cells += labels_of(note, cards[0][0], top)
        key = note.guid
        if self.is_repeat:
            named = self.sheet.headings[self.column(self.question.answer)]
            cells[self.column(self.question.prompt)] += f" ({html.escape(named)})"
            key = key and f"{key} {named}"
        self.sheet.lines.append(Line(line.number, cells))
        self.sheet.guids[line.number], self.cards[line.number] = key, cards

    def column(self, shown: Reference) -> int:
        """Past the last, for a side that is missing."""
        return self.views.index(shown.written) if shown.field else len(self.sheet.headings)

    def names_of(self, side: tuple[Reference, ...], plan: ColumnPlan) -> set[str]:
        """As an item calls those columns."""
        return {plan.others.get(self.column(each), "") for each in side}

    def describe(self, plan: ColumnPlan) -> str:
        prompt, answer = (
            ", ".join(columns.label(self.sheet, column) for column in side[:12])
            for side in (plan.prompt, plan.answer)
        )
        return (
            f"Cloze deletions: {prompt}" if self.question.is_cloze else f"Prompt: {prompt}. Answer: {answer}"
        )

    def cards_of(self, row: int, item: Item) -> Directed:
        """Of a cloze note's cards, each has an item of its own."""
        if not self.question.is_cloze:
            return self.cards[row]
        note = self.sheet.guids[row], self.column(self.question.prompt)
        return [each for each in self.cards[row] if note_id(*note, f"c{each[0].ordinal + 1}") == item.id]

    def plan(self, chosen: ColumnPlan) -> ColumnPlan:
        prompt, answer = self.column(self.question.prompt), self.column(self.question.answer)
        keys = list(map(column_key, self.type.fields))
        details = {key: keys.index(key) for key in ("lemma", "tags") if key in keys and "lemma" in keys}
        if self.question.is_cloze:
            answer = len(self.sheet.headings)
        return replace(
            chosen, prompt=chosen.prompt or [prompt], answer=chosen.answer or [answer], details=details
        )


def labels_of(note: AnkiNote, card: AnkiCard, top: int) -> list[str]:
    """Its tags and its subdeck, as HTML."""
    return [html.escape(text).replace("[", "&#91;") for text in (note.tags, "::".join(card.deck[top:]))]


def chosen_columns(note_type: NoteType, choices: Choices) -> ColumnPlan:
    fields = note_type.fields
    prompt, answer = (columns.chosen(each, fields, len(fields)) for each in (choices.prompt, choices.answer))
    return ColumnPlan(prompt, answer)


def question_sheets(
    notes: list[tuple[AnkiNote, Line]], chosen: ColumnPlan, top: int, report: Report
) -> list[QuestionSheet]:
    """Of the notes of one type."""
    note_type = notes[0][0].type
    questions = Questions(note_type, [line for _, line in notes], report)
    sheets: dict[tuple[Question, bool], QuestionSheet] = {}
    for note, line in notes:
        cards = list(questions.of(note, line))
        asked = _as_chosen(note_type, cards, chosen) if chosen.prompt or chosen.answer else _as_written(cards)
        if not asked:
            report.skip(line.number, "no prompt")
        prompts = set()
        for question, directed in asked.items():
            key = question, question.prompt.field in prompts
            prompts.add(question.prompt.field)
            if key not in sheets:
                sheets[key] = QuestionSheet(note_type, *key)
            sheets[key].add(note, line, directed, top)
    return list(sheets.values())


def _as_written(cards: list[tuple[AnkiCard, Question]]) -> dict[Question, Directed]:
    """A card is a question of its own, unless it repeats or reverses an earlier one."""
    asked: dict[Question, Directed] = {}
    for card, own in cards:
        earlier = ((question, way) for question in asked if (way := question.direction_of(own)))
        question, direction = next(earlier, (own, RECOGNITION))
        asked.setdefault(question, []).append((card, direction))
    return asked


def _as_chosen(
    note_type: NoteType, cards: list[tuple[AnkiCard, Question]], chosen: ColumnPlan
) -> dict[Question, Directed]:
    """One question. A card that shows one of its sides and hides the other counts for it."""
    first = cards[0][1] if cards else Question(Reference(""), Reference(""))
    shown = {each.field: each for each in reversed((first.prompt, first.answer))}
    prompt, answer = (
        [shown.get(note_type.fields[column], Reference(note_type.fields[column])) for column in side]
        for side in (chosen.prompt, chosen.answer)
    )
    prompt = prompt or [first.answer if first.prompt in answer else first.prompt]
    answer = answer or [first.prompt if first.answer in prompt else first.answer]
    is_same = prompt[0] == first.prompt
    front = tuple(each for each in first.front if is_same and each.field != answer[0].field)
    question = Question(prompt[0], answer[0], front, first.back + first.front * (not is_same))
    return {question: list(_directed(cards, question)) or [(AnkiCard(0, 0), RECOGNITION)]}


def _directed(cards: list[tuple[AnkiCard, Question]], question: Question) -> Iterator[tuple[AnkiCard, str]]:
    for card, own in cards:
        given, hidden = ({each.field for each in side} for side in (own.front, own.back))
        if question.prompt.field in given and (own.is_cloze or question.answer.field in hidden):
            yield card, RECOGNITION
        elif question.direction_of(own) == PRODUCTION:
            yield card, PRODUCTION
        else:
            yield card._replace(id=0), RECOGNITION
