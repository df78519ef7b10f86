"""MESA: a random walk on a sparse graph of words (Collins-Thompson and Callan 2007)."""

from collections.abc import Iterable
from functools import cache, lru_cache, partial

import numpy as np
from scipy import sparse

from scoring.lexicon.wordnet import DATA, WordNet

GLOSS_WORDS = DATA / "glosses.npz"
STEPS = 5  # as in the paper
STEPS_BACK = 2  # taken from the far end: two short walks reach far fewer words than one long one
STAY = 0.4  # the chance of resting at a step, so that short paths count for more than long ones
RELATION_WEIGHTS = {
    "synonymy": 0.5,
    "association": 0.3,
    "morphology": 0.2,
}  # by judgement; the paper has none
FLOOR = 1e-9  # chosen by judgement; the bundled model was fitted with it


def by_row(matrix: sparse.sparray) -> sparse.csr_array:
    """Scale each row that has anything in it to sum to one."""
    rows = matrix.tocsr()
    scales = np.repeat(1 / np.maximum(rows.sum(axis=1), 1e-12), np.diff(rows.indptr))
    scaled = (rows.data * scales).astype(np.float32)
    return sparse.csr_array((scaled, rows.indices.copy(), rows.indptr.copy()), shape=rows.shape)


@cache
def gloss_terms(net: WordNet) -> sparse.csr_array:
    """Senses by the words of their definitions, weighted by inverse document frequency."""
    with np.load(GLOSS_WORDS) as stored:
        columns, lengths = stored["words"][stored["places"]], stored["lengths"]
    rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    rarity = np.log(len(lengths) / np.bincount(columns)[columns]).astype(np.float32)
    return sparse.csr_array((rarity, (rows, columns)), shape=net.members.shape)


class WordGraph:
    """WordNet's words and their relations, for the MESA walk."""

    def __init__(self, net: WordNet) -> None:
        self._net = net
        links, meanings, members = net.sense_links, by_row(net.meanings), by_row(net.members)
        defined = meanings @ by_row(gloss_terms(net))
        related = meanings @ by_row(links["hypernym"] + links["hypernym"].T + links["associated"]) @ members
        edges = {
            "synonymy": meanings @ (members + by_row(links["similar"]) @ members),
            "association": by_row(defined + defined.T) + related,
            "morphology": net.word_links["derived"],
        }
        loopless = {name: sparse.triu(matrix, 1) + sparse.tril(matrix, -1) for name, matrix in edges.items()}
        self._step = by_row(sum(RELATION_WEIGHTS[name] * by_row(matrix) for name, matrix in loopless.items()))
        # Each is 0.6 MB. The words that are being studied stay in the first.
        self._from = lru_cache(maxsize=128)(partial(self._walk, self._step, STEPS - STEPS_BACK))
        self._to = lru_cache(maxsize=4)(partial(self._walk, self._step.T.tocsr(), STEPS_BACK))

    def _start(self, words: tuple[str, ...]) -> np.ndarray:
        """A word outside the graph gets edges on the fly: to its known parts, or else to every node alike."""
        nodes = [self._net.number[word] for word in words] or slice(None)
        start = np.zeros(len(self._net.words), np.float32)
        start[nodes] = 1
        return start / start.sum()

    def _walk(self, step: sparse.csr_array, steps: int, words: tuple[str, ...]) -> np.ndarray:
        where = self._start(words)
        for _ in range(steps):
            reached = np.flatnonzero(where > 0)
            moved = where[reached] @ step[reached] if len(reached) < len(where) / 10 else where @ step
            where = STAY * where + (1 - STAY) * moved
        return where

    def log_likelihood(self, start: Iterable[str], end: Iterable[str]) -> float:
        """Of a walk from the `start` words being at an `end` word after five steps. Either may be empty."""
        return float(np.log(self._from(tuple(start)) @ self._to(tuple(end)) + FLOOR))
