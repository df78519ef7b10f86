"""Which spellings are English words, and how common each is."""

import lzma
import math
from functools import cache

from scoring.lexicon.wordnet import DATA, WordNet

PATH = DATA / "frequencies.txt.xz"


@cache
def frequency_ranks() -> dict[str, int]:
    return {word: rank for rank, word in enumerate(lzma.decompress(PATH.read_bytes()).decode().split(), 1)}


def log_rank(word: str) -> float:
    ranks = frequency_ranks()
    return math.log(ranks.get(word, 2 * len(ranks)))


def is_word(net: WordNet, token: str) -> bool:
    return token in frequency_ranks() or bool(net.lemmas(token))
