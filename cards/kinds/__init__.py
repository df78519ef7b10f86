"""Kinds of card. A new one is a module here that subclasses `Kind`, and a partial in templates/kinds."""

import importlib
import pkgutil
from collections.abc import Callable

from cards.deck import Deck
from cards.kinds.base import Kind, Refused

__all__ = ["EX", "FLIP", "KINDS", "MC", "SYN", "TP", "Kind", "Refused", "codes", "recall_kind"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

KINDS: dict[str, Kind] = {kind.code: kind() for kind in sorted(Kind.__subclasses__(), key=lambda k: k.code)}
EX, MC, TP, SYN, FLIP = (KINDS[code] for code in ("EX", "MC", "TP", "SYN", "FLIP"))


def codes(wanted: Callable[[Kind], object]) -> list[str]:
    """For a query."""
    return [code for code, kind in KINDS.items() if wanted(kind)]


def recall_kind(deck: Deck) -> Kind:
    """How this deck asks for an answer from memory. A few odd items do not change what a deck is."""
    return SYN if deck.sentence_share >= 1 / 2 else TP
