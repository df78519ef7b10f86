"""When an article, an infinitive's marker or a subject pronoun may be left out, or added."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from cards.answers.languages import (
    ARTICLE,
    CLAUSE_WORDS,
    FIXED,
    INFINITIVE,
    LANGUAGES,
    LEADS,
    PRONOUN,
    Language,
    likely_languages,
)
from cards.answers.spelling import Spelling, unaccented
from cards.item import Item

_LONGEST_NOUN = 3  # words, as in "day after tomorrow"; chosen by judgement
# Whose pronouns are looked for in a prompt. Those of the others are too often something else, as "mi" is.
_PROMPT_LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl", "ru")
_ALSO_PREPOSITIONS = ("a", "at", "te")
_FIRST_WORD = re.compile(r"(\w{1,2}'(?=\w{2})|\S+ )(.+)")
_PLURAL_YOU = re.compile(r"\b(?:all|plural|pl|guys)\b")
_NOTE = re.compile(r"[(\[,:–](.*)")


def split_lead(key: str) -> tuple[str, str]:
    """The first word and the rest, or nothing and all of it."""
    found = _FIRST_WORD.fullmatch(key)
    return (found[1].strip(), found[2]) if found else ("", key)


def persons_of(pronoun: str, codes: Iterable[str] = LANGUAGES) -> set[str]:
    """In the first of these languages that has it."""
    return set(next(filter(None, (LANGUAGES[code].persons.get(pronoun) for code in codes)), ()))


def persons_named(prompt: str) -> set[str]:
    """By a pronoun in its note, or at its start."""
    opening = (
        {person for word in words.split("/") for person in persons_of(word, _PROMPT_LANGUAGES)}
        for words in re.findall(r"[\w/]+", prompt.lower())[:2]  # "he/she" names two
    )
    named = next(filter(None, [*map(persons_of, _noted(prompt)), *opening]), set())
    if {"2S", "2P"} <= named:
        return {"2P" if _PLURAL_YOU.search(prompt.lower()) else "2S"}
    return named


def persons_asked(item: Item) -> set[str]:
    """Who a verb form's subject is, by its tags and by its prompt. Empty where neither says."""
    named = persons_named(item.prompt)
    tags = {tag.upper() for tag in item.tags}
    numbers = [number[0] for number in ("SG", "PL") if number in tags] or ["S", "P"]
    tagged = {person + number for person in "123" if person in tags for number in numbers}
    return ({person for person in named if person[:2] in tagged} or tagged) if tagged else named


def _noted(prompt: str) -> list[str]:
    """The words of the note in a prompt such as "être (je)"."""
    note = _NOTE.search(prompt.lower())
    return re.findall(r"\w+", note[1]) if note else []


class Leads:
    """The rules for one deck. Words are compared as `Spelling` gives them.

    Attributes:
        marks_verbs: Whether its infinitives have their marker, so that an answer without one is no verb.
    """

    def __init__(self, language: str, sample: Sequence[Item], spelling: Spelling) -> None:
        answers = [item.answer for item in sample]
        behind = likely_languages(language, answers, [item.prompt for item in sample])
        self._is_named, self._spelling = bool(language), spelling
        self._languages = [(LANGUAGES[code], votes) for code, votes in behind.items()]
        firsts = (split_lead(answer.lower()) for answer in answers)
        self.marks_verbs = any(self._optional(*first) == INFINITIVE for first in firsts)

    def left_out(self, item: Item, lead: str, rest: str) -> str | None:
        """Which kind of word this is, if an answer that begins with it is right without it."""
        if role := self._optional(lead, rest):
            return role
        is_given = lead.rstrip("'") in _noted(item.prompt)
        fitting = self._with_pronoun(item, lead)
        return PRONOUN if any(is_given or language.drops_pronouns for language in fitting) else None

    def may_add(self, item: Item, lead: str, rest: str, *, is_verb: bool) -> bool:
        """Whether this word may be typed before an answer that lacks it."""
        if role := self._optional(lead, rest):
            is_likely = any(lead in each.optional and not behind for each, behind in self._languages[:1])
            wanted = INFINITIVE if is_verb else ARTICLE if self.marks_verbs else role
            return is_likely and role == wanted and split_lead(rest)[0] not in LEADS
        # The prompt's own pronoun, as the "I" of "I am", is of the other language.
        is_copied = not self._is_named and item.prompt.lower().startswith(f"{lead} ")
        has_one = bool(self._with_pronoun(item, split_lead(rest)[0]))
        return not (is_copied or has_one) and bool(self._with_pronoun(item, lead))

    def _optional(self, lead: str, rest: str) -> str | None:
        words = rest.split()
        if not words or f"{lead} {words[0]}" in FIXED:
            return None
        language, behind = next((each for each in self._languages if lead in each[0].leads), (None, 0))
        role = language.optional.get(lead) if language else None
        if language is not LANGUAGES["en"] and (
            behind or (lead in _ALSO_PREPOSITIONS and not self._is_named)
        ):
            return None
        is_noun = len(words) <= _LONGEST_NOUN and CLAUSE_WORDS.isdisjoint(words)
        return role if role == INFINITIVE or is_noun else None

    def _with_pronoun(self, item: Item, word: str) -> list[Language]:
        """The likely languages in which this is the pronoun that the item asks for."""
        asked, bare = persons_asked(item), unaccented(word)
        return [
            language
            for language, persons in self._pronouns
            if any(_agree(person, wanted) for person in persons.get(bare, ()) for wanted in asked)
        ]

    @cached_property
    def _pronouns(self) -> list[tuple[Language, dict[str, set[str]]]]:
        """For each likely language, the persons of each pronoun as it is compared."""
        found = [(each, dict[str, set[str]]()) for each, behind in self._languages if behind <= 1]
        for language, by_pronoun in found:
            for pronoun, persons in language.persons.items():
                by_pronoun.setdefault(unaccented(self._spelling.letters(pronoun)), set()).update(persons)
        return found


def _agree(person: str, other: str) -> bool:
    """One that names no gender agrees with either."""
    return person.startswith(other) or other.startswith(person)
