"""The parts of an answer that a learner can get right or wrong separately."""

from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache

import numpy as np

from models_pkt.lexicon import Lexicon, fold

# "word" holds the tags that a word of the prompt spells out, as a pronoun does for person. "ending" holds
# the others, such as tense, and "form" all of them.
FACETS = ("phrase", "lemma", "word", "ending", "form")
PHRASE, LEMMA, WORD, ENDING, FORM = range(len(FACETS))


@lru_cache(maxsize=8)
def facets_of(deck: Lexicon) -> np.ndarray:
    """(answers, facets): numbers that are equal where two answers agree. No two facets share a number."""
    spelled_out = spelled_out_tags(deck)
    lemmas = {answer: item.lemma for item, answer in zip(deck.items, deck.answer_of.tolist(), strict=True)}
    numbers: dict[tuple[int, Hashable], int] = {}
    table = []
    for answer, tags in enumerate(map(frozenset, deck.answer_tags)):
        # An answer with no morphemes shares none, so it is as far from the others as any two phrases can be.
        grammar = (tags & spelled_out, tags - spelled_out, tags) if tags else (answer,) * 3
        values = (answer, lemmas[answer] or answer, *grammar)
        table.append([numbers.setdefault(key, len(numbers)) for key in enumerate(values)])
    return np.array(table, np.intp)


@lru_cache(maxsize=8)
def spelled_out_tags(deck: Lexicon) -> frozenset[str]:
    """Tags implied by a word that occurs with several lemmas, on every item that carries them."""
    items_with = defaultdict(list)
    for item in deck.items:
        for word in set(fold(item.prompt).split()):
            items_with[word].append(item)
    implied = {
        word: set.intersection(*(set(item.tags) for item in items))
        for word, items in items_with.items()
        if len({item.lemma for item in items}) > 1
    }
    every: set[str] = set()
    unspoken: set[str] = set()
    for item in deck.items:
        every.update(item.tags)
        unspoken.update(set(item.tags).difference(*(implied.get(w, ()) for w in fold(item.prompt).split())))
    return frozenset(every - unspoken)
