"""The parts of a deck's phrases that mean something by themselves: stems, endings and little words."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache

from cards.deck import Deck
from cards.grammar import WORD_CLASS, analyse
from cards.text import normalise

LEMMA, WORD, ENDING = "lemma", "word", "ending"
Meaning = tuple[tuple[str, str], ...]  # such as (("tense", "future"),)
Expressed = tuple[int, str]  # an item, and a dimension such as "tense"
Groups = list[tuple[str, list[int]]]  # texts, each with the items that contain it
_LONGEST_NAME = 60  # characters; chosen by judgement


@dataclass(frozen=True, eq=False)
class Morpheme:
    """A part of some phrases that has a meaning of its own.

    Attributes:
        kind: `LEMMA`, `WORD` or `ENDING`.
        text: Such as "-ilá".
        gloss: Such as "future". Empty for a lemma that the deck never translates.
        items: Those that contain it.
        answers: Those that have its meaning.
    """

    kind: str
    text: str
    gloss: str
    items: tuple[int, ...]
    answers: frozenset[str]


class Morphology:
    """A deck's morphemes. In a deck without lemmas, each item is its own.

    Attributes:
        meanings: For each item, the grammar that sets it apart.
        of_item: For each item, its morphemes. The first is its lemma.
        inflected: The lemmas that have more than one form.
        form_order: Each meaning's place among them, as the lemma with the most forms has them.
    """

    def __init__(self, deck: Deck) -> None:
        self._deck, self._forms = deck, deck.paradigms
        self.forms_are_answers = self._forms.forms_are_answers
        self._showing = Counter(item.answer for item in deck.items)
        analyses = [analyse(item.tags) for item in deck.items]
        tagged = [set(analysis.items()) for analysis in analyses if analysis]
        # What every form shares, such as "indicative", tells none apart.
        shared = set.intersection(*tagged) if len(tagged) > 1 else set()
        self.meanings: list[Meaning] = [
            tuple(pair for pair in analysis.items() if pair not in shared and pair[0] != WORD_CLASS)
            for analysis in analyses
        ]
        self._answers_with: dict[tuple[str, str], set[str]] = defaultdict(set)
        for item, meaning in zip(deck.items, self.meanings, strict=True):
            for pair in meaning:
                self._answers_with[pair].add(item.answer)

        self.lemmas = self._lemmas()
        fullest = max(self.lemmas, key=lambda lemma: len(lemma.items))
        forms = dict.fromkeys([*(self.meanings[index] for index in fullest.items), *self.meanings])
        self.form_order = {meaning: place for place, meaning in enumerate(forms)}
        self.inflected = {part for part in self.lemmas if len({self.meanings[i] for i in part.items}) > 1}
        words, spelled_out = self._marking(WORD, self._words(), given=set())
        # Where a pronoun gives the person, a learner need read only the tense from an ending.
        given = set() if self.forms_are_answers else spelled_out
        endings, _ = self._marking(ENDING, self._endings(spelled_out), given)
        self.morphemes = [*self.lemmas, *words, *endings]
        self.of_item: list[list[Morpheme]] = [[] for _ in deck.items]
        for morpheme in self.morphemes:
            for index in morpheme.items:
                self.of_item[index].append(morpheme)

    def lemma_of(self, index: int) -> Morpheme:
        return self.of_item[index][0]

    def name(self, index: int) -> str:
        """What a page calls an item: its inflected side, if it has one, and else its prompt."""
        item = self._deck.items[index]
        text = item.prompt
        if self.forms_are_answers and item.lemma and item.tags:
            text = f"{item.answer} ({item.prompt})" if self._showing[item.answer] > 1 else item.answer
        return shortened(text) if item.is_in_words else text  # a file is found by its whole name

    def _lemmas(self) -> list[Morpheme]:
        items, groups = self._deck.items, defaultdict(list)
        for index, item in enumerate(items):
            groups[item.lemma or item.prompt].append(index)
        found = []
        for lemma, own in groups.items():
            text = lemma if len(own) > 1 else items[own[0]].prompt
            glosses = [items[index].answer for index in own if items[index].prompt == text]
            glosses += [items[index].prompt for index in own if items[index].answer == text]
            answers = frozenset(items[index].answer for index in own)
            found.append(Morpheme(LEMMA, text, "".join(glosses[:1]), tuple(own), answers))
        return found

    def _words(self) -> Groups:
        groups = defaultdict(list)
        for index, item in enumerate(self._deck.items):
            for word in dict.fromkeys(map(normalise, self._forms.words(item)[:-1])):
                groups[word].append(index)
        return list(groups.items())

    def _endings(self, spelled_out: set[Expressed]) -> Groups:
        """The -o of hablo and that of hizo are two endings, since no other word tells them apart."""
        groups = defaultdict(list)
        for index, item in enumerate(self._deck.items):
            if ending := self._forms.ending(item):
                meaning = tuple(pair for pair in self.meanings[index] if (index, pair[0]) not in spelled_out)
                groups[f"-{ending}", meaning].append(index)
        return [(text, own) for (text, _), own in groups.items()]

    def _marking(
        self, kind: str, groups: Groups, given: set[Expressed]
    ) -> tuple[list[Morpheme], set[Expressed]]:
        """The parts that recur with one meaning, beyond what is `given` already, and what they express."""
        found, expressed = [], set[Expressed]()
        for text, own in groups:
            common = [pair for pair in self.meanings[own[0]] if all(pair in self.meanings[i] for i in own)]
            meaning = [pair for pair in common if not all((i, pair[0]) in given for i in own)] or common
            if meaning and len(own) > 1:
                answers = frozenset(set.intersection(*(self._answers_with[pair] for pair in meaning)))
                found.append(Morpheme(kind, text, describe(tuple(meaning)), tuple(own), answers))
                expressed.update((index, dimension) for index in own for dimension, _ in meaning)
        return found, expressed


def describe(meaning: Meaning) -> str:
    return " ".join(name for _, name in meaning)


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…"


@lru_cache(maxsize=16)
def morphology(deck: Deck) -> Morphology:
    return Morphology(deck)
