"""The features of a response that is read as a whole, with its polarity."""

import math
import re
from functools import cache

import numpy as np

from scoring.features import Extractor, Features, extractor
from scoring.lexicon.phrases import HALF, Phrase, PhraseReader
from scoring.lexicon.text import plain
from scoring.lexicon.vectors import unit
from scoring.pairs import Pair

GLOSSES = 3  # of each word; chosen by judgement
_OF_HEAD = ("synonym", "antonym", "blended", "thesaurus", "opposed_sense")
PHRASE_FEATURES = (
    *("agrees", "agrees_best", "opposes", "opposes_best", "leaning", "leaning_worst", "topic"),
    *("agrees_definition", "leaning_definition", "agrees_gloss", "opposes_gloss", "agrees_glosses"),
    *("explained", "covered", "length", "sign", "head_share"),
    *(f"head_{name}" for name in _OF_HEAD),
    "head_leaning",
)
_TURNED = np.repeat(np.array([1, -1], np.float32), HALF)  # times a meaning, gives its opposite


class WholeExtractor:
    """Works out PHRASE_FEATURES. Get the one instance from `whole_extractor`."""

    def __init__(self, words: Extractor) -> None:
        self._words, self._read = words, PhraseReader(words.terms).read

    def glosses(self, text: str) -> list[str]:
        """WordNet's definitions of its likeliest senses. None for a phrase that WordNet lacks."""
        term = self._words.terms.term(text)
        glosses = [self._words.net.glosses[sense] for sense in term.senses][: GLOSSES * term.is_whole]
        return [plain(re.sub(r"\(.*?\)", "", gloss).partition(";")[0]) for gloss in glosses]

    def _meanings(self, texts: list[str]) -> np.ndarray:
        return np.array([self._read(text).meaning for text in texts])

    def features(self, question: Pair) -> Features:
        target, response, references, definition = question
        words, answer = [target, *references], self._read(response)
        texts = [*words, *filter(None, [definition])]
        anchors = self._meanings(texts)
        centre, defined = unit(anchors.sum(axis=0)), anchors[-1] if definition else anchors.mean(axis=0)
        glossed = self._meanings([*texts, *(gloss for word in words[:4] for gloss in self.glosses(word))])
        own_glossed = self._meanings([response, *self.glosses(response)])
        meaning, turned = answer.meaning, answer.meaning * _TURNED
        leanings = anchors[:, HALF:] @ meaning[HALF:]
        found = {
            "agrees": centre @ meaning,
            "agrees_best": (anchors @ meaning).max(),
            "opposes": centre @ turned,
            "opposes_best": (anchors @ turned).max(),
            "leaning": unit(centre[HALF:]) @ unit(meaning[HALF:]),
            "leaning_worst": leanings.min(),
            "topic": unit(centre[:HALF]) @ unit(meaning[:HALF]),
            "agrees_definition": defined @ meaning,
            "leaning_definition": defined[HALF:] @ meaning[HALF:],
            "agrees_gloss": (glossed @ own_glossed.T).max(),
            "opposes_gloss": (glossed @ (own_glossed * _TURNED).T).max(),
            "agrees_glosses": unit(glossed.sum(axis=0)) @ unit(own_glossed.sum(axis=0)),
            "length": math.log(len(answer.words)),
            "sign": answer.sign,
            "head_share": answer.shares.max(),
        }
        found |= self._aligned(answer, [self._read(text) for text in texts]) | self._head(answer, words)
        return {name: float(value) for name, value in found.items()}

    def _aligned(self, answer: Phrase, card: list[Phrase]) -> Features:
        """How much of the response has a like word on the card, and the other way round."""
        term = self._words.terms.term
        ours = np.array([term(word).blended for word in answer.words])
        likeness = [ours @ np.array([term(word).blended for word in text.words]).T for text in card]
        return {
            "explained": answer.shares @ np.hstack(likeness).max(axis=1),
            "covered": max(text.shares @ each.max(axis=0) for text, each in zip(card, likeness, strict=True)),
        }

    def _head(self, answer: Phrase, words: list[str]) -> Features:
        """The word that counts most, against the card's. In `not cloudy` it is an antonym, turned round."""
        term = self._words.terms.term
        rows = [self._words.between(term(word), term(answer.head)) for word in words]
        leaning = np.mean([math.exp(row["synonym"]) - math.exp(row["antonym"]) for row in rows])
        found = {f"head_{name}": max(row[name] for row in rows) for name in _OF_HEAD}
        return found | {"head_leaning": answer.sign * float(leaning)}


@cache
def whole_extractor() -> WholeExtractor:
    return WholeExtractor(extractor())


def inference_pairs(question: Pair) -> tuple[tuple[str, str], ...]:
    """Does the card imply the response, and the response the card? The wording was the best of four."""
    target, response, references, definition = question
    words = references[:3] or (target,)
    definition = definition or ("" if references else next(iter(whole_extractor().glosses(target)), ""))
    told, short, full = (
        f"It is {', '.join(filter(None, each))}." for each in ([response], words, [*words, definition])
    )
    return (full, told), (told, short if references or not question.definition else f"It is {definition}.")
