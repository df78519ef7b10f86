"""Telling a slip of the fingers from a mistake of grammar."""

import unicodedata
from collections.abc import Iterable

from rapidfuzz.distance import OSA, Postfix, Prefix

from cards.answers.languages import LEADS
from cards.text import without_accents

FAR = (3, 0)  # one slip more than `slips` ever allows
_USUAL_ENDING = 2  # letters, where the deck does not say where a word's ending begins; chosen by judgement


def slips(guess: str, answers: Iterable[str]) -> tuple[int, int]:
    """Letters mistyped, then the same with accents counted. `FAR` if that is more than fingers explain."""
    found = [FAR]
    for answer in answers:
        allowed = 0 if len(answer) < 4 else 1 if len(answer) < 12 else 2
        mistyped = OSA.distance(without_accents(guess), without_accents(answer), score_cutoff=allowed)
        if mistyped <= allowed and _exact_parts(guess) == _exact_parts(answer):
            found.append((mistyped, OSA.distance(guess, answer)))
    return min(found)


def _exact_parts(text: str) -> list[str]:
    """Another digit is another number, and another ideograph another word."""
    return [c for c in text if c.isdigit() or c == "^" or unicodedata.east_asian_width(c) == "W"]


def changes_an_ending(guess: str, answer: str, ending: int) -> bool:
    """Whether any word ends otherwise. `ending` is the length of the last word's, where it is known."""
    given, wanted = without_accents(guess).split(), without_accents(answer).split()
    if len(given) != len(wanted):  # a space was missed, or added
        given, wanted = ["".join(given)], ["".join(wanted)]
    known = [0] * (len(wanted) - 1) + [ending]
    return any(map(_ends_otherwise, given, wanted, known))


def _ends_otherwise(given: str, wanted: str, ending: int) -> bool:
    if given == wanted or (not ending and sorted(given) == sorted(wanted)):  # as "teh" is
        return False
    if given in LEADS and wanted in LEADS:
        return True
    length = max(ending, _USUAL_ENDING)
    has_the_stem = Prefix.similarity(given, wanted) >= len(wanted) - ending > 0
    return Postfix.similarity(given, wanted) < length or bool(ending and has_the_stem)
