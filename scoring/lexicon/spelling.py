"""Spelling correction that leaves real words alone, however rare."""

import lzma
import math
from collections import Counter
from functools import cache
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein

from scoring.lexicon.wordnet import DATA, WordNet

PATH = DATA / "frequencies.txt.xz"
# Letters that learners take for one another, because they can sound alike.
_SOUNDS = str.maketrans("eiouyckzq", "aaaaassss")


@cache
def frequency_ranks() -> dict[str, int]:
    return {word: rank for rank, word in enumerate(lzma.decompress(PATH.read_bytes()).decode().split(), 1)}


def log_rank(word: str) -> float:
    ranks = frequency_ranks()
    return math.log(ranks.get(word, 2 * len(ranks)))


def _sound(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word.replace("ph", "f").translate(_SOUNDS)))


class SpellingCorrector:
    """Finds the English word that a misspelling most likely meant."""

    def __init__(self, net: WordNet) -> None:
        self._net = net
        self._ranks = frequency_ranks()
        self._words = sorted({*self._ranks, *filter(str.isalpha, net.words)})

    def is_word(self, token: str) -> bool:
        return token in self._ranks or bool(self._net.lemmas(token))

    def nearest(self, token: str, most_edits: int) -> str | None:
        """The likeliest word that was meant, or None when none is that close."""
        close = process.extract(token, self._words, scorer=OSA.distance, score_cutoff=most_edits, limit=None)

        def cost(word: str, edits: float) -> float:
            letters_changed = (Counter(word) - Counter(token)).total() / 2 + (
                Counter(token) - Counter(word)
            ).total()
            heard = Levenshtein.distance(_sound(word), _sound(token))
            return 2.5 * edits + 1.5 * heard + letters_changed + 2 * (word[0] != token[0]) + log_rank(word)

        return min(((cost(word, edits), word) for word, edits, _ in close), default=(0, None))[1]
