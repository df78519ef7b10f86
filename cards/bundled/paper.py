"""The 39 phrases in Table 1 of Renduchintala, Koehn and Eisner (2017), plain and as learners saw them."""

from collections.abc import Iterator
from dataclasses import replace

from cards.deck import Deck
from cards.item import Item

# The table prints "acceptar", a misprint.
_VERBS = (("acept", "accept", "accepts"), ("entr", "enter", "enters"), ("mir", "watch", "watches"))
_PERSONS = (("yo", "I", "1"), ("tú", "you", "2"), ("él", "he", "3;MASC"), ("ella", "she", "3;FEM"))
_ENDINGS = {"PRS": "o as a a", "FUT": "aré arás ará ará", "PST": "é aste ó ó"}
_QUIZ = {"tú aceptarás", "yo acepté", "yo miro", "tú miras", "él mira", "tú mirarás", "él miró"}
_KEY = str.maketrans("aceilmnoprstyáéóú", "iceekmnédlzpyíáüi")


def _items() -> Iterator[Item]:
    for stem, verb, third in _VERBS:
        lemma = stem + "ar"
        yield Item(lemma, (f"to {verb}",), lemma, ("NFIN",))
        for tense, endings in _ENDINGS.items():
            for (pronoun, subject, person), ending in zip(_PERSONS, endings.split(), strict=True):
                present = third if person.startswith("3") else verb
                english = {"PRS": present, "FUT": f"will {verb}", "PST": f"{verb}ed"}[tense]
                prompt = f"{pronoun} {stem}{ending}"
                tags = (tense, *person.split(";"))
                yield Item(prompt, (f"{subject} {english}",), lemma, tags, quiz=prompt in _QUIZ)


def spanish() -> Deck:
    return Deck(tuple(_items()), "Three verbs in Spanish", "es", "en")


def enciphered() -> Deck:
    items = (
        replace(item, prompt=item.prompt.translate(_KEY), lemma=item.lemma.translate(_KEY))
        for item in _items()
    )
    return Deck(tuple(items), "Three verbs in an invented language", answer_language="en")
