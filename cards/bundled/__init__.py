"""The decks that come with Melil. They need no database."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from cards.bundled import latin, paper, spanish
from cards.deck import Deck
from cards.importing import Imported, import_file, read_deck


def _rare_words() -> Deck:
    deck = read_deck(Path(__file__).with_name("rare-words.csv"))
    return replace(deck, title="Rare English words", prompt_language="en", answer_language="en")


_BUILDERS: dict[str, Callable[[], Deck]] = {
    "verbs": paper.enciphered,
    "verbs-spanish": paper.spanish,
    "spanish": spanish.deck,
    "latin": latin.deck,
    "rare-words": _rare_words,
}
PUBLIC = tuple(_BUILDERS)
# The study templates' materials are for staff alone, so that no participant can rehearse them.
_MATERIALS = {
    f"template-{path.stem}": path for path in sorted(Path(__file__).with_name("materials").glob("*.csv"))
}
NAMES = (*PUBLIC, *_MATERIALS)


@cache
def bundled_deck(name: str) -> Deck:
    return _BUILDERS[name]() if name in PUBLIC else materials(name).deck


def materials(name: str) -> Imported:
    """One that is not public, with its pictures and sounds."""
    return import_file(_MATERIALS[name])
