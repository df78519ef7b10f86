"""Why a card was picked, as JSON for the log. Gains are in percentage points of knowledge."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cards.deck import Deck
from models_pkt.associations.layout import TEMPLATE_FACET
from models_pkt.events import EX, KINDS
from models_pkt.facets import FACETS
from models_pkt.planning.appraisal import DISTRACTOR_STYLES, Appraisal
from models_pkt.planning.outlook import Outlook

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


def at_random(best: Ranking, outlook: Outlook) -> dict[str, Any]:
    text = (
        f"Drawn at random, so that the log can judge other policies. The best card was “{best[0]['prompt']}”."
    )
    return _reason(text, best, outlook) | {"explored": True}


def as_best(
    best: Ranking, outlook: Outlook, appraisal: Appraisal, row: int, distractors: bool
) -> dict[str, Any]:
    by_facet = np.bincount(TEMPLATE_FACET, appraisal.by_template[row])
    # Where an item has no morphemes, its lemma is the phrase.
    teaches = FACETS[by_facet.argmax()] if outlook.learner.deck.items[outlook.prompts[row]].tags else "phrase"
    text = f"Of the cards open, it was expected to add the most knowledge: {best[0]['gain']:.2f} points."
    text += f" It chiefly teaches {_TEACHES[teaches]}."
    if best[0]["chance_right"] is not None:
        text += f" A right answer had a chance of {best[0]['chance_right']:.0%}."
    if distractors:
        text += f" The distractors are those {DISTRACTOR_STYLES[appraisal.style[row]]}."
    return _reason(text, best, outlook) | {"explored": False}


def _reason(text: str, best: Ranking, outlook: Outlook) -> dict[str, Any]:
    return {"text": text, "knowledge": round(float(outlook.chance_later.mean()), 3), "best": best}
