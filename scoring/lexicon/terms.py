"""A word or a short phrase, with all that is known of it before it meets another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from scoring.lexicon import networks
from scoring.lexicon.graph import by_row, gloss_terms
from scoring.lexicon.morphology import parts_of
from scoring.lexicon.spelling import frequency_ranks, log_rank
from scoring.lexicon.text import content_words
from scoring.lexicon.thesaurus import thesaurus
from scoring.lexicon.vectors import read_table, unit
from scoring.lexicon.wordnet import DATA, WordNet, neighbours

MOST_SENSES = 16  # chosen by judgement; the bundled model was fitted with it
HYPERNYM_STEPS = 4  # chosen by judgement; the bundled model was fitted with it
NEIGHBOURS = 10  # chosen by judgement; the bundled model was fitted with it
COMMON_WORDS = 8000  # chosen by judgement; the bundled model was fitted with it

Weighted = dict[int, float]


@dataclass(frozen=True)
class Term:
    """A word or phrase, with all that the bundled resources say about it."""

    text: str
    lemmas: tuple[str, ...]  # WordNet's words: those it is a form of, or else those it is made of
    is_whole: bool  # whether WordNet has the term itself
    log_rank: float
    senses: Weighted  # the likeliest first
    similar: Weighted
    ancestors: Weighted  # its senses and their hypernyms, halved at each step up
    opposed: Weighted
    defined_by: Weighted  # the words of its definitions
    entry: int | None  # its row in the thesaurus
    listed_with: Weighted  # its neighbours there
    parts_of_speech: np.ndarray
    plain: np.ndarray  # its word vector
    special: np.ndarray  # that vector, specialised for synonymy
    sense_vectors: np.ndarray
    blended: np.ndarray  # the special vector, drawn toward those of its senses
    crowding: float  # how near its nearest common words are


def _spread(weighted: Weighted, links: sparse.csr_array, factor: float = 1) -> Weighted:
    reached: Weighted = {}
    for node, weight in weighted.items():
        for other in neighbours(links, node):
            reached[other] = max(reached.get(other, 0), weight * factor)
    return reached


class _Space:
    """Vectors for words, and for senses as a mixture of their words, definitions and neighbours."""

    def __init__(self, net: WordNet, file: str) -> None:
        self.rows, self.vectors = read_table(DATA / file)
        listed = np.array([(net.number[word], row) for word, row in self.rows.items() if word in net.number])
        shape = (len(net.words), len(self.rows))
        to_rows = sparse.csr_array((np.ones(len(listed), np.float32), tuple(listed.T)), shape=shape)
        members, links = by_row(net.members @ to_rows), net.sense_links
        near = by_row(links["hypernym"] + links["similar"] + links["derived"]) @ members
        # In any other type than the vectors', each product would first convert their whole table.
        self.senses = (members + by_row(gloss_terms(net) @ to_rows) + near / 2).astype(np.float32).tocsr()


class TermIndex:
    """Looks up a `Term` in the bundled resources. The words that have a vector of their own are `listed`."""

    def __init__(self, net: WordNet) -> None:
        self._net = net
        self._book = thesaurus()
        with np.load(networks.PATH) as stored:
            self.weights = {name: stored[name].astype(np.float32) for name in stored}
        self._words = _Space(net, "words.npz")
        self.listed = self._words.rows
        self._special = np.zeros(self._words.vectors.shape, np.float32)
        self._is_special = np.zeros(len(self._special), bool)
        common = [self.listed[word] for word in frequency_ranks() if word in self.listed][:COMMON_WORDS]
        self._specialise(np.array(common))
        self._common = self._special[common]
        self.term = lru_cache(maxsize=2000)(self._term)
        self.lsa = lru_cache(maxsize=2000)(self._lsa)

    def _specialise(self, rows: np.ndarray) -> None:
        """Rows are filled as they are needed, since all of them would hold up a worker's first score."""
        rows = np.unique(rows[~self._is_special[rows]])
        self._special[rows] = networks.specialise(self.weights, self._words.vectors[rows])
        self._is_special[rows] = True

    @cached_property
    def _lsa_space(self) -> _Space:
        return _Space(self._net, "lsa.npz")

    def _lsa(self, text: str) -> np.ndarray:
        return self._place(self._lsa_space, self._lsa_space.vectors, text)

    def listed_vector(self, word: str) -> np.ndarray:
        """Its own or its lemma's, or else zeros. It is much quicker than a whole `term`."""
        rows = [self.listed[form] for form in (word, *self._net.lemmas(word)) if form in self.listed]
        return self._words.vectors[rows[:1]].sum(axis=0)

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """For each word its own vector and then that of its senses, in numbers of about unit size."""
        net, space = self._net, self._words
        forms = [
            ([word] if word in self.listed else []) + self._lemmas(word) or self._pieces(word)
            for word in words
        ]
        firsts = [next((form for form in each if form in net.number), None) for each in forms]
        meanings = net.meanings[[net.number[first] if first else 0 for first in firsts]]
        senses = unit(meanings @ space.senses @ space.vectors) * np.array(firsts, bool)[:, None]
        rows = np.array(
            [next((self.listed[form] for form in each if form in self.listed), -1) for each in forms]
        )
        own = np.where(rows[:, None] < 0, senses, space.vectors[rows])
        return np.hstack([own, senses]) * own.shape[1] ** 0.5

    def _lemmas(self, word: str) -> list[str]:
        net = self._net
        return net.lemmas(word) or net.lemmas(word.replace("-", "")) or net.lemmas(word.replace("-", " "))

    def _pieces(self, text: str) -> list[str]:
        words = content_words(tuple(text.replace("-", " ").split()))
        return [piece for word in words for piece in self._lemmas(word)[:1] or parts_of(self._net, word)]

    def _whole(self, text: str) -> list[str]:
        first, _, rest = text.partition(" ")
        spellings = [text, text.replace(" ", "-"), *(f"{lemma} {rest}" for lemma in self._net.lemmas(first))]
        return next(filter(None, map(self._lemmas, spellings)), [])

    def _senses(self, lemmas: list[str]) -> Weighted:
        meanings = self._net.meanings
        senses: Weighted = {}
        for lemma in lemmas:
            row = slice(*meanings.indptr[self._net.number[lemma] :][:2])
            senses.update(zip(meanings.indices[row].tolist(), meanings.data[row].tolist(), strict=True))
        return dict(sorted(senses.items(), key=lambda entry: -entry[1])[:MOST_SENSES])

    def _vector(self, space: _Space, vectors: np.ndarray, word: str) -> np.ndarray:
        """A word that the table lacks is placed by its senses."""
        if word in space.rows:
            return vectors[space.rows[word]]
        senses = self._senses([word])
        return unit(np.array(list(senses.values()), np.float32) @ (space.senses[list(senses)] @ vectors))

    def _sources(self, space: _Space, text: str) -> list[str]:
        return [text] if text in space.rows else self._whole(text)[:1] or self._pieces(text)

    def _place(self, space: _Space, vectors: np.ndarray, text: str) -> np.ndarray:
        start = np.zeros(vectors.shape[1], np.float32)
        return unit(sum((self._vector(space, vectors, word) for word in self._sources(space, text)), start))

    def _term(self, text: str) -> Term:
        net, links, words = self._net, self._net.sense_links, self._words
        whole = self._whole(text)
        lemmas = whole or self._pieces(text)
        senses, sources = self._senses(lemmas), self._sources(words, text)
        placed_by = [sense for word in sources if word not in self.listed for sense in self._senses([word])]
        own = np.array([self.listed[word] for word in sources if word in self.listed], int)
        self._specialise(np.append(own, words.senses[[*senses, *placed_by]].indices))
        special = self._place(words, self._special, text)
        sense_vectors = unit(words.senses[list(senses)] @ self._special)
        weights = np.array(list(senses.values()), np.float32)
        ancestors, level = dict(senses), senses
        for _ in range(HYPERNYM_STEPS):
            level = _spread(level, links["hypernym"], 0.5)
            ancestors |= {
                sense: weight for sense, weight in level.items() if weight > ancestors.get(sense, 0)
            }
        similar = _spread(senses, links["similar"])
        parts = np.array([sum(w for s, w in senses.items() if net.parts[s] == part) for part in "nvar"])
        entry = self._book.fullest([text, *(lemmas if whole or len(lemmas) == 1 else [])])
        return Term(
            text=text,
            lemmas=tuple(lemmas),
            is_whole=bool(whole),
            log_rank=min(map(log_rank, [text, *whole])),
            senses=senses,
            similar=similar,
            ancestors=ancestors,
            opposed=_spread(_spread(senses, links["similar"], 0.7) | senses, links["antonym"]),
            defined_by=_spread(senses, gloss_terms(net)),
            entry=entry,
            listed_with={} if entry is None else self._book.profile(entry),
            parts_of_speech=unit(parts),
            plain=self._place(words, words.vectors, text),
            special=special,
            sense_vectors=sense_vectors,
            blended=unit(special + unit(weights @ sense_vectors)),
            crowding=float(np.sort(self._common @ special)[-NEIGHBOURS - 1 : -1].mean()),
        )
