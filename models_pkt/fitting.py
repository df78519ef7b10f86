"""Fitting any model by name, and the split that all of them use for early stopping."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from models_pkt.errors import ModelError
from models_pkt.events import Observations, RowLike, count_graded, count_responses, histories, without_flips
from models_pkt.lexicon import DeckLike, Lexicon
from models_pkt.model import Epoch, Model, Progress, quiet
from models_pkt.registry import DEFAULT_MODEL, family, model_name

EPOCHS_WITHOUT_HELD_OUT = 20  # with one learner, nobody is left to stop on; chosen by judgement


class Split(NamedTuple):
    """Learners divided into those to `train` on and those `held_out` to stop on."""

    train: list[Observations]
    held_out: list[Observations]  # empty when only one learner has responded


class Stopping:
    """Early stopping: it keeps the learning curve, and says when the held-out loss has stopped falling."""

    # All three were chosen by judgement.
    PATIENCE = 6
    MOST_EPOCHS = 80
    LEAST_GAIN = 5e-4  # nats per response

    def __init__(self) -> None:
        self.curve: list[Epoch] = []
        self.best_loss, self.best_epoch = math.inf, 0

    def after(self, epoch: Epoch) -> bool:
        self.curve.append(epoch)
        if epoch.held_out is not None and epoch.held_out < self.best_loss - self.LEAST_GAIN:
            self.best_loss, self.best_epoch = epoch.held_out, len(self.curve)
        return len(self.curve) >= min(self.best_epoch + self.PATIENCE, self.MOST_EPOCHS)


def fit(
    deck: DeckLike,
    rows: Iterable[RowLike],
    model: str = DEFAULT_MODEL,
    *,
    seed: int = 0,
    progress: Progress = quiet,
) -> Model:
    """Fit a model to a response log, whose rows are in order within each learner."""
    lexicon = Lexicon.of(deck)
    return fit_histories(lexicon, histories(lexicon, rows).values(), model, seed=seed, progress=progress)


def fit_histories(
    deck: Lexicon, learners: Iterable[Observations], model: str, *, seed: int = 0, progress: Progress = quiet
) -> Model:
    name = model_name(model)
    if len(deck.answers) < 2:
        raise ModelError("A knowledge model needs a deck with at least two different answers.")
    if name == DEFAULT_MODEL:
        responding = [history for history in learners if count_graded(history)]
        lack = "no card was answered"
    else:
        responding = [without_flips(history) for history in learners if count_responses(history)]
        lack = f"no MC or TP card was answered with an answer of the deck. Only {DEFAULT_MODEL} needs none"
    if not responding:
        raise ModelError(f"There is nothing to fit: {lack}.")
    return family(name).train(name, deck, responding, seed=seed, progress=progress)


def hold_out(learners: Sequence[Observations], random: np.random.Generator) -> Split:
    """Set a fifth of the learners aside, as the paper does with 20 of 100."""
    shuffled = [learners[index] for index in random.permutation(len(learners))]
    size = max(1, round(len(learners) / 5)) if len(learners) > 1 else 0
    return Split(shuffled[size:], shuffled[:size])
