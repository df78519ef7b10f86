"""Choosing when a card shows each of a deck's further columns."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from cards.deck import Deck
from cards.importing.extras import gives_away, showable

PLACES = {"with_prompt": "With prompt", "after_answer": "After answer", "hidden": "Not shown"}


class ShownColumn(NamedTuple):
    """A column, as a form offers it.

    Attributes:
        place: The key in `PLACES` that the deck gives it.
        chosen: The one that the form sent, if any.
        example: Its first text.
        gives_away: Whether it is with the prompt and holds the answer.
    """

    name: str
    place: str
    chosen: str
    example: str
    gives_away: bool

    @property
    def place_name(self) -> str:
        return PLACES[self.place]


def shown_columns(deck: Deck, sent: Mapping[str, object]) -> Iterator[ShownColumn]:
    for name in showable(deck):
        place = next((place for place in list(PLACES)[:2] if name in getattr(deck, place)), "hidden")
        chosen = str(sent.get(f"show-{name}"))
        chosen = chosen if chosen in PLACES else ""
        example = next(filter(None, (item.cell(name).text for item in deck.items)), "")
        is_told = (chosen or place) == "with_prompt" and gives_away(deck, name)
        yield ShownColumn(name, place, chosen, example, is_told)


def as_chosen(deck: Deck, sent: Mapping[str, object]) -> Deck:
    """Columns keep their order on the card."""
    places = {column.name: column.chosen or column.place for column in shown_columns(deck, sent)}
    order = dict.fromkeys([*deck.with_prompt, *deck.after_answer, *places])
    return replace(
        deck,
        with_prompt=tuple(name for name in order if places.get(name) == "with_prompt"),
        after_answer=tuple(name for name in order if places.get(name) == "after_answer"),
    )
