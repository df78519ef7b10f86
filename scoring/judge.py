"""Small networks that weigh all that is measured of a response, and hand the regression their judgement.

Polarity turns other features round, which a kernel with one weight to a feature learns poorly.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import logit, softmax

from scoring.entailment import Entailer
from scoring.features import WORD_FEATURES, Features, extractor
from scoring.lexicon.wordnet import DATA
from scoring.pairs import Pair
from scoring.verdict import ACCEPTED, LEVELS
from scoring.wholes import PHRASE_FEATURES, inference_pairs, whole_extractor

PATH = DATA / "judge.npz"
FULL, OFFLINE = "full", "offline"  # with a language model, and without
OPPOSITE = 0  # a network's first class; the others are the levels
INFERRED = ("card_denies", "card_implies", "denies_card", "implies_card")
OFFLINE_INPUTS = (*WORD_FEATURES, *PHRASE_FEATURES)
FULL_INPUTS = (*OFFLINE_INPUTS, *INFERRED)
_SUREST = 1e-4  # keeps the log odds finite


class Measured(NamedTuple):
    """A response's `features`, and the inference model's `states` if there is one."""

    features: Features
    states: np.ndarray | None = None

    def inputs(self) -> dict[str, np.ndarray]:
        """For each variant that it has enough for."""
        found = {OFFLINE: np.array([self.features[name] for name in OFFLINE_INPUTS])}
        if self.states is not None:
            found[FULL] = np.append([self.features[name] for name in FULL_INPUTS], self.states)
        return found


def measure(question: Pair, encoder: Entailer | None) -> Measured:
    found = extractor().word_features(question) | whole_extractor().features(question)
    if encoder is None:
        return Measured(found)
    logits, states = encoder.infer(*inference_pairs(question))
    odds = logits[:, :2] - logits[:, 2:]
    return Measured(found | dict(zip(INFERRED, odds.ravel().tolist(), strict=True)), states)


def class_chances(weights: Mapping[str, np.ndarray], variant: str, inputs: np.ndarray) -> np.ndarray:
    """Networks by classes."""
    hidden = (inputs @ weights[f"{variant}.hidden"] + weights[f"{variant}.hidden_bias"]).clip(0)
    logits = np.einsum("nh,nhc->nc", hidden, weights[f"{variant}.out"]) + weights[f"{variant}.out_bias"]
    return softmax(logits, axis=1)


def judgement(variant: str, chances: np.ndarray) -> Features:
    """From the chances of the classes: the level to expect unless it is an opposite, and two log odds."""
    levels = (chances[1:] + _SUREST / 100) / (chances[1:] + _SUREST / 100).sum()
    odds = logit(np.clip([levels[ACCEPTED - 1 :].sum(), chances[OPPOSITE]], _SUREST, 1 - _SUREST))
    return {
        f"{variant}_grade": levels @ LEVELS,
        f"{variant}_accepted": odds[0],
        f"{variant}_opposite": odds[1],
    }


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(PATH) as stored:
        return {name: stored[name].astype(float) for name in stored}


def features(question: Pair, encoder: Entailer | None) -> Features:
    measured = measure(question, encoder)
    found = dict(measured.features)
    for variant, inputs in measured.inputs().items():
        found |= judgement(variant, class_chances(_weights(), variant, inputs).mean(axis=0))
    return found
