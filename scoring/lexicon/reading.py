"""From what a learner typed to the words that carry its meaning."""

import re
from collections.abc import Callable
from typing import NamedTuple

from scoring.lexicon.correcting import CardSpeller
from scoring.lexicon.spelling import frequency_ranks, is_word
from scoring.lexicon.wordnet import WordNet
from scoring.pairs import MOST_REFERENCES

_ASIDES = "i think|i guess|it means|means|it is|it's|maybe|perhaps|probably|to be|being|to|an?|the"
_ASIDE = re.compile(f"(?:(?:{_ASIDES}) )*")
HEDGE = re.compile(
    r"(?:(?:kind of|sort of|a bit|a little|very|really|quite|extremely|highly|totally|completely|rather"
    rf"|somewhat|fairly|so|too|at all|{_ASIDES}) )*"
)
_NO_ANSWER = re.compile(
    r"idk|dunno|n a|no (idea|clue)|(i )?(don'?t|do not) (know|remember)|(i'?m |i am )?not sure"
)


class ResponseReading(NamedTuple):
    """A typed response as the scorer understands it."""

    words: tuple[str, ...]  # without asides such as "I think"; none when nothing was recognised
    corrected: str  # the whole response respelled; empty when nothing needed it
    negated: bool = False  # a "not" was taken off, as only format 1 does


def is_no_answer(text: str) -> bool:
    return not text or bool(_NO_ANSWER.fullmatch(text))


def without_asides(text: str) -> str:
    return _ASIDE.sub("", text, count=1)


def respell(
    net: WordNet, text: str, expected: frozenset[str], correct: Callable[[str], str | None]
) -> tuple[str, str]:
    """The words that were recognised; and the whole text respelled, or "" when nothing needed it."""

    def spell(word: str) -> str | None:
        if word in expected or word in frequency_ranks() or word in net.number:
            return word
        if pieces := re.findall(r"[^-']+", word.removesuffix("'s")) if re.search("[-']", word) else []:
            return word if all(is_word(net, piece) or piece in expected for piece in pieces) else None
        if word.isascii() and word.isalpha() and len(word) > 2:
            return correct(word)
        return word if net.lemmas(word) else None

    spelled = [spell(word) for word in text.split()]
    corrected = " ".join(new or old for new, old in zip(spelled, text.split(), strict=True))
    # With most of its words unknown, the rest are more likely another language's than English.
    known = " ".join(filter(None, spelled)) if 2 * spelled.count(None) <= len(spelled) else ""
    return known, corrected if known and corrected != text else ""


class ResponseReader:
    """Corrects a response's spelling toward its card. It leaves a phrase whole, for the models to read."""

    def __init__(self, net: WordNet, speller: CardSpeller) -> None:
        self._net, self._speller = net, speller

    def read(self, text: str, card: tuple[str, ...], definition: str) -> ResponseReading:
        """All is plain text. `card` has the target and reference words. Its words stand, listed or not."""
        texts = (*card[: 1 + MOST_REFERENCES], *filter(None, [definition]))
        expected = frozenset(" ".join((*card, definition)).split())
        known, corrected = respell(self._net, text, expected, lambda word: self._speller.correct(word, texts))
        if known not in self._net.number and known not in texts:
            bare = HEDGE.sub("", known, count=1)
            on_card = not {bare, *self._net.lemmas(bare)}.isdisjoint(card)
            known = bare if on_card else without_asides(known)
        return ResponseReading(tuple(known.split()), corrected)
