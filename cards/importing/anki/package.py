"""From a package to a deck, and to what its cards and reviews say of that deck."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import Any
from zipfile import ZipFile

from cards.content import SETTINGS
from cards.deck import RECOGNITION, Deck
from cards.importing import columns
from cards.importing.anki import own
from cards.importing.anki.collection import AnkiCard, AnkiNote, NoteType, open_collection
from cards.importing.anki.media import offer_media
from cards.importing.anki.sheets import Directed, QuestionSheet, chosen_columns, labels_of, question_sheets
from cards.importing.columns import ColumnPlan
from cards.importing.items import collect, fault
from cards.importing.languages import of_heading
from cards.importing.limits import MAX_ROWS
from cards.importing.markup import tidy
from cards.importing.progress import PastCard, PastProgress
from cards.importing.rows import SheetReader
from cards.importing.sheet import SAMPLE_ROWS, Choices, Line, Report, gather
from cards.item import Item

_NO_TITLE = ["Default"]  # the deck that every collection starts with
_DESCRIBED = 5  # kinds of card; chosen by judgement

Notes = list[tuple[AnkiNote, Line]]


def read_package(archive: ZipFile, choices: Choices, report: Report) -> Deck:
    """Rows are numbered in the order in which the notes were made."""
    with open_collection(archive, report) as collection:
        lines = gather(enumerate(collection.fields(), 1), report)
        notes, reviews = collection.notes(), collection.reviews()
    if not lines:
        raise report.error("it holds no cards.")
    offer_media(archive, report)
    by_type: dict[NoteType, Notes] = {}
    for line in lines:
        by_type.setdefault(notes[line.number - 1].type, []).append((notes[line.number - 1], line))
    groups = sorted(by_type.values(), key=len, reverse=True)
    report.headings = list(groups[0][0][0].type.fields)
    report.sample = [line for _, line in groups[0][:SAMPLE_ROWS]]
    shared = _shared_decks(notes)
    reading = _PackageItems(choices, report, len(shared))
    items = collect(reading.numbered(groups), report)
    report.read_as += ["Anki package", *reading.descriptions()]
    if not items:
        raise report.error(" ".join(["no note has both a prompt and an answer.", *report.warnings]))
    report.progress = PastProgress(reading.cards_among(items), reviews)
    title = "" if shared == _NO_TITLE else tidy(own.TITLE_JOINT.join(shared))
    return Deck(items, **reading.settings() | {"title": title})


def _shared_decks(notes: list[AnkiNote]) -> list[str]:
    """The names of those that hold every card, from the top down."""
    levels = zip(*{card.deck for note in notes for card in note.cards}, strict=False)
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]


class _PackageItems:
    """Makes the items of a package, and keeps what is learnt on the way.

    Attributes:
        top: How many levels of decks its cards have in common.
    """

    def __init__(self, choices: Choices, report: Report, top: int) -> None:
        self.choices, self.report, self.top = choices, report, top
        self._cards: list[tuple[Item, Directed]] = []
        self._sides = Counter[str]()
        self._languages = Counter[tuple[str, str]]()
        self._in_front: dict[str, bool] = {}  # of the columns that cards show: whether always there
        self._own_settings: dict[str, Any] = {}

    def numbered(self, groups: list[Notes]) -> Iterator[tuple[int, Item]]:
        for notes in groups:
            for row, item, cards in self._of_type(notes, is_main=notes is groups[0]):
                self._cards.append((item, cards))
                if len(self._cards) > MAX_ROWS:
                    raise self.report.too_large(f"{MAX_ROWS:,} items")
                yield row, item

    def _of_type(self, notes: Notes, is_main: bool) -> Iterator[tuple[int, Item, Directed]]:
        note_type = notes[0][0].type
        try:
            chosen = chosen_columns(note_type, self.choices)
        except columns.NoSuchColumn as error:
            if is_main:
                raise self.report.error(str(error)) from error
            chosen = ColumnPlan([], [])  # the choices were made for the commonest type
        if set(chosen.prompt) & set(chosen.answer):
            cause = "the prompt and the answer are the same column. Choose two different ones."
            raise self.report.error(cause, "--prompt, --answer")
        if not (chosen.prompt or chosen.answer) and (manifest := own.manifest_of(note_type)):
            yield from self._of_melil(notes, manifest)
            return
        for asked in question_sheets(notes, chosen, self.top, self.report):
            yield from self._of_sheet(
                asked, columns.with_others(asked.sheet, asked.plan(chosen), self.report)
            )

    def _of_sheet(self, asked: QuestionSheet, plan: ColumnPlan) -> Iterator[tuple[int, Item, Directed]]:
        question, sides = asked.question, asked.describe(plan)
        front, back = asked.names_of(question.front, plan), asked.names_of(question.back, plan)
        languages = _language(asked, question.prompt.field), _language(asked, question.answer.field)
        for row, item in SheetReader(asked.sheet, plan, self.choices, self.report):
            self._sides[sides] += 1
            self._languages[languages] += 1
            for name, _ in item.columns:
                if name in front or name in back or name in self._in_front:
                    self._in_front[name] = self._in_front.get(name, True) and name in front
            yield row, item, [] if plan.is_wide else asked.cards_of(row, item)

    def _of_melil(self, notes: Notes, manifest: dict[str, Any]) -> Iterator[tuple[int, Item, Directed]]:
        self._own_settings = self._own_settings or dict(manifest["settings"])
        self.report.settings = self._own_settings.keys() & SETTINGS
        for note, line in notes:
            fields = dict(zip(note.type.fields, line.cells, strict=False))
            labels = labels_of(note, (note.cards or [AnkiCard(0, 0)])[0], self.top)
            fields |= {
                name: text for name, text in zip((own.LABELS, own.SUBDECK), labels, strict=True) if text
            }
            item = own.own_item(fields, manifest["columns"], self.report.files.take)
            if cause := fault(item):
                self.report.skip(line.number, cause)
            else:
                self._sides["Exported by Melil"] += 1
                yield line.number, item, [(card, RECOGNITION) for card in note.cards]

    def descriptions(self) -> Iterator[str]:
        for place, (sides, count) in enumerate(self._sides.most_common(_DESCRIBED)):
            yield f"In {count:,} other item{'s' * (count > 1)}: {sides}" if place else sides

    def settings(self) -> dict[str, Any]:
        [(languages, _)] = self._languages.most_common(1) or [(("", ""), 0)]
        found: dict[str, Any] = {
            "prompt_language": languages[0],
            "answer_language": languages[1],
            # A column that any card hides may give that card's answer away.
            "with_prompt": tuple(name for name, always in self._in_front.items() if always),
            "after_answer": tuple(name for name, always in self._in_front.items() if not always),
        }
        for name in self._own_settings.keys() & SETTINGS:
            value, kind = self._own_settings[name], type(getattr(Deck, name))
            found[name] = tuple(map(str, value)) if kind is tuple else kind(value)
        return found

    def cards_among(self, items: tuple[Item, ...]) -> dict[int, PastCard]:
        """The cards of a note that only repeats another count for that one's item."""
        kept = {item.id: item.prompt for item in items if item.id}
        alike = {_text(item): kept[item.id] for item, _ in self._cards if item.id in kept}
        return {
            card.id: PastCard(prompt, direction, card.is_suspended)
            for item, cards in self._cards
            if (prompt := kept.get(item.id) or alike.get(_text(item)))
            for card, direction in cards
            if card.id
        }


def _text(item: Item) -> tuple[str, tuple[str, ...]]:
    return item.identity, item.answers


def _language(asked: QuestionSheet, field: str) -> str:
    """That in which the card reads the field aloud, or else one that the field is named for."""
    spoken = (each.language for each in asked.question.spoken if each.field == field)
    return next(spoken, "") or of_heading(field)
