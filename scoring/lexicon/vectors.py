"""Tables of word vectors, stored at four bits to a number."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

_STEP = 0.335  # the best even spacing of 16 values for a unit normal (Max 1960)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def write_table(path: Path, words: Sequence[str], vectors: np.ndarray) -> None:
    """Keeps each vector's direction, and drops its length."""
    scales = unit(vectors).std(axis=0)
    even = unit(vectors / scales) * np.sqrt(len(scales))
    codes = np.clip(np.floor(even / _STEP) + 8, 0, 15).astype(np.uint8)
    text = np.frombuffer("\n".join(words).encode(), np.uint8)
    np.savez_compressed(path, words=text, codes=codes[:, ::2] << 4 | codes[:, 1::2], scales=scales)


def read_table(path: Path) -> tuple[dict[str, int], np.ndarray]:
    """Each word's row, and the rows at unit length."""
    with np.load(path) as stored:
        words = stored["words"].tobytes().decode().split("\n")
        packed, scales = stored["codes"], stored["scales"]
    vectors = np.stack([packed >> 4, packed & 15], axis=-1).reshape(len(words), -1) - np.float32(7.5)
    vectors *= scales
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return {word: row for row, word in enumerate(words)}, vectors
