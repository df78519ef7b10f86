"""A file imported over a deck changes what it holds, and leaves what it lacks."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from html import escape

from cards.cells import Cell
from cards.deck import Deck
from cards.editing import extend, renew
from cards.ids import ID_COLUMN
from cards.importing import Report
from cards.importing.items import distinct
from cards.importing.limits import MAX_ANSWERS
from cards.importing.markup import html_cell, plain_cell
from cards.item import DETAILS, Item
from cards.media.naming import element, names_in
from cards.own_columns import HTML_SUFFIX
from cards.tables import column_key


def updated(deck: Deck, read: Deck, report: Report, former: Iterable[Item] = (), *, replacing: bool) -> Deck:
    """When `replacing`, the deck's other items go, and the settings that the file states are taken."""
    read = _spelled_as(deck, read)
    merged = (renew if replacing else extend)(deck, read.items, former)
    stated = {column_key(name) for name in (*read.columns, *report.columns)} | {
        side + HTML_SUFFIX
        for side in ("prompt", "answer")
        for cell in (item.cell(side) for item in read.items)
        if cell.html and cell != plain_cell(cell.text)
    }
    was = {item.id: item for item in deck.items}
    items = tuple(_completed(item, was.get(item.id, item), stated) for item in merged.items)
    settings = {
        name: getattr(deck, name) + tuple(new for new in getattr(read, name) if new not in deck.columns)
        for name in ("with_prompt", "after_answer")
    }
    settings |= {name: getattr(read, name) for name in report.settings if replacing}
    return replace(merged, items=items, **settings)


def _spelled_as(deck: Deck, read: Deck) -> Deck:
    """A file's `Note` is the deck's `note`."""
    known = {column_key(name): name for name in deck.columns}
    names = {name: known.get(column_key(name), name) for name in read.columns}
    if all(name == spelling for name, spelling in names.items()):
        return read
    return replace(
        read,
        items=tuple(
            replace(item, columns=tuple((names[n], c) for n, c in item.columns)) for item in read.items
        ),
        with_prompt=tuple(names.get(name, name) for name in read.with_prompt),
        after_answer=tuple(names.get(name, name) for name in read.after_answer),
    )


def _completed(new: Item, old: Item, stated: Collection[str]) -> Item:
    if new == old:
        return new
    is_turned = new.prompt != old.prompt and old.answer == new.prompt
    # Only an export, which lists every answer, says that one answer is the only one.
    others = () if is_turned or len(new.answers) > 1 or ID_COLUMN in stated else old.answers[1:]
    sides = (
        {"prompt": "answer", "answer": "prompt"} if is_turned else {"prompt": "prompt", "answer": "answer"}
    )
    markup = {
        side + HTML_SUFFIX: _markup(new.cell(side), old.cell(earlier))
        for side, earlier in sides.items()
        if side + HTML_SUFFIX not in stated
    }
    order = {name: place for place, (name, _) in enumerate(old.columns)}
    columns = [*(column for column in old.columns if column_key(column[0]) not in stated), *new.columns]
    return replace(
        new,
        answers=distinct([*new.answers, *others])[:MAX_ANSWERS],
        columns=tuple(sorted(columns, key=lambda column: order.get(column[0], len(order)))),
        **{name: getattr(old, name) for name in DETAILS if name not in stated} | markup,
    )


def _markup(new: Cell, old: Cell) -> str:
    """Corrected text loses its emphasis, and keeps the pictures and sounds that stood beside it."""
    if new.text == old.text:
        return old.html or new.html
    if (files := names_in(old.html)) and html_cell(old.html).text:
        return " ".join([new.html or escape(new.text, quote=False), *map(element, files)])
    return new.html
