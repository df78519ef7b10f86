"""Disguising a deck's language by a substitution of letters, so that no participant knows it already."""

import random
import re
import unicodedata
from dataclasses import replace
from functools import cache
from io import BytesIO

from cards.deck import Deck
from cards.errors import InputError
from cards.item import Item
from cards.tables import has_headings, read_table
from cards.text import normalise, without_accents

Key = dict[str, str]

SIDES = ("prompt", "answer")
_VOWELS = "aeiouæøœıəɛɔ"
# Every keyboard has these, so the cipher of a small deck may use them though the deck does not.
_SPARE = "aeiou" + "bdfgklmnprstvz"
_PAIR = re.compile(r"(\w)\s*(?:->|[=→>:,;\t])\s*(\w)(?!\w)[\s,;]*")
_KEY_COLUMNS = ("letter", "becomes")
# Spellings that are far commoner in English than in other languages of its script, and the reverse.
_ENGLISH = re.compile(r"\A(?:i|a|you|he|we|to|of|it)\Z|th|wh|sh|ea|ow|gh|(?:oo[dkl]|ing|[^aeiou]y|[^i]ay)\Z")
_NOT_ENGLISH = re.compile(
    r"[^\x00-\x7f]|..[aio]\Z|[^o]u\Z|sch|ij|aa|eau|\A(?:der|die|das|het|el|les?|il|une?)\Z"
)
_ATTEMPTS = 100  # chosen by judgement


def foreign_side(deck: Deck) -> str:
    """The prompts, except in a table of forms, and where the prompts are the English side."""
    if deck.paradigms.forms_are_answers:
        return "answer"
    if "en" in (codes := [code.partition("-")[0] for code in (deck.prompt_language, deck.answer_language)]):
        return "prompt" if codes[1] == "en" else "answer"
    prompts, answers = (_englishness(" ".join(item.cell(side).text for item in deck.items)) for side in SIDES)
    return "answer" if prompts > answers else "prompt"


def _englishness(text: str) -> int:
    words = re.findall(r"\w+", text.lower())
    return sum(bool(_ENGLISH.search(word)) - bool(_NOT_ENGLISH.search(word)) for word in words)


def make_key(deck: Deck, seed: int | str, side: str = "") -> Key:
    """Vowels become other vowels and consonants other consonants, and no two letters become one."""
    side = side or foreign_side(deck)
    letters = _letters(deck, side)
    alphabet = sorted(letters | set(_SPARE))
    vowels = [letter for letter in alphabet if without_accents(letter) in _VOWELS]
    consonants = [letter for letter in alphabet if letter not in vowels]
    generator = random.Random(str(seed))
    for _ in range(_ATTEMPTS):
        cycles = _cycle(vowels, generator) | _cycle(consonants, generator)
        key = {letter: cycles[letter] for letter in sorted(letters)}
        # Distinct letters can still make phrases that are graded alike, as ß and ss are.
        if not _merged(deck, key, side):
            break
    return key


def encipher(deck: Deck, key: Key, side: str = "") -> Deck:
    """Change one side, and the lemmas if they are its words. A letter that the key leaves out stays.

    Recordings, readings and examples would give the language away, so the side loses its markup and cards
    show no further columns.
    """
    side = side or foreign_side(deck)
    letters = _letters(deck, side)
    if deck.sentence_share:
        raise InputError("A deck of synonym cards cannot be enciphered: its sentences would give it away.")
    if all(key.get(letter, letter) == letter for letter in letters):
        raise InputError(f"This key changes nothing: it turns no letter of the {side}s into another.")
    if merged := _merged(deck, key, side):
        first, second = merged
        raise InputError(f"With this key “{first}” and “{second}” both become “{_apply(key, first)}”.")
    lemma_key = key if _lemmas(deck, side) else {}
    items = tuple(_enciphered(item, side, key, lemma_key) for item in deck.items)
    deck = replace(deck, items=items, with_prompt=(), after_answer=())
    return replace(deck, prompt_language="") if side == "prompt" else replace(deck, answer_language="")


def _enciphered(item: Item, side: str, key: Key, lemma_key: Key) -> Item:
    lemma = _apply(lemma_key, item.lemma)
    if side == "prompt":
        return replace(item, prompt=_apply(key, item.prompt), prompt_html="", lemma=lemma)
    # In "hablar (present, 1s)" the label stays readable, or the card could not be answered.
    if item.lemma and f"{item.prompt} (".startswith(f"{item.lemma} ("):
        item = replace(item, prompt=lemma + item.prompt.removeprefix(item.lemma), prompt_html="")
    answers = tuple(_apply(key, form) for form in item.answers)
    return replace(item, answers=answers, answer_html="", lemma=lemma)


def parse_key(text: str) -> Key:
    """Read `a=i, c=k` or the output of `key_csv`."""
    if has_headings(BytesIO(table := text.encode()), "The key", _KEY_COLUMNS):
        rows = read_table(BytesIO(table), "The key", _KEY_COLUMNS)
        text = " ".join("=".join(row.cells[name] for name in _KEY_COLUMNS) for row in rows)
    text = unicodedata.normalize("NFC", text).lstrip("\ufeff").lower().strip()
    key: Key = {}
    position = 0
    while position < len(text) or not key:
        pair = _PAIR.match(text, position)
        if not pair or not all(map(_is_latin, pair.groups())):
            found = text[position : position + 12]
            raise InputError(f"Write the key as pairs of Latin letters, such as a=i, c=k. Found {found!r}.")
        letter, becomes = pair.groups()
        if key.setdefault(letter, becomes) != becomes:
            raise InputError(f"The key turns {letter} into both {key[letter]} and {becomes}.")
        position = pair.end()
    return key


def key_csv(key: Key) -> str:
    return "letter,becomes\n" + "".join(f"{letter},{becomes}\n" for letter, becomes in key.items())


@cache
def _is_latin(letter: str) -> bool:
    return letter.isalpha() and unicodedata.name(letter, "").startswith("LATIN")


def _phrases(deck: Deck, side: str) -> list[str]:
    if side == "prompt":
        return [item.prompt for item in deck.items]
    return [answer for item in deck.items for answer in item.answers] + _lemmas(deck, side)


def _lemmas(deck: Deck, side: str) -> list[str]:
    """They are in the language of the side that holds the forms."""
    is_theirs = deck.paradigms.forms_are_answers == (side == "answer")
    return [item.lemma for item in deck.items if item.lemma] if is_theirs else []


def _letters(deck: Deck, side: str) -> set[str]:
    text = unicodedata.normalize("NFC", " ".join([*_phrases(deck, side), *_lemmas(deck, side)]))
    # Modifier letters and ordinal marks (ʼ, º) are punctuation here.
    letters = {c for c in set(text.lower()) - set("ªº") if c.isalpha() and unicodedata.category(c) != "Lm"}
    if others := sorted(letter for letter in letters if not _is_latin(letter)):
        raise InputError(
            f"Only Latin letters can be enciphered, and the {side}s have {' '.join(others[:5])}."
        )
    if not letters:
        raise InputError(f"The {side}s have no letters to encipher.")
    return letters


def _cycle(letters: list[str], generator: random.Random) -> Key:
    # Of the generator's methods, only `random` is promised to repeat across versions of Python.
    order = sorted(letters, key=lambda _: generator.random())
    return dict(zip(order, order[1:] + order[:1], strict=True))


def _apply(key: Key, text: str) -> str:
    def substitute(letter: str) -> str:
        becomes = key.get(letter.lower()[0], letter)
        return becomes.title() if letter.isupper() else becomes

    return "".join(map(substitute, unicodedata.normalize("NFC", text)))


def _merged(deck: Deck, key: Key, side: str) -> tuple[str, str] | None:
    """Two phrases that could be told apart, and cannot under the key."""
    exact: dict[str, str] = {}
    graded: dict[str, str] = {}
    for phrase in _phrases(deck, side):
        hidden = _apply(key, phrase)
        if (other := exact.setdefault(hidden, phrase)) != phrase:
            return other, phrase
        if normalise(other := graded.setdefault(normalise(hidden), phrase)) != normalise(phrase):
            return other, phrase
    return None
