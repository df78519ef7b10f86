"""Fitting the LSTM as section 7.1 does: RMSProp, an L2 penalty and early stopping."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

from models_pkt.events import Observations, count_responses
from models_pkt.fitting import EPOCHS_WITHOUT_HELD_OUT, Stopping, hold_out
from models_pkt.lexicon import Lexicon
from models_pkt.lstm.model import LstmModel, Weights, card_vector, experience_vector, weight_shapes
from models_pkt.model import Epoch, Progress

HIDDEN = 10  # the paper's best size
SPREAD = 0.01  # of the starting weights, as in the paper
PENALTY = 1.0  # C, against the likelihood summed over learners
BATCH = 4  # chosen by judgement
# Batches are padded to a multiple of this, since each new length is compiled afresh; chosen by judgement.
LENGTH_STEP = 64
_OPTIMISER = optax.rmsprop(0.01)  # the rate was chosen by judgement


class Rounds(NamedTuple):
    """One learner's rounds, or a batch of them on a leading axis."""

    inputs: Any
    closed: Any  # the answers that were not on offer
    response: Any  # one-hot, or all zero with no likelihood term


def search(
    deck: Lexicon, learners: Sequence[Observations], random: np.random.Generator, progress: Progress
) -> LstmModel:
    """Choose the number of epochs on held-out learners, then train on everyone for that many."""
    split = hold_out(learners, random)
    train, held_out = ([_rounds(deck, history) for history in part] for part in split)
    stopping = Stopping()
    if held_out:
        train_responses, held_out_responses = (sum(map(count_responses, part)) for part in split)
        for weights, loss in _epochs(deck, train, random):
            progress(0.5 * len(stopping.curve) / Stopping.MOST_EPOCHS, f"Epoch {len(stopping.curve) + 1}")
            held_out_loss = sum(float(_loss(weights, batch)) for batch in _batches(held_out))
            if stopping.after(Epoch(loss / train_responses, held_out_loss / held_out_responses)):
                break
    progress(0.5, "Training with the best settings")
    epochs = stopping.best_epoch or EPOCHS_WITHOUT_HELD_OUT
    *_, (weights, _) = islice(_epochs(deck, train + held_out, random), epochs)
    model = LstmModel(deck, Weights(*map(np.asarray, weights)))
    model.curve = stopping.curve
    return model


def _epochs(
    deck: Lexicon, learners: list[Rounds], random: np.random.Generator
) -> Iterator[tuple[Weights, float]]:
    shapes = weight_shapes(deck, HIDDEN)
    weights = Weights(*(random.uniform(-SPREAD, SPREAD, shape).astype(np.float32) for shape in shapes))
    state = _OPTIMISER.init(weights)
    penalty = PENALTY * min(1, BATCH / len(learners))
    while True:
        total = 0.0
        for batch in _batches([learners[index] for index in random.permutation(len(learners))]):
            weights, state, loss = _step(weights, state, batch, penalty)
            total += float(loss)
        yield weights, total


@jax.jit
def _loss(weights: Weights, batch: Rounds) -> Any:
    blank = eqx.nn.LSTMCell(weights.from_input.shape[1], HIDDEN, key=jax.random.key(0))
    cell = eqx.tree_at(lambda own: (own.weight_ih, own.weight_hh, own.bias), blank, weights[:3])

    def advance(state: Any, inputs: Any) -> tuple[Any, Any]:
        state = cell(inputs, state)
        return state, state[0]

    def read(inputs: Any) -> Any:
        return jax.lax.scan(advance, (jnp.zeros(HIDDEN), jnp.zeros(HIDDEN)), inputs)[1]

    scores = jax.vmap(read)(batch.inputs.astype(jnp.float32)) @ weights.embedding.T
    return -(jax.nn.log_softmax(jnp.where(batch.closed, -1e30, scores)) * batch.response).sum()


@jax.jit
def _step(weights: Weights, state: Any, batch: Rounds, penalty: float) -> tuple[Weights, Any, Any]:
    loss, gradient = jax.value_and_grad(_loss)(weights, batch)
    penalised = jax.tree.map(lambda slope, weight: slope + 2 * penalty * weight, gradient, weights)
    updates, state = _OPTIMISER.update(penalised, state)
    return optax.apply_updates(weights, updates), state, loss


def _rounds(deck: Lexicon, history: Observations) -> Rounds:
    cards = np.array([card_vector(deck, event.prompt, event.kind, event.options) for event in history])
    before = np.array([experience_vector(deck, event) for event in (None, *history[:-1])])
    return Rounds(
        inputs=np.hstack([cards, before]),
        closed=~cards[:, len(deck.items) :][:, : len(deck.answers)],
        response=np.array([deck.every_answer == event.response for event in history]),
    )


def _batches(learners: list[Rounds]) -> Iterator[Rounds]:
    for first in range(0, len(learners), BATCH):
        chosen = learners[first : first + BATCH]
        length = -(-max(len(own.inputs) for own in chosen) // LENGTH_STEP) * LENGTH_STEP
        batch = Rounds(*(np.zeros((BATCH, length, part.shape[1]), bool) for part in chosen[0]))
        for place, own in enumerate(chosen):
            for padded, part in zip(batch, own, strict=True):
                padded[place, : len(part)] = part
        yield batch
