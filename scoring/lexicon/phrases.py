"""A small network that reads a phrase as a whole: what it is about, and which way it leans.

Each word gets a vector whose first half is its topic and whose second half is its leaning, so that `rich`
and `poor` share the first and have opposite seconds. A recurrent layer reads the phrase in both directions,
and says how much each word counts and whether its neighbours turn it round. The phrase is their sum.
"""

from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from scoring.lexicon.terms import TermIndex
from scoring.lexicon.vectors import unit
from scoring.lexicon.wordnet import DATA

PATH = DATA / "phrases.npz"
HALF = 96  # of a meaning's numbers; chosen by judgement, and the bundled file was made with it


class Phrase(NamedTuple):
    """Some `words`, and the `meaning` of them all. For each word, its `shares` of that and its `signs`."""

    words: tuple[str, ...]
    meaning: np.ndarray
    shares: np.ndarray
    signs: np.ndarray  # from 1 for a word that stands as it is, to -1 for one that is turned round

    @property
    def head(self) -> str:
        return self.words[self.shares.argmax()]

    @property
    def sign(self) -> float:
        return float(self.signs[self.shares.argmax()])


def split(text: str, listed: Container[str]) -> tuple[str, ...]:
    """A listed pair, such as `give up`, is one word. Apostrophes go, since learners leave them out."""
    words: list[str] = []
    for word in text.replace("'", "").replace("-", " ").split():
        if words and f"{words[-1]} {word}" in listed:
            words[-1] += f" {word}"
        else:
            words.append(word)
    return tuple(words) or ("",)


class PhraseReader:
    """Runs the network. `read` remembers the latest phrases."""

    def __init__(self, terms: TermIndex) -> None:
        self._terms = terms
        with np.load(PATH) as stored:
            self._common = {word: row for row, word in enumerate(stored["common"].tolist(), 1)}
            self._weights = {name: stored[name].astype(np.float32) for name in stored if name != "common"}
        self.read = lru_cache(maxsize=2000)(self._read)

    def _layer(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _recur(self, inputs: np.ndarray, direction: str) -> np.ndarray:
        """A gated recurrent unit, in torch's layout."""
        weights = {
            name: self._weights[f"context.{name}_l0{direction}"]
            for name in ("weight_ih", "bias_ih", "weight_hh", "bias_hh")
        }
        states = [np.zeros(weights["weight_hh"].shape[1], np.float32)]
        for given in inputs @ weights["weight_ih"].T + weights["bias_ih"]:
            new, old = (
                given.reshape(3, -1),
                (weights["weight_hh"] @ states[-1] + weights["bias_hh"]).reshape(3, -1),
            )
            reset, keep = expit(new[:2] + old[:2])
            states.append((1 - keep) * np.tanh(new[2] + reset * old[2]) + keep * states[-1])
        return np.array(states[1:])

    def _read(self, text: str) -> Phrase:
        words = split(text, self._terms.listed)
        vectors = self._terms.vectors(words)
        hidden = self._layer("hidden", vectors).clip(0)
        meanings = self._layer("direct", vectors) + self._layer("out", hidden)
        roles = self._layer("role", hidden)
        roles += self._weights["own_role.weight"][[self._common.get(word, 0) for word in words]]
        context = np.hstack([self._recur(roles, ""), self._recur(roles[::-1], "_reverse")[::-1]])
        weights, turns = self._layer("gates", context).T
        shares, signs = softmax(weights), np.tanh(turns) if len(words) > 1 else np.ones(1, np.float32)
        meaning = np.concatenate([shares @ meanings[:, :HALF], (shares * signs) @ meanings[:, HALF:]])
        return Phrase(words, unit(meaning), shares, signs)
