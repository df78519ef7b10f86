"""Spelling correction toward a card. It leaves real words alone, however rare."""

import json
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from scoring.lexicon.crude import crude_words
from scoring.lexicon.morphology import negates, parts_of
from scoring.lexicon.slips import DIFFERENCES, differences, sound
from scoring.lexicon.spelling import frequency_ranks, log_rank
from scoring.lexicon.terms import TermIndex
from scoring.lexicon.wordnet import DATA, WordNet

PATH = DATA / "slips.json"
COSTS = (*DIFFERENCES, "rarity", "two_words", "closeness", "on_card")
# All of these were chosen by judgement.
HEARD_WORDS = 40_000  # so many of the commonest words can be found by their sound alone
PAIRED_WORDS = 5000  # and so many can be run together, as in `alot`
MOST_CANDIDATES = 60  # of each kind, to bound the time
APT = 0.3  # a candidate so close to the card is likelier than a coinage
MOST_CHANGED = 0.36  # of a word's letters, or of its sounds


class Candidates(NamedTuple):
    """The `words` that may have been meant, and a row of `measures` for each, by COSTS."""

    words: list[str]
    measures: np.ndarray


class CardSpeller:
    """Weighs what a misspelling may have meant by sound, keyboard, frequency and closeness to the card."""

    def __init__(self, net: WordNet, terms: TermIndex) -> None:
        self._net, self._terms, self._ranks = net, terms, frequency_ranks()

    @cached_property
    def _costs(self) -> np.ndarray:
        stored = json.loads(PATH.read_text(encoding="utf-8"))
        return np.array([stored[name] for name in COSTS])

    @cached_property
    def _words(self) -> list[str]:
        """The commonest first."""
        return [
            *self._ranks,
            *(word for word in self._net.words if word.isalpha() and word not in self._ranks),
        ]

    @cached_property
    def _sounds(self) -> list[str]:
        return sound("\n".join(self._words[:HEARD_WORDS])).split("\n")

    def candidates(self, typed: str, card: tuple[str, ...]) -> Candidates:
        """`card` has its target, reference words and definition, as plain text."""

        def near(text: str, among: list[str], most: int) -> list[str]:
            found = process.extract(
                text, among, scorer=OSA.distance, score_cutoff=most, limit=MOST_CANDIDATES
            )
            return [self._words[at] for _, _, at in found]

        said, own = sound(typed), {word for text in card for word in text.split()}
        halves = [(typed[:at], typed[at:]) for at in range(1, len(typed) - 1)]
        pairs = [" ".join(both) for both in halves if all(map(self._is_common, both))]
        found = {*near(typed, self._words, 2), *near(said, self._sounds, len(said) > 4)} - crude_words()
        # To drop the start of `nomoney` or `unshy` would turn its meaning round.
        listed = sorted(
            word for word in {*found, *own, *pairs} if not (typed[2:].endswith(word) or negates(typed, word))
        )
        rows = {
            word: differences(typed, said, word, word_said)
            for word, word_said in zip(listed, sound("\n".join(listed)).split("\n"), strict=False)
            if self._is_near(typed, said, word, word_said, word in own)
        }
        if not rows:
            return Candidates([], np.zeros((0, len(COSTS))))
        closeness = self._closeness(list(rows), card)
        measures = [
            [*row, max(map(log_rank, word.split())), " " in word, close, word in own]
            for (word, row), close in zip(rows.items(), closeness, strict=True)
        ]
        return Candidates(list(rows), np.array(measures))

    def _is_common(self, word: str) -> bool:
        most = PAIRED_WORDS if len(word) > 2 else 100  # most listed pairs of letters are abbreviations
        return self._ranks.get(word, most) < most and word not in crude_words()

    @staticmethod
    def _is_near(typed: str, said: str, word: str, word_said: str, on_card: bool) -> bool:
        edits, heard = OSA.distance(typed, word), OSA.distance(said, word_said)
        if heard == 0 or (on_card and heard == 1 and len(said) > 4):
            return edits <= max(len(typed), len(word)) * 0.6
        return edits <= MOST_CHANGED * max(len(typed), len(word)) and (edits <= 2 or heard == 1)

    def _closeness(self, words: list[str], card: tuple[str, ...]) -> np.ndarray:
        """Opposites are close too, so that a misspelt wrong answer is not pulled toward a right one."""
        if not card:
            return np.zeros(len(words))
        anchors = np.array([self._terms.term(text).plain for text in card])
        return (np.array([self._terms.listed_vector(word) for word in words]) @ anchors.T).max(axis=1).clip(0)

    def correct(self, typed: str, card: tuple[str, ...]) -> str | None:
        """Of what no list has: the likeliest that was meant, itself if it is a coinage, or else None."""
        words, measures = self.candidates(typed, card)
        lemmas = self._net.lemmas(typed)
        is_coinage = bool(lemmas or parts_of(self._net, typed, depth=1))
        if not words:
            return typed if is_coinage else None
        best = (measures @ self._costs).argmin()
        found = dict(zip(COSTS, measures[best], strict=True))
        if lemmas:  # an ending's rule allows it, as it does `begining`, but no list has it
            is_misspelt = found["on_card"] and not found["unheard"] and words[best] not in lemmas
            return words[best] if is_misspelt else typed
        # One slip is likelier than a coinage, and a coinage likelier than two slips.
        is_one_slip = min(found["edits"], found["single_edits"]) <= 1 or not found["unheard"]
        is_apt = found["on_card"] or found["closeness"] > APT
        return words[best] if is_one_slip or is_apt or not is_coinage else typed
