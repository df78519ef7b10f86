"""Section 5.4: RMSProp on the penalised likelihood, with early stopping and a search for C."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from models_pkt.events import Observations
from models_pkt.features import features_of
from models_pkt.fitting import EPOCHS_WITHOUT_HELD_OUT, Stopping, hold_out
from models_pkt.lexicon import Lexicon
from models_pkt.model import Epoch, Progress
from models_pkt.paper.model import PaperModel
from models_pkt.paper.objective import Objective
from models_pkt.paper.scheme import GateParameters, Scheme

PENALTIES = (0.25, 0.05, 0.01, 0.0025, 0.0005)  # C of equation 11; they include footnote 7's best three
BIAS_RATE, WEIGHT_RATE = 0.05, 0.08  # chosen by judgement
FORGETTING = 0.9  # of RMSProp's mean square; the usual value
DAMPING = 0.1  # keeps a weight with hardly any evidence from taking full-size steps; chosen by judgement
BATCHES = 8  # in a pass; chosen by judgement
MOST_IN_BATCH = 128  # learners; chosen by judgement


class PenaltyTrial(NamedTuple):
    """A `penalty` that was tried, and in `stopping` the learning curve that it gave."""

    penalty: float
    stopping: Stopping


def search(
    name: str,
    deck: Lexicon,
    learners: Sequence[Observations],
    random: np.random.Generator,
    progress: Progress,
) -> PaperModel:
    """Choose C and the number of epochs on held-out learners, then train on everyone with those."""
    scheme = Scheme.named(name)
    split = hold_out(learners, random)
    objective = Objective(features_of(deck), [*split.train, *split.held_out], scheme)
    everyone = np.arange(len(learners))
    train, held_out = np.split(everyone, [len(split.train)])

    best = PenaltyTrial(PENALTIES[0], Stopping())
    penalties = PENALTIES if scheme.input_count else PENALTIES[:1]  # scalar gates have nothing to penalise
    for index, penalty in enumerate(penalties if len(held_out) else ()):
        stopping = Stopping()
        for parameters, loss in _epochs(objective, train, penalty, random):
            progress(index / (len(penalties) + 1), f"C = {penalty:g}, epoch {len(stopping.curve) + 1}")
            if stopping.after(Epoch(loss, objective.mean_loss(parameters, held_out))):
                break
        if stopping.best_loss < best.stopping.best_loss:
            best = PenaltyTrial(penalty, stopping)

    progress(len(penalties) / (len(penalties) + 1), "Training with the best settings")
    epochs = best.stopping.best_epoch or EPOCHS_WITHOUT_HELD_OUT
    *_, (parameters, _) = islice(_epochs(objective, everyone, best.penalty, random), epochs)
    model = PaperModel(name, deck, objective.by_feature(parameters), best.penalty)
    model.curve = best.stopping.curve
    return model


def _epochs(
    objective: Objective, learners: np.ndarray, penalty: float, random: np.random.Generator
) -> Iterator[tuple[GateParameters, float]]:
    """After each pass over `learners`: the parameters, changed in place, and the pass's loss per response."""
    parameters = objective.start()
    squares = GateParameters(*map(np.zeros_like, parameters))
    per_feature = 1 / np.maximum(objective.multiplicity, 1)
    batches = min(len(learners), max(BATCHES, len(learners) // MOST_IN_BATCH))
    responses = max(1, int(objective.responses[learners].sum()))
    steps = 0
    while True:
        total = 0.0
        for batch in np.array_split(random.permutation(learners), batches):
            loss, (d_bias, d_weights) = objective.slope(parameters, batch)
            total += loss
            d_weights *= per_feature
            d_weights += np.float32(2 * penalty / batches) * parameters.weights
            steps += 1
            _rmsprop(parameters.bias, d_bias, squares.bias, BIAS_RATE, steps)
            _rmsprop(parameters.weights, d_weights, squares.weights, WEIGHT_RATE, steps)
        yield parameters, total / responses


def _rmsprop(values: np.ndarray, gradient: np.ndarray, squares: np.ndarray, rate: float, steps: int) -> None:
    squares += (1 - FORGETTING) * (gradient * gradient + 1e-12 - squares)
    values -= rate * (1 - FORGETTING**steps) ** 0.5 * gradient / (np.sqrt(squares) + DAMPING)
