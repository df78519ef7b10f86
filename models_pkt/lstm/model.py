"""The LSTM's inputs, and a fitted LSTM that reads one card at a time."""

from typing import Any, NamedTuple

import numpy as np

from models_pkt.events import KINDS, Observation
from models_pkt.lexicon import Lexicon
from models_pkt.model import LearnerState, Model
from models_pkt.numeric import sigmoid, softmax


class Weights(NamedTuple):
    """The LSTM's weights. Gates are stacked as Equinox stacks them: input, forget, candidate, output."""

    from_input: Any  # (4 hidden, inputs)
    from_hidden: Any  # (4 hidden, hidden)
    bias: Any  # (4 hidden,)
    embedding: Any  # (answers, hidden) ψ of equation 13


def card_vector(deck: Lexicon, prompt: int, kind: int, options: np.ndarray) -> np.ndarray:
    """a: the prompt, the options and the card kind."""
    prompts, answers = len(deck.items), len(deck.answers)
    vector = np.zeros(prompts + answers + len(KINDS), bool)
    vector[prompt] = vector[prompts + options] = vector[prompts + answers + kind] = True
    return vector


def experience_vector(deck: Lexicon, event: Observation | None) -> np.ndarray:
    """a, y and f of the round before: its card, the response, and the options that feedback left open."""
    if event is None:
        return np.zeros(len(deck.items) + 3 * len(deck.answers) + len(KINDS), bool)
    response, remaining = deck.every_answer == event.response, np.isin(deck.every_answer, event.options)
    if event.revealed or (event.judged and event.correct):
        remaining = deck.every_answer == event.answer
    elif event.judged:
        remaining &= ~response
    return np.concatenate([card_vector(deck, event.prompt, event.kind, event.options), response, remaining])


def weight_shapes(deck: Lexicon, hidden: int) -> list[tuple[int, ...]]:
    inputs = len(card_vector(deck, 0, 0, deck.every_answer)) + len(experience_vector(deck, None))
    return [(4 * hidden, inputs), (4 * hidden, hidden), (4 * hidden,), (len(deck.answers), hidden)]


class LstmModel(Model):
    """A fitted LSTM: its `deck` and its `weights`."""

    name = "lstm"

    def __init__(self, deck: Lexicon, weights: Weights) -> None:
        self.deck, self.weights = deck, weights
        if [part.shape for part in weights] != weight_shapes(deck, weights.embedding.shape[1]):
            raise ValueError("the weights do not suit the deck")

    def start(self) -> "LstmLearner":
        return LstmLearner(self.deck, self.weights)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return self.weights._asdict()


class LstmLearner(LearnerState):
    """The LSTM's hidden state after one learner's cards."""

    def __init__(self, deck: Lexicon, weights: Weights) -> None:
        self.deck, self._weights = deck, weights
        self._hidden = self._cell = np.zeros(weights.embedding.shape[1])
        self._experience = experience_vector(deck, None)

    def update(self, event: Observation) -> None:
        self._hidden, self._cell = self._read(event.prompt, event.kind, event.options)
        self._experience = experience_vector(self.deck, event)

    def distribution(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> np.ndarray:
        """Equation 13."""
        hidden, _ = self._read(prompt, kind, options)
        return softmax(self._weights.embedding[options] @ hidden)

    def _read(self, prompt: int, kind: int, options: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = self._weights
        inputs = np.concatenate([card_vector(self.deck, prompt, kind, options), self._experience])
        logits = weights.from_input @ inputs + weights.from_hidden @ self._hidden + weights.bias
        admit, keep, candidate, emit = logits.reshape(4, -1)
        cell = sigmoid(keep) * self._cell + sigmoid(admit) * np.tanh(candidate)
        return sigmoid(emit) * np.tanh(cell), cell
