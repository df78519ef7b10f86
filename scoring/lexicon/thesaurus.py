"""The Moby Thesaurus, as a graph. Its lists are long and loose, so what two of them share says the most."""

from functools import cache

import numpy as np
from scipy import sparse

from scoring.lexicon.vectors import unit
from scoring.lexicon.wordnet import DATA, neighbours

PATH = DATA / "thesaurus.npz"


class Thesaurus:
    """The file has the words, and for each the count of its earlier neighbours and the gaps between them."""

    def __init__(self) -> None:
        with np.load(PATH) as stored:
            words, counts = stored["words"].tobytes().decode().split("\n"), stored["counts"]
            gaps = stored["low"] + (stored["high"].astype(np.int32) << 8)
        self.rows = {word: row for row, word in enumerate(words)}
        starts = np.concatenate([[0], counts]).cumsum(dtype=np.int32)
        totals = np.concatenate([[0], gaps]).cumsum()
        earlier = (totals[1:] - np.repeat(totals[starts[:-1]], counts)).astype(np.int32)
        half = sparse.csr_array((np.ones(len(earlier), bool), earlier, starts), shape=(len(words),) * 2)
        self._halves = half, half.T.tocsr()
        self._sizes = 1 + sum(np.diff(each.indptr) for each in self._halves)

    def profiles(self) -> sparse.csr_array:
        """Every word's `profile`."""
        links = (sum(self._halves) + sparse.eye_array(len(self.rows))).astype(np.float32)
        weighted = links @ sparse.diags_array(self._sizes**-0.5, dtype=np.float32)
        return (sparse.diags_array((weighted * weighted).sum(axis=1) ** -0.5) @ weighted).tocsr()

    def fullest(self, words: list[str]) -> int | None:
        """The row of whichever of these words has the longest list. None when none is listed."""
        rows = [self.rows[word] for word in words if word in self.rows]
        return max(rows, key=self._sizes.__getitem__, default=None)

    def profile(self, row: int) -> dict[int, float]:
        """Itself and its neighbours, weighted to unit length. A word in many lists says little about each."""
        listed = [row, *(other for half in self._halves for other in neighbours(half, row))]
        return dict(zip(listed, unit(self._sizes[listed] ** -0.5).tolist(), strict=True))


@cache
def thesaurus() -> Thesaurus:
    return Thesaurus()
