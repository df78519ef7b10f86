"""One row of the deck editor. A field holds plain text, or HTML where its cell has markup."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from cards.cells import Cell
from cards.importing.items import distinct, fault, split_answers, split_tags
from cards.importing.markup import guess_markup, read_cell, source_of, tidy
from cards.item import DETAILS, Item
from cards.media.collecting import MediaFiles
from cards.pages.forms import AS_TYPED

_BLANK = Item("", ("",))
_RUBY = re.compile("<ruby>([^<]*)<rt>([^<]*)</rt></ruby>")
_SENTENCES = ("definition", "high_context", "low_context")


class EditorField(NamedTuple):
    """An input, and the saved cell that it edits."""

    input: forms.BoundField
    cell: Cell


def _text_field(label: str) -> forms.CharField:
    attrs = {"dir": "auto", "autocomplete": "off", "translate": "no", **AS_TYPED}
    return forms.CharField(label=label, required=False, widget=forms.TextInput(attrs))


class ItemForm(forms.Form):
    """What has no field here, and what was not changed, stays exactly as it was.

    Attributes:
        old: The item before the edit.
        offered: The pictures and sounds that a field may name.
        columns: From the name of a field to the column that it edits.
    """

    prompt = _text_field("Prompt")
    answer = _text_field("Answers")
    lemma = _text_field("Lemma")
    tags = _text_field("Tags")
    definition = _text_field("Definition")
    high_context = _text_field("Telling sentence")
    low_context = _text_field("Vague sentence")
    quiz = forms.BooleanField(label="Quiz only", required=False)
    remove = forms.BooleanField(required=False)

    def __init__(
        self, data: QueryDict | None, prefix: str, old: Item | None, columns: Sequence[str], files: MediaFiles
    ) -> None:
        super().__init__(data, prefix=prefix)
        self.old, self.offered = old or _BLANK, files
        others = (name for name in columns if name not in self.fields)
        self.columns = {f"column{number}": name for number, name in enumerate(others)}
        self.fields |= {field: _text_field(name) for field, name in self.columns.items()}
        for name in {*_SENTENCES, *(() if old else ["remove"])} - set(columns):
            del self.fields[name]
        self.initial = {name: self.old.cell(name).text for name in DETAILS} | {
            "prompt": _written(self.old.cell("prompt")),
            "answer": "|".join(_barred(_written(cell)) for cell in self._old_answers()),
            "quiz": self.old.quiz,
            **{field: _written(self.old.cell(name)) for field, name in self.columns.items()},
        }

    def editor_fields(self) -> Iterator[EditorField]:
        return (EditorField(field, self.old.cell(self.columns.get(field.name, field.name))) for field in self)

    def clean(self) -> None:
        if not self.errors and (item := self.item()) and (cause := fault(item)):
            raise forms.ValidationError(f"This item has {cause}.")

    def item(self) -> Item | None:
        """None for a row that is removed or empty."""
        typed = self.cleaned_data
        if typed.get("remove") or not any(value for value in typed.values() if isinstance(value, str)):
            return None
        prompt = self._cell(typed["prompt"], self.old.cell("prompt"))
        answers = [self._cell(part, *self._old_answers()) for part in split_answers(typed["answer"])]
        columns = dict(self.old.columns) | {
            name: self._cell(typed[field], self.old.cell(name)) for field, name in self.columns.items()
        }
        changed: dict[str, Any] = {
            name: tidy(typed[name]) for name in ("lemma", *_SENTENCES) if name in typed
        }
        changed |= {
            "prompt": prompt.text,
            "prompt_html": prompt.html,
            "answers": distinct(cell.text for cell in answers),
            "answer_html": answers[0].html if answers else "",
            "tags": split_tags(tidy(typed["tags"])),
            "quiz": typed.get("quiz", self.old.quiz),
            "columns": tuple((name, cell) for name, cell in columns.items() if cell.text),
        }
        return Item(**vars(self.old) | changed)

    def _old_answers(self) -> list[Cell]:
        return [self.old.cell("answer"), *map(Cell, self.old.answers[1:])]

    def _cell(self, typed: str, *before: Cell) -> Cell:
        unchanged = (cell for cell in before if _written(cell) == typed)
        found = next(unchanged, None) or (self.offered.has(typed) and self.offered.named_cell(typed))
        return found or read_cell(typed, guess_markup([typed]), self.offered.take)


def _written(cell: Cell) -> str:
    """The simplest way to write it that reads back the same."""
    source = source_of(cell).replace("\n", "<br>")
    simple = _RUBY.sub(r" \1[\2]", source).strip() if cell.html else cell.text
    return simple if simple == source or read_cell(simple, guess_markup([simple])) == cell else source


def _barred(answer: str) -> str:
    """Escape no more than a list needs, so that a formula keeps its single backslashes."""
    return re.sub(r"\\(?=[\\|]|$)|\|", r"\\\g<0>", answer)
