"""The twelve models of the paper: four update schemes, each with three kinds of gate."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models_pkt.events import Observations
from models_pkt.lexicon import Lexicon
from models_pkt.model import Progress
from models_pkt.paper.model import PaperModel
from models_pkt.paper.scheme import GateParameters


def train(
    name: str, deck: Lexicon, learners: Sequence[Observations], *, seed: int, progress: Progress
) -> PaperModel:
    from models_pkt.paper.training import search  # loads numba

    return search(name, deck, learners, np.random.default_rng(seed), progress)


def restore(name: str, deck: Lexicon, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> PaperModel:
    return PaperModel(name, deck, GateParameters(**arrays), float(settings["penalty"]))
