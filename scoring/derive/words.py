"""Merge the embeddings and the thesaurus into one vector for each word, in words.npz.

python -m scoring.derive.words WORK_FOLDER        (after scoring.derive.embed)
"""

import sys
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.utils.extmath import randomized_svd

from scoring.lexicon.graph import by_row
from scoring.lexicon.thesaurus import thesaurus
from scoring.lexicon.vectors import unit, write_table
from scoring.lexicon.wordnet import DATA, wordnet

DIMENSIONS = 256  # chosen by judgement; the bundled file was made with it
SOURCE_DIMENSIONS = 300  # chosen by judgement; the bundled file was made with it
THESAURUS_WEIGHT = 0.6  # chosen by judgement; the bundled file was made with it
FEW_NEIGHBOURS = 10  # with this many, a word's own entry counts as much as the guess from its embeddings


def _components(vectors: np.ndarray, count: int, whitening: float) -> np.ndarray:
    """Whitening damps the strongest components, which say how rare a word is and not what it means."""
    known = np.count_nonzero(vectors, axis=1) > 0
    centred = (unit(vectors) - unit(vectors[known]).mean(axis=0)) * known[:, None]
    variances, axes = np.linalg.eigh(centred.T @ centred)
    return unit(centred @ axes[:, -count:] / variances[-count:] ** (whitening / 2))


def _from_thesaurus(words: list[str], embedded: np.ndarray) -> np.ndarray:
    """A word with a short entry or none leans on its synonyms in WordNet, and on its embeddings."""
    book, net = thesaurus(), wordnet()
    profiles = book.profiles()
    left, strengths, _ = randomized_svd(profiles, SOURCE_DIMENSIONS, n_iter=3, random_state=0)
    sizes = np.diff(profiles.indptr)[:, None]
    trusted = (unit(left * strengths**0.5) * sizes / (sizes + FEW_NEIGHBOURS)).astype(np.float32)

    def picking(wanted: list[str], rows: dict[str, int]) -> sparse.csr_array:
        ends = np.array([(at, rows[word]) for at, word in enumerate(wanted) if word in rows])
        return sparse.csr_array((np.ones(len(ends), np.float32), tuple(ends.T)), (len(wanted), len(rows)))

    own = picking(words, book.rows) @ trusted
    trust = np.linalg.norm(own, axis=1)
    guessed = Ridge().fit(embedded, unit(own), sample_weight=trust).predict(embedded)
    senses = by_row(picking(words, net.number) @ net.meanings)
    kin = senses + senses @ by_row(net.sense_links["similar"] + net.sense_links["derived"]) / 2
    borrowed = kin @ by_row(net.members) @ picking(net.words, book.rows) @ trusted
    return unit(own + (1 - trust[:, None]) * (guessed + borrowed))


def main(folder: Path) -> None:
    stored = [dict(np.load(path)) for path in sorted(folder.glob("embedded-*.npz"))]
    words = stored[0]["words"].tolist()
    embedded = unit(np.hstack([_components(each["vectors"], SOURCE_DIMENSIONS, 0.5) for each in stored]))
    merged = np.hstack([embedded, THESAURUS_WEIGHT * _from_thesaurus(words, embedded)])
    write_table(DATA / "words.npz", words, _components(merged, DIMENSIONS, 0.3).astype(np.float32))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
