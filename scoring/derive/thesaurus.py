"""Turn Grady Ward's Moby Thesaurus into thesaurus.npz.

python -m scoring.derive.thesaurus mthesaur.txt        (a line for each entry: its word, then the others)
"""

import sys
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import depth_first_order, minimum_spanning_tree
from sklearn.preprocessing import normalize

from scoring.lexicon.thesaurus import PATH
from scoring.lexicon.wordnet import wordnet

BLOCK = 2000  # chosen by judgement, to bound memory


def _like_beside_like(links: sparse.csr_array) -> np.ndarray:
    """An order in which neighbours are close together, so that the gaps between them compress well."""
    rows = sparse.csr_array(normalize(links))
    blocks = [
        (rows[at : at + BLOCK] @ rows.T) * links[at : at + BLOCK] for at in range(0, rows.shape[0], BLOCK)
    ]
    distances = sparse.vstack(blocks).tolil()
    distances[0, :] = 1e-6  # joins the islands
    return depth_first_order(minimum_spanning_tree(-distances.tocsr()), 0, directed=False)[0]


def write(words: list[str], gaps: list[np.ndarray]) -> None:
    """Each gap's bytes are kept apart, since nearly all of the high ones are nought."""
    high, low = np.divmod(np.concatenate(gaps), 256)
    np.savez_compressed(
        PATH,
        words=np.frombuffer("\n".join(words).encode(), np.uint8),
        counts=np.array([len(row) for row in gaps], np.int32),
        low=low.astype(np.uint8),
        high=high.astype(np.uint16),
    )


def main(source: Path) -> None:
    net = wordnet()
    entries = [line.split(",") for line in source.read_text(encoding="latin-1").lower().splitlines()]
    words = sorted({word for entry in entries for word in entry if word.isalpha() or word in net.number})
    number = {word: index for index, word in enumerate(words)}
    ends = np.array(
        [
            (number[head], number[word])
            for head, *rest in entries
            if head in number
            for word in rest
            if word in number
        ],
        np.int32,
    )
    links = sparse.csr_array((np.ones(len(ends), np.float32), tuple(ends.T)), shape=(len(words), len(words)))
    links = (links + links.T).sign()
    order = _like_beside_like(links)
    earlier = sparse.tril(links[order][:, order], -1).tolil().rows
    write([words[index] for index in order], [np.diff(row, prepend=0).astype(int) for row in earlier])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
