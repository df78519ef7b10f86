"""The bundled WordNet 3.0, as sparse matrices over words and senses (synsets)."""

import json
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import zstandard
from scipy import sparse

FORMAT = 1
DATA = Path(__file__).parent.parent / "data"
PATH = DATA / "wordnet.json.zst"

# WordNet's own rules of detachment (morphy(7WN)): the ending, what replaces it, and the part of speech.
_INFLECTIONS = [
    *((end, new, "n") for end, new in [("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch")]),
    *((end, new, "n") for end, new in [("shes", "sh"), ("men", "man"), ("ies", "y")]),
    *((end, new, "v") for end, new in [("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", "")]),
    *((end, new, "v") for end, new in [("ing", "e"), ("ing", "")]),
    *((end, new, "a") for end, new in [("er", "e"), ("est", "e"), ("er", ""), ("est", "")]),
]


def _links(ends: list[list[int]], size: int, *, both_ways: bool) -> sparse.csr_array:
    matrix = sparse.csr_array((np.ones(len(ends[0]), np.float32), ends), shape=(size, size))
    return (matrix + matrix.T).sign().tocsr() if both_ways else matrix


def neighbours(matrix: sparse.csr_array, row: int) -> list[int]:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist()


class WordNet:
    """The bundled extract of WordNet: words, their senses, and the relations between them."""

    def __init__(self) -> None:
        stored = json.loads(zstandard.decompress(PATH.read_bytes()))
        self.words: list[str] = stored["words"]
        self.number = {word: index for index, word in enumerate(self.words)}
        self.glosses: list[str] = stored["glosses"]
        self.parts: str = stored["parts"]
        self._names: str = stored["names"]
        self._irregular: dict[str, list[str]] = stored["irregular"]
        self._starts = np.concatenate([[0], np.cumsum(stored["sense_counts"])])
        self._senses = np.array(stored["senses"])
        self.sense_links = {
            name: _links(ends, len(self.glosses), both_ways=name != "hypernym")
            for name, ends in stored["sense_links"].items()
        }
        self.word_links = {
            name: _links(ends, len(self.words), both_ways=True) for name, ends in stored["word_links"].items()
        }

    @cached_property
    def meanings(self) -> sparse.csr_array:
        """Words by senses. The k-th sense in a part of speech weighs 1/k, as common ones come first."""
        position = np.arange(len(self._senses))
        part = np.frombuffer(self.parts.encode(), np.uint8)[self._senses]
        first = np.concatenate([[True], part[1:] != part[:-1]])
        first[self._starts[:-1]] = True
        rank = position - np.maximum.accumulate(np.where(first, position, 0)) + 1
        weights = (1 / rank).astype(np.float32)
        shape = (len(self.words), len(self.glosses))
        return sparse.csr_array((weights, self._senses.copy(), self._starts.copy()), shape=shape)

    @cached_property
    def members(self) -> sparse.csr_array:
        """Senses by words."""
        return self.meanings.T.tocsr()

    def senses(self, word: str) -> list[int]:
        if (index := self.number.get(word)) is None:
            return []
        return self._senses[self._starts[index] : self._starts[index + 1]].tolist()

    def parts_of_speech(self, word: str) -> set[str]:
        return {self.parts[sense] for sense in self.senses(word)}

    def is_name(self, word: str) -> bool:
        return word in self.number and self._names[self.number[word]] == "1"

    def lemmas(self, form: str) -> list[str]:
        """The dictionary words that `form` is, or is an inflection of; itself first."""
        found = [form, *self._irregular.get(form, ())]
        for ending, replacement, part in _INFLECTIONS:
            if form.endswith(ending) and len(form) > len(ending) + 1 and not form.endswith("ss"):
                base = form.removesuffix(ending) + replacement
                # "hoping" is of "hope" alone: "hop" would have doubled its last letter.
                shadowed = part != "n" and not replacement and base + "e" in found[1:]
                if not shadowed and part in self.parts_of_speech(base):
                    found.append(base)
        return [word for word in dict.fromkeys(found) if word in self.number]

    def linked(self, word: str, relation: str) -> list[str]:
        if word not in self.number:
            return []
        return [self.words[other] for other in neighbours(self.word_links[relation], self.number[word])]


@cache
def wordnet() -> WordNet:
    return WordNet()
