"""A deck as deck CSV, which imports back to the same items."""

import csv
import html
import io

from cards.deck import Deck
from cards.ids import ID_COLUMN, id_from
from cards.importing.markup import read_cell
from cards.item import DETAILS, Item
from cards.text import join_cell, shield


def deck_csv(deck: Deck, *, spare_ids: bool = False) -> str:
    """With `spare_ids`, the ids are left out if reading the file would give the same ones anyway."""
    used = [column for column in DETAILS if any(getattr(item, column) for item in deck.items)]
    if not spare_ids or any(item.id != id_from(item.prompt) for item in deck.items):
        used.append(ID_COLUMN)
    out = io.StringIO()
    writer = csv.DictWriter(out, ["prompt", "answer", *used], extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for item in deck.items:
        writer.writerow({column: shield(_escape(cell)) for column, cell in item_cells(item).items()})
    return out.getvalue()


def _escape(text: str) -> str:
    if read_cell(text).text == text:
        return text
    return html.escape(text, quote=False).replace("[", "&#91;").replace("\\", "&#92;").replace("$", "&#36;")


def item_cells(item: Item) -> dict[str, str]:
    return {
        "prompt": item.prompt,
        "answer": join_cell(item.answers),
        "lemma": item.lemma,
        "tags": ";".join(item.tags),
        "quiz": "true" if item.quiz else "false",
        "definition": item.definition,
        "high_context": item.high_context,
        "low_context": item.low_context,
        ID_COLUMN: item.id,
    }
