"""From what a learner typed to the words that carry its meaning."""

import re
import unicodedata
from typing import NamedTuple

from scoring.lexicon.graph import STOP_WORDS
from scoring.lexicon.morphology import parts_of
from scoring.lexicon.spelling import SpellingCorrector
from scoring.lexicon.wordnet import WordNet

MOST_WORDS = 12  # chosen by judgement, to bound the cost of a score
LONGEST_WORD = 40  # longer than any word that a learner would mean
_HEDGE = re.compile(
    r"(?:(?:i think|i guess|it means|means|it is|it's|kind of|sort of|a bit|a little|maybe|perhaps|probably"
    r"|very|really|quite|extremely|highly|totally|completely|rather|somewhat|fairly|so|too|at all"
    r"|to be|being|to|an?|the) )*"
)
_NEGATION = re.compile(r"(?:not|no|non|never|without|isn't|doesn't|lack of|lacking(?: in)?|opposite of)[ -]")
_NO_ANSWER = re.compile(
    r"idk|dunno|n a|no (idea|clue)|(i )?(don'?t|do not) (know|remember)|(i'?m |i am )?not sure"
)


class ResponseReading(NamedTuple):
    """A typed response as the scorer understands it."""

    words: tuple[str, ...]  # without hedges and negation; none when nothing was recognised
    negated: bool
    corrected: str  # the whole response respelled; empty when nothing needed it


def plain(text: str) -> str:
    """Lower-case words with no accents, and one space wherever there was punctuation."""
    letters = unicodedata.normalize("NFKD", text[: MOST_WORDS * LONGEST_WORD].replace("’", "'")).casefold()
    bare = "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
    return " ".join(word[:LONGEST_WORD] for word in re.findall(r"[^\W_]+(?:['-][^\W_]+)*", bare)[:MOST_WORDS])


def is_no_answer(text: str) -> bool:
    return not text or bool(_NO_ANSWER.fullmatch(text))


def content_words(words: tuple[str, ...]) -> list[str]:
    return [word for word in words if word not in STOP_WORDS] or list(words)


class ResponseReader:
    """Corrects a response's spelling, and takes off its hedges and negation."""

    def __init__(self, net: WordNet) -> None:
        self._net = net
        self._speller = SpellingCorrector(net)

    def read(self, text: str, expected: frozenset[str]) -> ResponseReading:
        """`text` is plain. The card's own words are `expected`, and stand as they are, listed or not."""
        spelled = [word if word in expected else self._spell(word, expected) for word in text.split()]
        corrected = " ".join(new or old for new, old in zip(spelled, text.split(), strict=True))
        # With most of its words unknown, the rest are more likely another language's than English.
        core = " ".join(filter(None, spelled)) if 2 * spelled.count(None) <= len(spelled) else ""
        core, negated = self._unhedged(core), False
        while (negation := _NEGATION.match(core)) and not (core in expected or self._net.lemmas(core)):
            core, negated = self._unhedged(core[negation.end() :]), not negated
        return ResponseReading(tuple(core.split()), negated, corrected if core and corrected != text else "")

    def _unhedged(self, text: str) -> str:
        return text if text in self._net.number else _HEDGE.sub("", text, count=1)

    def _spell(self, word: str, expected: frozenset[str]) -> str | None:
        speller = self._speller
        if speller.is_word(word) or _NEGATION.fullmatch(word + " "):
            return word
        if pieces := re.findall(r"[^-']+", word.removesuffix("'s")) if re.search("[-']", word) else []:
            return word if all(speller.is_word(piece) or piece in expected for piece in pieces) else None
        if not (word.isascii() and word.isalpha()) or len(word) < 3:
            return None
        # One slip is likelier than a coinage, and a coinage likelier than two slips.
        if near := speller.nearest(word, 1):
            return near
        if parts_of(self._net, word, depth=1):
            return word
        return speller.nearest(word, 2) if len(word) > 5 else None
