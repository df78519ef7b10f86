"""A deck as an Anki package, which Melil reads back to the same items."""

import json
import re
import sqlite3
import time
from contextlib import closing
from hashlib import sha256
from itertools import count
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from cards.cells import Cell
from cards.content import SETTINGS
from cards.deck import Deck
from cards.importing.anki.own import FIELDS, LABELS, SUBDECK, TITLE_JOINT, manifest_comment
from cards.importing.markup import plain_cell, source_of
from cards.item import DETAILS, Item
from cards.media import formats
from cards.media.naming import ELEMENT
from cards.media_store import storing
from cards.text import join_cell

_STYLE = """.card { font: 24px/1.5 system-ui, sans-serif; text-align: center; }
.aside { margin-top: 0.6em; font-size: 0.75em; }
img { max-height: 50vh; }"""
_NOT_IN_A_FIELD_NAME = re.compile(r'[:{}"<>]|^[#/^\s]+')
# In a template these mean something else than a field.
_SPECIAL_FIELDS = ("FrontSide", "Tags", "Type", "Deck", "Subdeck", "Card", "CardFlag", "CardID")
_PORTABLE_NAME = re.compile(r"\w[\w .-]{0,60}")


def write_package(deck: Deck, out: IO[bytes], name: str) -> None:
    """Anki knows a note by the deck's `name` and the item's id, so a later package updates it."""
    import genanki  # few commands need it

    columns, files = _field_names(deck), _PackedFiles()
    note_type = genanki.Model(
        _anki_id(name, *columns),
        f"Melil {name}",
        [{"name": field} for field in (*FIELDS.values(), *columns)],
        [_template(deck, columns)],
        _STYLE,
    )
    top = deck.title.replace(TITLE_JOINT, "::") or name
    paths = ["::".join(filter(None, (top, item.cell(SUBDECK).text))) for item in deck.items]
    decks = [genanki.Deck(_anki_id(path), path) for path in dict.fromkeys(paths)]
    decks[0].add_model(note_type)
    # Not `write_to_file`, which sorts notes by subdeck, wants every picture on disk and leaves a file behind.
    with closing(sqlite3.connect(":memory:")) as database, ZipFile(out, "w") as archive:
        cursor, now = database.cursor(), time.time()
        ids = count(int(now * 1000) - 2 * len(deck.items))  # times to Anki, so not in the future
        genanki.Package(decks).write_to_db(cursor, now, ids)
        for place, (item, path) in enumerate(zip(deck.items, paths, strict=True)):
            fields = list(map(files.field, [*_own_cells(item), *map(item.cell, columns.values())]))
            tags, guid = item.cell(LABELS).text.split(), genanki.guid_for("melil", name, item.id)
            note = genanki.Note(note_type, fields, tags=tags, guid=guid, due=place)
            note.write_to_db(cursor, now, _anki_id(path), ids)
        database.commit()
        archive.writestr("collection.anki2", database.serialize(), ZIP_DEFLATED)
        archive.writestr("media", json.dumps(dict(enumerate(files.stored_names))))
        for number, stored_name in enumerate(files.stored_names.values()):
            archive.writestr(str(number), storing.read(stored_name))


class _PackedFiles:
    """Names the pictures and sounds of a package.

    Attributes:
        stored_names: By the name that each has in the package.
    """

    def __init__(self) -> None:
        self.stored_names: dict[str, str] = {}

    def field(self, cell: Cell) -> str:
        """A lone file keeps its own name, which is the cell's text."""
        keeps_name = (
            ELEMENT.fullmatch(cell.html)
            and formats.is_file_name(cell.text)
            and _PORTABLE_NAME.fullmatch(cell.text)
        )

        def in_anki(found: re.Match[str]) -> str:
            stored = found[1]
            name = cell.text if keeps_name and self.stored_names.get(cell.text, stored) == stored else stored
            self.stored_names[name] = stored
            return f"[sound:{name}]" if formats.is_sound(stored) else f'<img src="{name}">'

        return ELEMENT.sub(in_anki, source_of(cell if cell.html else plain_cell(cell.text)))


def _own_cells(item: Item) -> list[Cell]:
    special = {"others": join_cell(item.answers[1:]), "quiz": "yes" * item.quiz, "id": item.id}
    return [Cell(special[key]) if key in special else item.cell(key) for key in FIELDS]


def _field_names(deck: Deck) -> dict[str, str]:
    """From a name that Anki takes to each further column."""
    taken = {name.lower() for name in (*FIELDS.values(), *_SPECIAL_FIELDS)}
    names = {}
    for column in deck.columns:
        if column not in ("prompt", "answer", *DETAILS, LABELS, SUBDECK):
            name = _NOT_IN_A_FIELD_NAME.sub("", column).strip() or "Field"
            while name.lower() in taken:
                name += "+"
            taken.add(name.lower())
            names[name] = column
    return names


def _template(deck: Deck, columns: dict[str, str]) -> dict[str, Any]:
    field_of = FIELDS | {column: name for name, column in columns.items()}

    def side(column: str, language: str) -> str:
        marked = f' lang="{language}"' if language else ""
        return f'<div dir="auto"{marked}>{{{{{field_of[column]}}}}}</div>'

    def aside(column: str) -> str:
        name = field_of.get(column)
        return (
            f'{{{{#{name}}}}}<div class="aside" dir="auto">{{{{{name}}}}}</div>{{{{/{name}}}}}'
            if name
            else ""
        )

    settings = {name: getattr(deck, name) for name in SETTINGS}
    manifest = manifest_comment({"settings": settings, "columns": columns})
    front = [side("prompt", deck.prompt_language), *map(aside, deck.with_prompt), manifest]
    back = ["{{FrontSide}}", "<hr id=answer>", side("answer", deck.answer_language)]
    back += map(aside, ("others", *deck.after_answer))
    return {"name": "Card 1", "qfmt": "\n".join(front), "afmt": "\n".join(back)}


def _anki_id(*names: str) -> int:
    """From 2³⁰ to 2³¹, as genanki advises."""
    return 2**30 + int.from_bytes(sha256(json.dumps(names).encode()).digest()) % 2**30
