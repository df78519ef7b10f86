"""A deck's answer key. An item is parsed when it is first needed, so a large deck costs no more to open."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from heapq import nsmallest
from typing import NamedTuple

from cards.answers import forms
from cards.answers.languages import INFINITIVE
from cards.answers.leads import Leads, split_lead
from cards.answers.spelling import Spelling, tidy, unaccented, uncontracted
from cards.item import Item
from cards.text import normalise

# Both were chosen by judgement.
_SAMPLE = 200  # items that tell a deck's language and habits
_MOST_RIVALS = 50  # the shortest answers that have all of a response's words


class Gap(IntEnum):
    """The most that must be forgiven for a response to be an answer."""

    NONE = 0
    CASE = 1
    KEYBOARD = 2  # punctuation, hyphens and characters that look alike
    LEAD = 3  # an article, a marker or a pronoun
    ACCENTS = 4


class Lead(NamedTuple):
    """A first `word` that may be left out, and its `role`."""

    word: str
    role: str


class Accepted(NamedTuple):
    """An item's answers, parsed.

    Attributes:
        written: Every form that they state, as they spell it.
        keys: The same, as `Spelling.keys`.
        shortened: From a key without its first word to the words that may be left out so.
    """

    written: tuple[str, ...]
    keys: frozenset[str]
    shortened: dict[str, set[Lead]]


class Signs(NamedTuple):
    """An item is no distractor for another if the one's `shown` and the other's `right` overlap."""

    shown: frozenset[str]
    right: frozenset[str]


class AnswerKey:
    """What each item accepts, and which items a response could belong to."""

    def __init__(self, items: Sequence[Item], language: str) -> None:
        sample = items[:: len(items) // _SAMPLE + 1]
        answers = [item.answer for item in sample]
        self._items, self.spelling = items, Spelling(language, answers)
        self._leads = Leads(language, sample, self.spelling)
        self._has_lists = not forms.lists_principal_parts(answers)
        self._accepted: dict[int, Accepted] = {}
        self._signs: dict[int, Signs] = {}

    def accepted(self, index: int) -> Accepted:
        if index not in self._accepted:
            self._accepted[index] = self.parse(self._items[index])
        return self._accepted[index]

    def parse(self, item: Item) -> Accepted:
        written = dict.fromkeys(map(tidy, item.answers))
        for answer in *item.answers, *forms.readings(item):
            written |= dict.fromkeys([tidy(answer), *self._forms(item, answer)])
        keys = self._keys(text for form in written for text in self._said(item, form))
        shortened = defaultdict(set)
        for word, rest in map(split_lead, keys):
            if word and (role := self._leads.left_out(item, word, rest)):
                shortened[rest].add(Lead(word, role))
        return Accepted(tuple(written), keys, dict(shortened))

    def _meanings(self, item: Item, answer: str) -> list[str]:
        return [] if item.is_label(answer) else forms.meanings(answer, item.prompt, lists=self._has_lists)

    def _forms(self, item: Item, answer: str) -> Iterator[str]:
        for meaning in self._meanings(item, answer):
            yield from forms.with_and_without_brackets(meaning)

    def _said(self, item: Item, text: str) -> tuple[str, ...]:
        """A contraction is also its words, unless the prompt has them, and so asks for the other form."""
        full = uncontracted(text)
        return (text,) if full == text or full in uncontracted(item.prompt).lower() else (text, full)

    def _keys(self, texts: Iterable[str]) -> frozenset[str]:
        return frozenset(key for text in texts for key in self.spelling.keys(text))

    def gap(self, index: int, typed: str) -> Gap | None:
        """None where the response is not this item's answer, whatever is forgiven."""
        accepted, typed = self.accepted(index), tidy(typed)
        if typed in accepted.written:
            return Gap.NONE
        if self.spelling.lower(typed) in map(self.spelling.lower, accepted.written):
            return Gap.CASE
        given = self._keys(self._said(self._items[index], typed))
        if given & accepted.keys:
            return Gap.KEYBOARD
        is_verb = any(lead.role == INFINITIVE for leads in accepted.shortened.values() for lead in leads)
        for gap, spell in (Gap.LEAD, str), (Gap.ACCENTS, unaccented):
            whole = set(map(spell, accepted.keys))
            if not whole.union(map(spell, accepted.shortened)).isdisjoint(map(spell, given)):
                return gap
            for word, rest in map(split_lead, given):
                if spell(rest) in whole and self._leads.may_add(
                    self._items[index], word, rest, is_verb=is_verb
                ):
                    return gap
        return None

    def left_out(self, index: int, typed: str) -> set[Lead]:
        """The first words that this response lacks, and that alone keep it from being the item's answer."""
        given = set(map(unaccented, self.spelling.keys(typed)))
        accepted = self.accepted(index)
        if not given.isdisjoint(map(unaccented, accepted.keys)):
            return set()
        return {
            lead for key, leads in accepted.shortened.items() if unaccented(key) in given for lead in leads
        }

    def rivals(self, index: int, typed: str) -> list[tuple[Gap, int]]:
        """The other items that the response could answer, the closest first."""
        words = self.spelling.words(typed) or [""]
        having = [self._having.get(word, ()) for word in words]
        # The first word may be one that was added.
        candidates = {*self._with_all(having), *self._with_all(having[1:])} - {index}
        found = sorted((gap, other) for other in candidates if (gap := self.gap(other, typed)) is not None)
        # The log names a response as its item shows it, so one that shows these very words goes first.
        return sorted(
            found, key=lambda each: (each[0], normalise(self._items[each[1]].answer) != normalise(typed))
        )

    def _with_all(self, having: Sequence[Sequence[int]]) -> list[int]:
        shared = set(having[0]).intersection(*having[1:]) if having else ()
        return nsmallest(_MOST_RIVALS, shared, key=lambda index: (len(self._items[index].answer), index))

    @cached_property
    def _having(self) -> dict[str, list[int]]:
        """From a word to the items whose answers have it."""
        having = defaultdict(list)
        for index, item in enumerate(self._items):
            for word in set(self.spelling.words(" ".join(item.answers)[: 4 * forms.LONGEST_PARSED])) or [""]:
                having[word].append(index)
        return having

    def signs(self, index: int) -> Signs:
        if index not in self._signs:
            item, accepted = self._items[index], self.accepted(index)
            # Brackets stay on a meaning, since "you (plural)" is a good wrong option for "you (singular)".
            meanings = self._keys(self._meanings(item, item.answer))
            bare = {f"\0{key}" for key in self._keys(self._forms(item, item.answer))}
            right = {*map(normalise, item.answers), *accepted.keys, *accepted.shortened}
            self._signs[index] = Signs(
                shown=frozenset({normalise(item.answer), *meanings, *bare}),
                right=frozenset(right | {f"\0{key}" for key in meanings}),
            )
        return self._signs[index]

    def also_accepted(self, item: Item) -> list[str]:
        """To show an author: the shortest way to type each meaning, where the answers do not spell it so."""
        accepted = self.parse(item)
        found = [
            form for form in accepted.written if form not in item.answers and not set(form) & set("([（")
        ]
        for form in accepted.written:
            word, rest = split_lead(form)
            if (
                word
                and not set(form) & set("([（,;/")
                and self.spelling.keys(rest) & accepted.shortened.keys()
            ):
                found.append(rest)
        return list(dict.fromkeys(found))
