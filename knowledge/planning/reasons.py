"""Why a card was picked, as JSON for the log. Gains are in percentage points of knowledge."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cards.deck import Deck
from cards.item import Item
from models_pkt.events import EX, KINDS
from models_pkt.facets import FACETS
from models_pkt.planning.terms import DISTRACTOR_STYLES, Appraisal

RANKED = 3  # chosen by judgement
_LONGEST_PROMPT = 80  # chosen by judgement
_TEACHES = {
    "phrase": "this very phrase",
    "lemma": "its lemma",
    "word": "its separate word, such as a pronoun",
    "ending": "its ending",
    "form": "its form",
}

Ranking = list[dict[str, Any]]


def ranking(deck: Deck, items: Sequence[int], gains: np.ndarray, appraisal: Appraisal) -> Ranking:
    """The best cards that were open, best first."""
    rows, kinds = np.unravel_index(np.argsort(-gains, axis=None, kind="stable")[:RANKED], gains.shape)
    return [
        {
            "prompt": deck.items[items[row]].prompt[:_LONGEST_PROMPT],
            "kind": KINDS[kind],
            "gain": round(100 * float(gains[row, kind]), 3),
            "chance_right": None if kind == EX else round(float(appraisal.chance_right[row, kind]), 3),
        }
        for row, kind in zip(rows, kinds, strict=True)
        if np.isfinite(gains[row, kind])
    ]


def at_random(best: Ranking) -> str:
    passed_over = best[0]["prompt"]
    return f"Drawn at random, so that the log can judge other policies. The best card was “{passed_over}”."


def as_best(best: Ranking, item: Item, by_facet: np.ndarray, style: int | None, kind_first: bool) -> str:
    """`style` is that of the distractors, where they were planned."""
    # Where an item has no morphemes, its lemma is the phrase.
    teaches = FACETS[by_facet.argmax()] if item.tags else "phrase"
    cards = f"{best[0]['kind']} cards" if kind_first else "cards"
    text = f"Of the {cards} open, it was expected to add the most knowledge: {best[0]['gain']:.2f} points."
    text += f" It chiefly teaches {_TEACHES[teaches]}."
    if best[0]["chance_right"] is not None:
        text += f" A right answer had a chance of {best[0]['chance_right']:.0%}."
    if style is not None:
        text += f" The distractors are those {DISTRACTOR_STYLES[style]}."
    return text
