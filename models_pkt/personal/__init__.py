"""The personal model: feature weights with gates tied by template, a starting state and learner types."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models_pkt.errors import ModelError
from models_pkt.events import Observations
from models_pkt.lexicon import Lexicon
from models_pkt.model import Progress
from models_pkt.personal.model import REVISION, PersonalModel
from models_pkt.personal.parameters import PersonalParameters
from models_pkt.personal.shipped import starter

__all__ = ["PersonalModel", "restore", "starter", "train"]


def train(
    name: str, deck: Lexicon, learners: Sequence[Observations], *, seed: int, progress: Progress
) -> PersonalModel:
    from models_pkt.personal.training import prior_for, search  # loads SciPy

    return search(deck, learners, prior_for(deck, learners), np.random.default_rng(seed), progress)


def restore(
    name: str, deck: Lexicon, settings: dict[str, Any], arrays: dict[str, np.ndarray]
) -> PersonalModel:
    if settings["revision"] != REVISION:
        raise ModelError("This personal model was fitted by another version of Melil. Fit it again.")
    parameters = PersonalParameters(*(arrays[part] for part in PersonalParameters._fields))
    return PersonalModel(deck, parameters, arrays["outside"], float(settings["penalty"]))
