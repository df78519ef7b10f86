"""The numbers that describe a response's likeness to a target and its reference words."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from rapidfuzz.distance import JaroWinkler
from scipy.special import log_softmax

from scoring.encoder import Encoder
from scoring.lexicon.graph import WordGraph
from scoring.lexicon.morphology import negates
from scoring.lexicon.networks import RELATIONS, relation_scores
from scoring.lexicon.reading import ResponseReader
from scoring.lexicon.terms import Term, TermIndex, Weighted
from scoring.lexicon.vectors import unit
from scoring.lexicon.wordnet import wordnet

GLOSSES = 3  # embedding them is most of the time that a new word takes; chosen by judgement

Features = dict[str, float]

PAPER_FEATURES = ("walk_min", "walk_max", "walk_mean", "lsa")
BUNDLED_FEATURES = (
    *PAPER_FEATURES,
    *RELATIONS,
    *("plain", "special", "stands_out", "blended", "centre", "senses", "antonym_mean", "synonym_mean"),
    *("same_sense", "similar_sense", "kind_of", "common_kind", "defines", "opposed_sense"),
    *("thesaurus", "listed", "shorter_list", "negated_form", "same_part", "spelling"),
    *("has_references", "rarer", "commoner", "whole", "verbs", "nouns"),
)
EMBEDDED_FEATURES = ("embedded_words", "embedded_glosses", "embedded_across", "embedded_all")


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


class Extractor:
    """Works out features. Its resources take seconds to load, so get the one instance from `extractor`."""

    def __init__(self) -> None:
        self.net = wordnet()
        self.reader = ResponseReader(self.net)
        self._graph = WordGraph(self.net)
        self._lexicon = TermIndex(self.net)

    def features(
        self, target: str, references: tuple[str, ...], response: str, encoder: Encoder | None
    ) -> Features:
        """All three are plain text. Without an encoder, the features that need one are left out."""
        answer = self._lexicon.term(response)
        anchors = [self._lexicon.term(text) for text in (target, *references)]
        rows = [self._between(anchor, answer) for anchor in anchors]
        if encoder:
            rows = [
                row | self._embedded(encoder, anchor, answer)
                for row, anchor in zip(rows, anchors, strict=True)
            ]
        # The paper's features are over the reference words. Ours take the closest of those and the target.
        stand_ins = anchors[1:] or anchors
        walks = [self._graph.log_likelihood(anchor.lemmas, answer.lemmas) for anchor in stand_ins]
        centre = unit(
            np.sum([anchor.blended * (1 if anchor.is_whole else 0.3) for anchor in anchors], axis=0)
        )
        return {name: max(row[name] for row in rows) for name in rows[0]} | {
            "walk_min": min(walks),
            "walk_max": max(walks),
            "walk_mean": float(np.mean(walks)),
            "lsa": float(np.mean([anchor.lsa @ answer.lsa for anchor in stand_ins])),
            "centre": float(centre @ answer.blended),
            "antonym_mean": float(np.mean([row["antonym"] for row in (rows[1:] or rows)])),
            "synonym_mean": float(np.mean([row["synonym"] for row in (rows[1:] or rows)])),
            "has_references": float(bool(references)),
            "rarer": max(answer.log_rank, min(anchor.log_rank for anchor in anchors)),
            "commoner": min(answer.log_rank, min(anchor.log_rank for anchor in anchors)),
            "whole": float(answer.is_whole and any(anchor.is_whole for anchor in anchors)),
            "verbs": float(answer.parts_of_speech[1] * stand_ins[0].parts_of_speech[1]),
            "nouns": float(answer.parts_of_speech[0] * stand_ins[0].parts_of_speech[0]),
        }

    def _between(self, anchor: Term, answer: Term) -> Features:
        net = self.net
        relations = log_softmax(relation_scores(self._lexicon.weights, anchor.plain, answer.plain))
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

    def _embedded(self, encoder: Encoder, anchor: Term, answer: Term) -> Features:
        def vectors(term: Term) -> np.ndarray:
            glosses = [self.net.glosses[sense] for sense in term.senses][: GLOSSES * term.is_whole]
            return encoder.encode(term.text, *(glosses or [term.text]))

        one, other = vectors(anchor), vectors(answer)
        cosines = one @ other.T
        return {
            "embedded_words": float(cosines[0, 0]),
            "embedded_glosses": float(cosines[1:, 1:].max()),
            "embedded_across": float(max(cosines[0, 1:].max(), cosines[1:, 0].max())),
            "embedded_all": float(unit(one.sum(axis=0)) @ unit(other.sum(axis=0))),
        }


@cache
def extractor() -> Extractor:
    return Extractor()
