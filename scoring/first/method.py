"""Format 1's features, and what it makes of a negation."""

from functools import cache

import numpy as np

from scoring.features import PAPER_FEATURES, WORD_FEATURES, Features, anchors_of, extractor
from scoring.first.encoder import Embedder
from scoring.first.reading import StrippingReader
from scoring.lexicon.terms import Term
from scoring.lexicon.vectors import unit
from scoring.lexicon.wordnet import wordnet
from scoring.pairs import Pair

GLOSSES = 3  # as when those models were fitted
OFFLINE_FEATURES = (*PAPER_FEATURES, *WORD_FEATURES)
FULL_FEATURES = (*OFFLINE_FEATURES, "embedded_words", "embedded_glosses", "embedded_across", "embedded_all")
# Chances of each level after "not". For "limpid", "not tall" says nothing, and "not cloudy" comes close.
# Both were chosen by judgement.
_AFTER_NEGATION = np.array([0.9, 0.08, 0.015, 0.005])
_NEGATED_OPPOSITE = np.array([0.03, 0.12, 0.6, 0.25])


@cache
def reader() -> StrippingReader:
    return StrippingReader(wordnet())


def features(question: Pair, encoder: Embedder | None) -> Features:
    words = extractor()
    found = words.paper_features(question) | words.word_features(question)
    if encoder is None:
        return found
    answer = words.terms.term(question.response)
    rows = [_embedded(encoder, words.terms.term(text), answer) for text in anchors_of(question)]
    return found | {name: max(row[name] for row in rows) for name in rows[0]}


def _embedded(encoder: Embedder, anchor: Term, answer: Term) -> Features:
    def vectors(term: Term) -> np.ndarray:
        glosses = [wordnet().glosses[sense] for sense in term.senses][: GLOSSES * term.is_whole]
        return encoder.encode(term.text, *(glosses or [term.text]))

    one, other = vectors(anchor), vectors(answer)
    cosines = one @ other.T
    return {
        "embedded_words": float(cosines[0, 0]),
        "embedded_glosses": float(cosines[1:, 1:].max()),
        "embedded_across": float(max(cosines[0, 1:].max(), cosines[1:, 0].max())),
        "embedded_all": float(unit(one.sum(axis=0)) @ unit(other.sum(axis=0))),
    }


def negated(chances: np.ndarray, opposite: float) -> tuple[np.ndarray, float]:
    """From the chances of the levels and of an opposite, to those with "not" before the response."""
    return (1 - opposite) * _AFTER_NEGATION + opposite * _NEGATED_OPPOSITE, chances[2:].sum()
