"""A deck seen as paradigms: which items are forms of one word, and where a form's ending begins."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from os.path import commonprefix

from cards.item import Item
from cards.text import normalise, without_accents

# All were chosen by judgement.
_VOTERS = 200  # items that say which side holds the forms
_PEERS = 40  # items of one cell that are compared
_CLEARLY_MORE = 1.5
_LONGEST_LEMMA_ENDING = 2  # the -ar of hablar; a shorter stem than that leaves is not a stem


class Paradigms:
    """A deck's items, grouped as forms of words.

    Attributes:
        by_answer: From an accepted answer, normalised.
        by_lemma, by_tags: Only the items that have both.
        forms_are_answers: Whether the inflected side is the answer, as in a table.
    """

    def __init__(self, items: Sequence[Item], accepted: Sequence[frozenset[str]]) -> None:
        self.by_answer: dict[str, list[Item]] = defaultdict(list)
        self.by_lemma: dict[str, list[Item]] = defaultdict(list)
        self.by_tags: dict[frozenset[str], list[Item]] = defaultdict(list)
        self._stems: dict[str, str] = {}
        self._regular: dict[frozenset[str], set[str]] = {}
        inflected = [item for item in items if item.lemma and item.tags]
        for item, answers in zip(items, accepted, strict=True):
            for answer in answers:
                self.by_answer[answer].append(item)
        for item in inflected:
            self.by_lemma[item.lemma].append(item)
            self.by_tags[frozenset(item.tags)].append(item)
        voters = inflected[:: len(inflected) // _VOTERS + 1]
        # Neither direction says which side is the foreign one: a table's answers are its forms.
        votes = (_likeness(item.answer, item.lemma) - _likeness(item.prompt, item.lemma) for item in voters)
        self.forms_are_answers = sum(votes) > 0

    def siblings(self, item: Item) -> list[Item]:
        return self.by_lemma.get(item.lemma, [])

    def words(self, item: Item) -> list[str]:
        """Of the inflected side, without a note in brackets."""
        form = item.answer if self.forms_are_answers else item.prompt
        return form.partition(" (")[0].split() or [form]

    def stem(self, item: Item) -> str:
        """What all forms of this item's lemma begin with. Empty where that is too little to be a stem."""
        if item.lemma not in self._stems:
            self._stems[item.lemma] = self._find_stem(item)
        return self._stems[item.lemma]

    def _find_stem(self, item: Item) -> str:
        lemma = normalise(item.lemma)
        # The lemma itself may stand apart, as rex does from regis and regem.
        forms = {normalise(self.words(other)[-1]) for other in self.siblings(item)} - {lemma}
        stem = _shared_start(*forms) if len(forms) > 1 else ""
        return stem if len(stem) >= max(2, len(lemma) - _LONGEST_LEMMA_ENDING) else ""

    def ending(self, item: Item) -> str:
        """What follows the stem. Where that changes, as in pienso and pensamos, another word's ending."""
        word, cell = normalise(self.words(item)[-1]), frozenset(item.tags)
        if self.stem(item):
            return self._after_stem(item)
        if cell not in self._regular:
            peers = self.by_tags.get(cell, [])[:_PEERS]
            regular = (peer for peer in peers if normalise(peer.lemma).startswith(self.stem(peer)))
            self._regular[cell] = set(map(self._after_stem, regular))
        fitting = (each for each in self._regular[cell] if word.endswith(each) and len(word) > len(each) + 1)
        return max(fitting, key=len, default="") if item.lemma else ""

    def _after_stem(self, item: Item) -> str:
        stem, word = self.stem(item), normalise(self.words(item)[-1])
        return word.removeprefix(stem) if stem and word.startswith(stem) else ""

    @cached_property
    def _endings(self) -> set[str]:
        cells = self.by_tags.values()
        return {without_accents(self.ending(item)) for cell in cells for item in cell[:_PEERS]} - {""}

    def possible_stems(self, word: str) -> set[str]:
        """What is left of a normalised word, without accents, when any ending of the deck is taken off."""
        word = without_accents(word)
        return {word[:cut] for cut in range(2, len(word)) if word[cut:] in self._endings}

    def fills_several_cells(self, item: Item) -> bool:
        """As puellae does, whose tags then describe only its first meaning.

        The sign is that it has more answers, for each sense of its lemma, than other words have in its cell.
        """

        def answers_per_sense(form: Item) -> float:
            senses = min(len(other.answers) for other in self.siblings(form)[:_VOTERS])
            return len(form.answers) / senses

        peers = self.by_tags.get(frozenset(item.tags), [])[:_PEERS]
        if self.forms_are_answers or not (peers and item.lemma):
            return False
        return answers_per_sense(item) >= _CLEARLY_MORE * min(map(answers_per_sense, peers))


def _shared_start(*words: str) -> str:
    return commonprefix(words)  # noqa: RUF071 (these are letters, not paths)


def _likeness(text: str, lemma: str) -> int:
    if text.startswith(f"{lemma} (") or text == lemma:  # a label such as "hablar (present, yo)"
        return -1
    lemma = normalise(lemma)
    return max((len(_shared_start(word, lemma)) for word in normalise(text).split()), default=0)
