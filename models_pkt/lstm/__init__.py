"""The LSTM of section 7.1. Training needs the `lstm` extra; a fitted one runs on NumPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models_pkt.errors import ModelError
from models_pkt.events import Observations
from models_pkt.lexicon import Lexicon
from models_pkt.lstm.model import LstmModel, Weights
from models_pkt.model import Progress
from models_pkt.registry import MOST_LSTM_ITEMS


def train(
    name: str, deck: Lexicon, learners: Sequence[Observations], *, seed: int, progress: Progress
) -> LstmModel:
    if len(deck.items) > MOST_LSTM_ITEMS:
        raise ModelError(f"The LSTM has inputs for every item, and takes decks of up to {MOST_LSTM_ITEMS}.")
    from models_pkt.lstm.training import search  # loads JAX

    return search(deck, learners, np.random.default_rng(seed), progress)


def restore(name: str, deck: Lexicon, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> LstmModel:
    return LstmModel(deck, Weights(**arrays))
