"""What each of a note's cards asks. A card may show many fields, and an item has one on each side."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cards.deck import PRODUCTION, RECOGNITION
from cards.importing import headings
from cards.importing.anki.collection import AnkiCard, AnkiNote, NoteType
from cards.importing.anki.templates import Reference, is_filled, references
from cards.importing.limits import MAX_LAYOUT_CHARACTERS
from cards.importing.sheet import Line, Report

_SAMPLE = 300  # notes; chosen by judgement
_NO_WORDS = re.compile(r"(?:<[^<>]*+>|\[sound:[^\[\]]*+\]|&nbsp;|\s)*+")
_ALWAYS_FILLED = ("Type", "Deck", "Card", "CardFlag", "CardID")


class Question(NamedTuple):
    """The fields of a card.

    Attributes:
        prompt, answer: Both the same field, on a cloze card. An empty one is missing.
        front, back: All that is on each side. What must be typed or asked for counts as on the back.
        spoken: What is read aloud.
    """

    prompt: Reference
    answer: Reference
    front: tuple[Reference, ...] = ()
    back: tuple[Reference, ...] = ()
    spoken: tuple[Reference, ...] = ()

    @property
    def is_cloze(self) -> bool:
        return "cloze" in self.prompt.filters

    def direction_of(self, card: "Question") -> str:
        """That in which the card asks this question, if it does."""
        if (card.prompt.field, card.answer.field) == (self.prompt.field, self.answer.field):
            return RECOGNITION if self.is_cloze or card.answer.written == self.answer.written else ""
        shown, hidden = ({each.field for each in side} for side in (card.front, card.back))
        is_reverse = self.answer.field in shown and self.prompt.field in hidden - shown
        return PRODUCTION if is_reverse else ""


class Questions:
    """Reads the cards of one note type. Its notes' `lines` show which fields are worth asking."""

    def __init__(self, note_type: NoteType, lines: Sequence[Line], report: Report) -> None:
        self.type, self.report = note_type, report
        sample = lines[:: len(lines) // _SAMPLE + 1]
        self._same_throughout = {
            name
            for column, name in enumerate(note_type.fields)
            if len(cells := [cell for line in sample if (cell := line.cell(column))]) > 3
            and len(set(cells)) < max(2, min(len(cells) / 8, 12))
        }
        self._is_cloze = any("cloze:" in template.front for template in note_type.templates[:1])
        self._characters_read = 0
        self._sides = cache(self._read_template)
        self._question = cache(self._choose_sides)

    def of(self, note: AnkiNote, line: Line) -> Iterator[tuple[AnkiCard, Question]]:
        """Where the package lists no cards, those that Anki would make. They have the id 0."""
        values = dict(zip(self.type.fields, line.cells, strict=False))
        filled = frozenset(name for name, value in values.items() if is_filled(value))
        wordless = frozenset(name for name in filled if _NO_WORDS.fullmatch(values[name]))
        for card in note.cards or (AnkiCard(0, n) for n in range(len(self.type.templates))):
            template = 0 if self._is_cloze and len(self.type.templates) == 1 else card.ordinal
            special = {*_ALWAYS_FILLED, "Subdeck", f"c{card.ordinal + 1}", *["Tags"] * bool(note.tags)}
            if 0 <= template < len(self.type.templates):
                question = self._question(template, filled | (special - values.keys()), wordless)
                deletions = [each for each in question.front if "cloze" in each.filters]
                own = [each for each in deletions if _hides(values[each.field], card)]
                for each in own or deletions[:1]:
                    yield card, question._replace(prompt=each, answer=each)
                if question.prompt.field and not deletions:
                    yield card, question

    def _read_template(self, number: int, filled: frozenset[str]) -> list[list[Reference]]:
        template = self.type.templates[number]
        self._characters_read += len(template.front) + len(template.back)
        if self._characters_read > MAX_LAYOUT_CHARACTERS:
            raise self.report.error("its card templates are too long, for notes that differ so much.")
        return [
            [each for each in references(side, filled) if each.field in self.type.fields] for side in template
        ]

    def _choose_sides(self, number: int, filled: frozenset[str], wordless: frozenset[str]) -> Question:
        asked, told = self._sides(number, filled)
        front = [each for each in asked if each.is_in_view] or [each for each in asked if each.language]
        given = {each.written for each in front}
        later = [each for each in asked if each not in front] + told
        back = [each for each in later if each.is_typed or each.written not in given]
        back = [each for each in back if not each.language] or back

        def as_prompt(each: Reference) -> tuple[bool, ...]:
            return each.field in self._same_throughout, each.field in wordless, _is_aside(each.field)

        prompt = min(front, key=as_prompt, default=Reference(""))

        def as_answer(each: Reference) -> tuple[bool, ...]:
            is_named = bool(headings.meaning(each.field) & {*headings.ANSWERS, "english"})
            repeats = each.field == prompt.field
            return not each.is_typed, not each.is_in_view, repeats, *as_prompt(each), not is_named

        answer = min(back, key=as_answer, default=Reference(""))
        if answer.field == prompt.field and "furigana" in answer.filters:  # it is the reading that is asked
            answer = Reference(answer.field, ("kana",))
        spoken = [each for each in asked + told if each.language]
        return Question(prompt, answer, tuple(front), tuple(back), tuple(spoken))


def _hides(text: str, card: AnkiCard) -> bool:
    return not card.id or f"c{card.ordinal + 1}::" in text


def _is_aside(field: str) -> bool:
    return bool(headings.meaning(field) & headings.ASIDES)
