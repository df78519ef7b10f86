"""Find the words of each of WordNet's definitions, which is too slow for a worker's start, for glosses.npz.

python -m scoring.derive.glosses
"""

import re
from functools import cache

import numpy as np

from scoring.lexicon.graph import GLOSS_WORDS
from scoring.lexicon.text import STOP_WORDS
from scoring.lexicon.wordnet import wordnet


def main() -> None:
    net = wordnet()

    @cache
    def lemma(token: str) -> list[int]:
        return [] if token in STOP_WORDS else [net.number[word] for word in net.lemmas(token)[:1]]

    rows = [
        sorted(word for token in re.findall("[a-z]{2,}", gloss.lower()) for word in lemma(token))
        for gloss in net.glosses
    ]
    words, places = np.unique(np.concatenate(rows).astype(np.int32), return_inverse=True)
    lengths = np.array([len(row) for row in rows], np.uint8)
    np.savez_compressed(GLOSS_WORDS, words=words, places=places.astype(np.uint16), lengths=lengths)


if __name__ == "__main__":
    main()
