"""A deck as deck CSV, which imports back to the same deck."""

import csv
import io
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from cards.cells import Cell
from cards.deck import Deck
from cards.ids import ID_COLUMN, id_from
from cards.importing.markup import plain_cell, read_cell
from cards.item import DETAILS, Item
from cards.own_columns import HTML_SUFFIX, OWN_COLUMNS, SETTING_COLUMNS
from cards.text import join_cell, shield


def deck_csv(deck: Deck, *, brief: bool = False) -> str:
    """A `brief` one has no settings, and no ids if reading the file would give the same ones anyway."""
    rows = [_own_cells(item) | {name: cell.text for name, cell in item.columns} for item in deck.items]
    headings = _in_order(deck)
    markup = [_markup(item) for item in deck.items]
    marked = {name for row in markup for name in row}
    if not marked and any(read_cell(text).text != text for row in rows for text in row.values()):
        marked = {f"prompt{HTML_SUFFIX}"}
    headings += [name + HTML_SUFFIX for name in deck.columns if name + HTML_SUFFIX in marked]
    if not brief or any(item.id != id_from(item.prompt) for item in deck.items):
        headings.append(ID_COLUMN)
    if not brief:
        rows[0] |= (settings := _settings(deck))
        headings += settings
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(shield, headings))
    for row, html in zip(rows, markup, strict=True):
        writer.writerow(shield(row.get(name) or html.get(name, "")) for name in headings)
    return out.getvalue()


def _own_cells(item: Item) -> dict[str, str]:
    cells = {name: item.cell(name).text for name in ("prompt", *DETAILS)}
    return cells | {"answer": join_cell(item.answers), ID_COLUMN: item.id}


def _in_order(deck: Deck) -> list[str]:
    """The columns as the deck's file had them, though its first items may leave some empty."""
    order = TopologicalSorter[str]({name: () for name in deck.columns if name not in OWN_COLUMNS})
    for names in dict.fromkeys(tuple(name for name, _ in item.columns) for item in deck.items):
        for earlier, later in pairwise(names):
            order.add(later, earlier)
    try:
        return [name for name in deck.columns if name in OWN_COLUMNS] + list(order.static_order())
    except CycleError:  # items from files that disagree
        return list(deck.columns)


def _markup(item: Item) -> dict[str, str]:
    """Line breaks need none."""
    cells: list[tuple[str, Cell]] = [(side, item.cell(side)) for side in ("prompt", "answer")]
    return {
        name + HTML_SUFFIX: cell.html
        for name, cell in (*cells, *item.columns)
        if cell.html and cell != plain_cell(cell.text)
    }


def _settings(deck: Deck) -> dict[str, str]:
    """Those that are set. Where there are columns to show, showing none of them is a setting too."""
    has_others = any(item.columns for item in deck.items)
    return {
        column: join_cell(value) if isinstance(value, tuple) else "true" if value is True else value
        for column, name in SETTING_COLUMNS.items()
        if (value := getattr(deck, name)) or (has_others and value == ())
    }
