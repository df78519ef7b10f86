"""What deck CSV holds beside its text: markup in columns of its own, and the deck's settings."""

import re
from dataclasses import replace
from typing import Any

from cards.cells import Cell
from cards.deck import Deck
from cards.importing.headings import is_deck_csv
from cards.importing.markup import FindMedia, html_cell, plain_cell, tidy
from cards.importing.sheet import Report, Sheet
from cards.own_columns import HTML_SUFFIX, SETTING_COLUMNS
from cards.tables import column_key, row_error
from cards.text import split_cell, truth, unshield


def markup_columns(sheet: Sheet) -> dict[str, int]:
    """By their keys."""
    keys = (
        [column_key(unshield(heading)) for heading in sheet.headings] if is_deck_csv(sheet.headings) else []
    )
    return {key: column for column, key in enumerate(keys) if key.endswith(HTML_SUFFIX)}


def marked_cell(text: str, markup: str, media: FindMedia) -> Cell | None:
    """None where the text was edited and its markup was not. A repeated prompt's number is not drawn."""
    plain = plain_cell(text)
    if not markup:
        return plain
    said = html_cell(markup).text
    if said and plain.text and said not in (plain.text, re.sub(r" \(\d+\)$", "", plain.text)):
        return None
    marked = html_cell(markup, media)
    return Cell(plain.text or marked.text, marked.html)


def with_settings(deck: Deck, sheet: Sheet, report: Report) -> Deck:
    """Each from the first row that has it, since a spreadsheet may have sorted the rows."""
    stated: dict[str, Any] = {}
    for column, key in enumerate(map(column_key, sheet.headings)):
        if name := SETTING_COLUMNS.get(key):
            line = next((line for line in sheet.lines if line.cell(column)), sheet.lines[0])
            text, default = tidy(unshield(line.cell(column))), getattr(deck, name)
            if isinstance(default, tuple):
                stated[name] = tuple(
                    part for part in map(str.strip, split_cell(text)) if part in deck.columns
                )
            elif isinstance(default, bool):
                stated[name] = truth(text or "false")
            else:
                stated[name] = text[:200]
            if stated[name] is None:
                raise row_error(report.name, line.number, f"{key} is {text[:40]!r}. Write true or false.")
    report.settings |= set(stated)
    return replace(deck, **stated)
