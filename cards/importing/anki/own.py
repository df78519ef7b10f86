"""The note type that Melil exports, which reads back to the same items."""

import json
import re
from typing import Any

from cards.cells import Cell
from cards.ids import ID_COLUMN, declared_id
from cards.importing.anki.collection import NoteType
from cards.importing.items import split_answers, split_tags
from cards.importing.markup import FindMedia, Markup, read_cell
from cards.item import DETAILS, Item

FORMAT = 1
# The columns for a note's tags and its deck. An item's own `tags` are morphemes.
LABELS, SUBDECK = "labels", "subdeck"
TITLE_JOINT = " › "  # for Anki's ::, between a deck and its subdeck
# The first fields, by what they hold. All are always there, since Anki updates no note whose fields changed.
FIELDS = {
    "prompt": "Prompt",
    "answer": "Answer",
    "others": "Other answers",
    "lemma": "Lemma",
    "tags": "Morphemes",
    "quiz": "Quiz only",
    "definition": "Definition",
    "high_context": "Telling sentence",
    "low_context": "Vague sentence",
    "id": ID_COLUMN,
}
_MANIFEST = re.compile(r"<!-- melil (\{[^<>]*\}) -->")


def manifest_comment(manifest: dict[str, Any]) -> str:
    """What a template carries of the deck's `settings`, and of the `columns` that its fields stand for."""
    text = json.dumps({"format": FORMAT, **manifest}, indent=0).replace("\n", " ")
    return "<!-- melil " + text.replace("<", r"\u003c").replace(">", r"\u003e") + " -->"


def manifest_of(note_type: NoteType) -> dict[str, Any] | None:
    """None for any other note type, a later Melil's too, which is then read by its templates."""
    if set(FIELDS.values()) <= set(note_type.fields) and len(note_type.templates) == 1:
        found = _MANIFEST.search(note_type.templates[0].front)
        if found and (manifest := json.loads(found[1]))["format"] <= FORMAT:
            return dict(manifest)
    return None


def own_item(fields: dict[str, str], columns: dict[str, str], media: FindMedia) -> Item:
    """`columns` gives the column of each field whose name Anki would not take."""
    cells = {name: read_cell(value, Markup.HTML, media) for name, value in fields.items()}
    own = {key: cells.pop(name, Cell()) for key, name in FIELDS.items()}
    details: dict[str, Any] = {key: own[key].text for key in DETAILS}
    return Item(
        prompt=own["prompt"].text,
        answers=tuple(dict.fromkeys(filter(None, (own["answer"].text, *split_answers(own["others"].text))))),
        prompt_html=own["prompt"].html,
        answer_html=own["answer"].html,
        columns=tuple((str(columns.get(name, name)), cell) for name, cell in cells.items() if cell.text),
        id=declared_id(own["id"].text),
        **details | {"tags": split_tags(details["tags"]), "quiz": bool(details["quiz"])},
    )
