"""What a client needs to draw a card that is more than text."""

from typing import Any

from rest_framework import serializers

from cards import faces
from cards.cells import Cell
from cards.deck import Deck
from cards.item import Item
from cards.media.formats import is_sound
from cards.media.naming import ELEMENT, names_in
from cards.steps import Card
from students.models import Session


class CellSerializer(serializers.Serializer):
    column = serializers.CharField(required=False, help_text="Of a further column, its heading.")
    text = serializers.CharField(allow_blank=True, help_text="Never the name of a file.")
    html = serializers.CharField(allow_blank=True, help_text="Sanitised. Empty where the text says it all.")
    pictures = serializers.ListField(child=serializers.CharField(), help_text="Their addresses.")
    sounds = serializers.ListField(child=serializers.CharField(), help_text="Their addresses.")


class CellsSerializer(serializers.Serializer):
    prompt = CellSerializer(required=False)
    with_prompt = CellSerializer(many=True, required=False)
    options = CellSerializer(many=True, required=False)
    answer = CellSerializer(required=False)
    after_answer = CellSerializer(many=True, required=False)


def of_card(session: Session, deck: Deck, card: Card) -> dict[str, Any]:
    """`cells`, unless the card is all plain text."""
    item, offered = deck.items[card.item], [faces.as_option(deck.items[option]) for option in card.options]
    columns = faces.beside(item, deck.with_prompt)
    back = of_answer(session, deck, item).get("cells") if card.kind.shows_answer else None
    if not (item.prompt_html or columns or back or any(cell.html for cell in offered)):
        return {}
    front = {
        "prompt": _cell(session, item.cell("prompt")),
        "with_prompt": _columns(session, columns),
        "options": [_cell(session, cell) for cell in offered],
    }
    return {"cells": front | (back or {})}


def of_answer(session: Session, deck: Deck, item: Item) -> dict[str, Any]:
    if not ((columns := faces.after_answer(deck, item)) or item.answer_html):
        return {}
    return {
        "cells": {"answer": _cell(session, item.cell("answer")), "after_answer": _columns(session, columns)}
    }


def _columns(session: Session, columns: list[tuple[str, Cell]]) -> list[dict[str, Any]]:
    return [{"column": name, **_cell(session, cell)} for name, cell in columns]


def _cell(session: Session, cell: Cell) -> dict[str, Any]:
    source, names = session.media_path, names_in(cell.html)
    return {
        "text": cell.words,
        "html": ELEMENT.sub(lambda found: found[0].replace(found[1], source + found[1]), cell.html),
        "pictures": [source + name for name in names if not is_sound(name)],
        "sounds": [source + name for name in names if is_sound(name)],
    }
