"""The personal model with one part held still, by giving it a prior of no width."""

from collections.abc import Iterator

import numpy as np

from models_pkt.associations.layout import TEMPLATE_IS_HABIT
from models_pkt.associations.memory import RETENTION
from models_pkt.associations.parameters import AGREES, LAPSE, AssociationParameters
from models_pkt.associations.training import Prior, neutral_prior
from models_pkt.lexicon import Lexicon

_ALL = slice(None)
_PARTS: dict[str, list[tuple[str, tuple[slice | int | np.ndarray, ...]]]] = {
    "learner types": [("loadings", (_ALL,))],
    "starting state": [("hunches", (_ALL,))],
    "recency": [("gates", (_ALL, _ALL, RETENTION < 1))],
    "habits": [("gates", (TEMPLATE_IS_HABIT,))],
    "lapses": [("context", (_ALL, LAPSE)), ("loadings", (_ALL, LAPSE))],
    "pull toward the true answer": [("context", (_ALL, AGREES)), ("loadings", (_ALL, AGREES))],
    "context": [("context", (slice(1, None),))],
}
_NEVER = -20  # log odds


def ablated_priors(deck: Lexicon) -> Iterator[tuple[str, Prior]]:
    for name, places in _PARTS.items():
        centre, usual = neutral_prior(deck)
        spreads = AssociationParameters(
            *(np.full_like(part, each) for part, each in zip(centre, usual, strict=True))
        )
        for field, place in places:
            getattr(centre, field)[place] = getattr(spreads, field)[place] = 0
        if name == "lapses":
            centre.context[0, LAPSE] = _NEVER
        yield name, Prior(centre, spreads)
