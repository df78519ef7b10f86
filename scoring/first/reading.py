"""Format 1's reading of a response. It corrects spelling without the card, and takes off a negation."""

import re
from collections import Counter
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein

from scoring.lexicon.morphology import parts_of
from scoring.lexicon.reading import HEDGE, ResponseReading, respell
from scoring.lexicon.spelling import frequency_ranks, log_rank
from scoring.lexicon.wordnet import WordNet

_NEGATION = re.compile(r"(?:not|no|non|never|without|isn't|doesn't|lack of|lacking(?: in)?|opposite of)[ -]")
# Letters that learners take for one another, because they can sound alike.
_SOUNDS = str.maketrans("eiouyckzq", "aaaaassss")


def _sound(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word.replace("ph", "f").translate(_SOUNDS)))


class StrippingReader:
    """Corrects a response's spelling, and takes off its hedges and negation."""

    def __init__(self, net: WordNet) -> None:
        self._net = net
        self._words = sorted({*frequency_ranks(), *filter(str.isalpha, net.words)})

    def read(self, text: str, card: tuple[str, ...], definition: str) -> ResponseReading:
        expected = frozenset(" ".join(card).split())
        core, corrected = respell(self._net, text, expected, self._correct)
        core, negated = self._unhedged(core), False
        while (negation := _NEGATION.match(core)) and not (core in expected or self._net.lemmas(core)):
            core, negated = self._unhedged(core[negation.end() :]), not negated
        return ResponseReading(tuple(core.split()), corrected if core else "", negated)

    def _unhedged(self, text: str) -> str:
        return text if text in self._net.number else HEDGE.sub("", text, count=1)

    def _correct(self, word: str) -> str | None:
        if self._net.lemmas(word):
            return word
        # One slip is likelier than a coinage, and a coinage likelier than two slips.
        if near := self._nearest(word, 1):
            return near
        if parts_of(self._net, word, depth=1):
            return word
        return self._nearest(word, 2) if len(word) > 5 else None

    def _nearest(self, token: str, most_edits: int) -> str | None:
        """The likeliest word that was meant, or None when none is that close."""
        close = process.extract(token, self._words, scorer=OSA.distance, score_cutoff=most_edits, limit=None)

        def cost(word: str, edits: float) -> float:
            letters_changed = (Counter(word) - Counter(token)).total() / 2 + (
                Counter(token) - Counter(word)
            ).total()
            heard = Levenshtein.distance(_sound(word), _sound(token))
            return 2.5 * edits + 1.5 * heard + letters_changed + 2 * (word[0] != token[0]) + log_rank(word)

        return min(((cost(word, edits), word) for word, edits, _ in close), default=(0, None))[1]
