"""A refit's parameters as JSON. Ease is kept by item id, so that they suit every version of their deck."""

from typing import Any

import numpy as np

from cards.deck import Deck
from models_pkt import ModelError
from models_pkt.personal import PersonalModel, starter
from models_pkt.personal.shipped import RELEASE
from models_pkt.recall.model import TERMS, RecallModel, RecallParameters

FORMAT = 1
_PLACES = 5  # far finer than any log can tell


def to_json(parameters: RecallParameters, deck: Deck) -> dict[str, Any]:
    weights, ease = parameters.weights.round(_PLACES).tolist(), parameters.ease.round(_PLACES).tolist()
    return {
        "format": FORMAT,
        "release": RELEASE,  # of the shipped parameters that give the rest of the model
        "weights": {term.name: weight for term, weight in zip(TERMS, weights, strict=True)},
        "ease": {item.id: own for item, own in zip(deck.items, ease, strict=True) if any(own)},
    }


def from_json(stored: Any, deck: Deck) -> PersonalModel:
    try:
        if stored["format"] != FORMAT:
            raise ValueError("another format")
        shipped = starter(deck, stored["release"])
        weights = np.array([stored["weights"][term.name] for term in TERMS], float)
        ease = np.array([stored["ease"].get(item.id, (0, 0)) for item in deck.items], float)
        if not (np.isfinite(weights).all() and np.isfinite(ease).all()):
            raise ValueError("not finite")
        recall = RecallModel(shipped.deck, RecallParameters(weights, ease))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise ModelError("This refit is damaged, or comes from a later version of Melil.") from error
    recall.parts = shipped.recall.parts  # or every learner's refit would work them out again
    return PersonalModel(recall, shipped.associations, shipped.trust)
