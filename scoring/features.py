"""The numbers that describe a response's likeness to a target and its reference words."""

import math
from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
from rapidfuzz.distance import JaroWinkler
from scipy.special import log_softmax

from scoring.lexicon.graph import WordGraph
from scoring.lexicon.morphology import negates
from scoring.lexicon.networks import RELATIONS, relation_scores
from scoring.lexicon.terms import Term, TermIndex, Weighted
from scoring.lexicon.vectors import unit
from scoring.lexicon.wordnet import wordnet
from scoring.pairs import MOST_REFERENCES, Pair

Features = dict[str, float]

PAPER_FEATURES = ("walk_min", "walk_max", "walk_mean", "lsa")
WORD_FEATURES = (
    *RELATIONS,
    *("plain", "special", "stands_out", "blended", "centre", "senses", "antonym_mean", "synonym_mean"),
    *("same_sense", "similar_sense", "kind_of", "common_kind", "defines", "opposed_sense"),
    *("thesaurus", "listed", "shorter_list", "negated_form", "same_part", "spelling"),
    *("has_references", "rarer", "commoner", "whole", "verbs", "nouns"),
)


def _overlap(one: Weighted, other: Weighted) -> float:
    """The weight of the best node that they share."""
    return max(((one[node] * other[node]) ** 0.5 for node in one.keys() & other.keys()), default=0)


def _cosine(one: Weighted, other: Weighted) -> float:
    return sum(one[node] * other[node] for node in one.keys() & other.keys())


def _best_senses(one: Term, other: Term) -> float:
    if not (one.senses and other.senses):
        return float(one.special @ other.special)
    weights = np.outer(list(one.senses.values()), list(other.senses.values()))
    return float((one.sense_vectors @ other.sense_vectors.T * weights**0.1).max())


def anchors_of(question: Pair) -> tuple[str, ...]:
    """What a response is compared with word by word: the target, then what stands in for it."""
    target, response, references, definition = question
    if definition and (not references or " " in response):
        references = (definition, *references)
    return (target, *references[:MOST_REFERENCES])


class Extractor:
    """Works out the features of words. Its resources are large, so get the one instance from `extractor`."""

    def __init__(self) -> None:
        self.net = wordnet()
        self.terms = TermIndex(self.net)

    @cached_property
    def graph(self) -> WordGraph:
        return WordGraph(self.net)

    def paper_features(self, question: Pair) -> Features:
        """They are over the reference words. Their resources take seconds more to load."""
        target, *references = anchors_of(question)
        terms, answer = self.terms, question.response
        stand_ins = references or [target]
        walks = [
            self.graph.log_likelihood(terms.term(text).lemmas, terms.term(answer).lemmas)
            for text in stand_ins
        ]
        return {
            "walk_min": min(walks),
            "walk_max": max(walks),
            "walk_mean": float(np.mean(walks)),
            "lsa": float(np.mean([terms.lsa(text) @ terms.lsa(answer) for text in stand_ins])),
        }

    def word_features(self, question: Pair) -> Features:
        """Most are of whichever is closest, of the target and the reference words."""
        answer = self.terms.term(question.response)
        anchors = [self.terms.term(text) for text in anchors_of(question)]
        rows = [self.between(anchor, answer) for anchor in anchors]
        stand_ins = anchors[1:] or anchors
        centre = unit(
            np.sum([anchor.blended * (1 if anchor.is_whole else 0.3) for anchor in anchors], axis=0)
        )
        return {name: max(row[name] for row in rows) for name in rows[0]} | {
            "centre": float(centre @ answer.blended),
            "antonym_mean": float(np.mean([row["antonym"] for row in (rows[1:] or rows)])),
            "synonym_mean": float(np.mean([row["synonym"] for row in (rows[1:] or rows)])),
            "has_references": float(len(anchors) > 1),
            "rarer": max(answer.log_rank, min(anchor.log_rank for anchor in anchors)),
            "commoner": min(answer.log_rank, min(anchor.log_rank for anchor in anchors)),
            "whole": float(answer.is_whole and any(anchor.is_whole for anchor in anchors)),
            "verbs": float(answer.parts_of_speech[1] * stand_ins[0].parts_of_speech[1]),
            "nouns": float(answer.parts_of_speech[0] * stand_ins[0].parts_of_speech[0]),
        }

    def between(self, anchor: Term, answer: Term) -> Features:
        net = self.net
        relations = log_softmax(relation_scores(self.terms.weights, anchor.plain, answer.plain))
        # A phrase or a coinage shares only part of the meaning of each word in it.
        share = 1 / max(1 if term.is_whole else len(term.lemmas) or 1 for term in (anchor, answer))

        def defines(one: Term, other: Term) -> float:
            return max((other.defined_by.get(net.number[lemma], 0) ** 0.5 for lemma in one.lemmas), default=0)

        def either_way(measure: Callable[[Term, Term], float]) -> float:
            return share * max(measure(anchor, answer), measure(answer, anchor))

        special = float(anchor.special @ answer.special)
        return dict(zip(RELATIONS, np.maximum(relations, -8).tolist(), strict=True)) | {
            "plain": float(anchor.plain @ answer.plain),
            "special": special,
            "stands_out": special - (anchor.crowding + answer.crowding) / 2,
            "blended": float(anchor.blended @ answer.blended),
            "senses": _best_senses(anchor, answer),
            "same_sense": share * _overlap(anchor.senses, answer.senses),
            "similar_sense": either_way(lambda one, other: _overlap(one.senses, other.similar)),
            "kind_of": either_way(lambda one, other: _overlap(one.senses, other.ancestors)),
            "common_kind": share * _overlap(anchor.ancestors, answer.ancestors),
            "defines": either_way(defines),
            "opposed_sense": either_way(lambda one, other: _overlap(one.senses, other.opposed)),
            "thesaurus": _cosine(anchor.listed_with, answer.listed_with) ** 0.5,
            "listed": float(answer.entry in anchor.listed_with),
            "shorter_list": math.log1p(min(len(anchor.listed_with), len(answer.listed_with))),
            "negated_form": float(negates(anchor.text, answer.text)),
            "same_part": float(anchor.parts_of_speech @ answer.parts_of_speech),
            "spelling": JaroWinkler.similarity(anchor.text, answer.text),
        }


@cache
def extractor() -> Extractor:
    return Extractor()
