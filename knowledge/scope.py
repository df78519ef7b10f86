"""The part of a large deck that a learner has reached, so that tracing them costs the same on any deck."""

from dataclasses import replace
from itertools import islice

from cards.deck import Deck
from cards.steps import Turn
from cards.text import normalise
from knowledge.grid import MOST_FORMS

MOST_ITEMS = 1000  # chosen by judgement
_FEWEST_ITEMS = 100  # among fewer, a blind guess would look like knowledge; chosen by judgement


def reached(deck: Deck, turns: list[Turn]) -> tuple[Deck, list[Turn]]:
    """A small deck whole. Of a large one: what the latest turns asked, in all its forms, and offered.

    With it come the turns that it covers. Their positions are still those of the whole deck.
    """
    if len(deck.items) <= MOST_ITEMS:
        return deck, turns
    forms, kept, covered = deck.paradigms, set[int](), []
    for turn in reversed(turns):
        met = {turn.item, *turn.options}
        if len(kept) < MOST_ITEMS:
            named = forms.by_answer.get(normalise(turn.response), [])[:1]
            related = *forms.siblings(deck.items[turn.item])[:MOST_FORMS], *named
            kept.update(met, (deck.position_of[item.id] for item in related))
        if met <= kept:
            covered.append(turn)
    others = (item for item in range(len(deck.items)) if item not in kept)
    kept.update(list(islice(others, max(0, _FEWEST_ITEMS - len(kept)))))
    return replace(deck, items=tuple(deck.items[item] for item in sorted(kept))), covered[::-1]
