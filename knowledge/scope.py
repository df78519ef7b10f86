"""The part of a large deck that a learner has reached, so that tracing them costs the same on any deck."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from cards.attempt import Attempt
from cards.deck import Deck, Item
from cards.paradigms import paradigms
from cards.text import normalise
from knowledge.grid import MOST_FORMS

MOST_ITEMS = 1000
_FEWEST_ITEMS = 100  # among fewer, a blind guess would look like knowledge


def reached(deck: Deck, rows: Sequence[Attempt]) -> Deck:
    """A small deck whole. Of a large one: what the latest rows asked, in all its forms, and offered."""
    if len(deck.items) <= MOST_ITEMS:
        return deck
    forms, kept = paradigms(deck), set[Item]()
    for row in reversed(rows):
        if len(kept) >= MOST_ITEMS:
            break
        if (index := deck.index_of.get(row.prompt)) is not None:
            asked = deck.items[index]
            kept.update([asked], forms.siblings(asked)[:MOST_FORMS])
            for answer in (*row.options, row.response):
                kept.update(forms.by_answer.get(normalise(answer), [])[:1])
    others = (item for item in deck.items if item not in kept)
    kept.update(list(islice(others, max(0, _FEWEST_ITEMS - len(kept)))))
    return replace(deck, items=tuple(sorted(kept, key=lambda item: deck.index_of[item.prompt])))
