"""The inference model: whether one short text follows from another, or contradicts it.

It is DeBERTa (He et al. 2021), run with NumPy on weights that are mapped from their file. So it needs no
torch, is ready at once, and workers share its memory.
"""

import json
import mmap
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

LAYERS, HEADS, WIDTH = 12, 6, 384  # from the model's config.json, as are the next two
SAME_PLACE = 256  # the row of its position table for a distance of nought
EPSILON = 1e-7
MOST_TOKENS = 30  # of a text; chosen by judgement. Distances under 128 need none of the model's bucketing
FIRST, SEPARATOR = 1, 2  # its tokenizer's [CLS] and [SEP]
FARTHEST = 2 * MOST_TOKENS + 3


class Inference(NamedTuple):
    """For each pair of texts, `logits` of contradiction, entailment and neither, and the last `states`."""

    logits: np.ndarray
    states: np.ndarray


def _mapped(path: Path) -> dict[str, np.ndarray]:
    """A safetensors file is the length of its header, the header in JSON, and the numbers."""
    with path.open("rb") as stream:
        content = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(content[:8], "little")
    return {
        name.removeprefix("deberta."): np.ndarray(
            each["shape"], "<f4", content, start + each["data_offsets"][0]
        )
        for name, each in json.loads(content[8:start]).items()
        if each.get("dtype") == "F32"
    }


def _gelu(inputs: np.ndarray) -> np.ndarray:
    """By the usual approximation (Hendrycks and Gimpel 2016), which is several times faster than erf."""
    return inputs * (0.5 + 0.5 * np.tanh(inputs * (0.7978846 + 0.03567741 * inputs * inputs)))


def _by_head(columns: np.ndarray) -> np.ndarray:
    return columns.reshape(HEADS, WIDTH // HEADS, -1)


class Entailer:
    """Runs the model. Its arrays have a column for each token. `infer` remembers the latest answers."""

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        self._weights = _mapped(weights)
        table = self._weights["encoder.rel_embeddings.weight"][
            SAME_PLACE - FARTHEST : SAME_PLACE + FARTHEST + 1
        ]
        places = self._norm("encoder", table.T)
        self._places = {
            name: _by_head(self._layer(name, places))
            for layer in range(LAYERS)
            for name in (f"encoder.layer.{layer}.attention.self.{role}_proj" for role in ("query", "key"))
        }
        self.infer = lru_cache(maxsize=2000)(self._infer)

    def _layer(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return self._weights[f"{name}.weight"] @ inputs + self._weights[f"{name}.bias"][:, None]

    def _norm(self, name: str, inputs: np.ndarray) -> np.ndarray:
        centred = inputs - inputs.mean(axis=0)
        even = centred / np.sqrt((centred * centred).mean(axis=0) + EPSILON)
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"][:, None] for part in ("weight", "bias"))
        return even * scale + shift

    def _attend(self, name: str, states: np.ndarray, distances: np.ndarray, barred: np.ndarray) -> np.ndarray:
        query, key, value = (
            _by_head(self._layer(f"{name}.{role}_proj", states)) for role in ("query", "key", "value")
        )
        tokens = np.arange(states.shape[1])
        scores = query.mT @ key
        scores += (query.mT @ self._places[f"{name}.key_proj"])[:, tokens[:, None], distances]
        scores += (key.mT @ self._places[f"{name}.query_proj"])[:, tokens, distances]
        scores = scores / (3 * WIDTH / HEADS) ** 0.5 + barred
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return (value @ (shares / shares.sum(axis=-1, keepdims=True)).mT).reshape(states.shape)

    def _tokens(self, text: str) -> list[int]:
        return [*self._tokenizer.encode(text, padding=None).ids[1:-1][:MOST_TOKENS], SEPARATOR]

    def _infer(self, *pairs: tuple[str, str]) -> Inference:
        """Each pair is a premise and a hypothesis. They run side by side, to read the weights only once."""
        rows = [[FIRST, *self._tokens(premise), *self._tokens(hypothesis)] for premise, hypothesis in pairs]
        ids, owner = np.concatenate(rows), np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        tokens = np.arange(len(ids))
        distances = (tokens[:, None] - tokens).clip(-FARTHEST, FARTHEST) + FARTHEST
        barred = np.where(owner[:, None] == owner, 0, -np.inf).astype(np.float32)
        states = self._norm("embeddings", self._weights["embeddings.word_embeddings.weight"][ids].T)
        for name in (f"encoder.layer.{layer}" for layer in range(LAYERS)):
            heard = self._attend(f"{name}.attention.self", states, distances, barred)
            states += self._layer(f"{name}.attention.output.dense", heard)
            states = self._norm(f"{name}.attention.output", states)
            hidden = _gelu(self._layer(f"{name}.intermediate.dense", states))
            states = self._norm(f"{name}.output", states + self._layer(f"{name}.output.dense", hidden))
        firsts = states[:, np.unique(owner, return_index=True)[1]]
        return Inference(self._layer("classifier", _gelu(self._layer("pooler.dense", firsts))).T, firsts.T)
