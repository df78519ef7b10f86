"""Filters that take a value as it is written, such as `{"lemma is": "ir"}` or `{"labels has": "food"}`.

A relation gives the values under which a cell is found. So one pass over a deck finds all that can be asked.
"""

import re
from collections.abc import Callable, Iterable
from itertools import accumulate

from cards.grammar import OTHER, WORD_CLASS, analyse

IS, HAS, LISTS, UNDER, MEAN = "is", "has", "lists", "under", "mean"
LEVEL = "::"  # in Anki's tags and decks
FORM = "form"
# Dimensions that people name in one breath, as in "present subjunctive".
_PAIRED = (("tense", "mood"), ("person", "number"))


def _under(path: str) -> list[str]:
    return list(accumulate(path.split(LEVEL), lambda above, name: above + LEVEL + name))


def _has(cell: str) -> list[str]:
    return [each for word in cell.casefold().split() for each in _under(word)]


def _lists(cell: str) -> list[str]:
    return [entry.strip() for entry in re.split("[;,]", cell)]


def _mean(cell: str) -> list[str]:
    """Such as "tense: present". By meaning, since the tag PRS also stands in a present perfect."""
    said = analyse(filter(None, cell.split(";")))
    found = [f"{dimension}: {name}" for dimension, name in said.items() if dimension != OTHER]
    found += [f"{a} and {b}: {said[a]} {said[b]}" for a, b in _PAIRED if a in said and b in said]
    return [*found, form_of(cell)]


def form_of(tags: str) -> str:
    """The value that finds just the items of this form, under `MEAN`."""
    said = analyse(filter(None, tags.split(";")))
    return f"{FORM}: {' '.join(name for dimension, name in said.items() if dimension != WORD_CLASS)}"


def meaning_label(value: str) -> str:
    """Of a value under `MEAN`."""
    name = value.partition(": ")[2] or "plain form"
    return name[0].upper() + name[1:]


RELATIONS: dict[str, Callable[[str], Iterable[str]]] = {
    IS: lambda cell: [cell],
    HAS: _has,  # words between spaces, in lower case
    LISTS: _lists,  # entries between commas or semicolons
    UNDER: _under,
    MEAN: _mean,
}
