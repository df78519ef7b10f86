"""Anki's cloze deletions: `{{c1::answer::hint}}`, which may nest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cards.importing.limits import MAX_CLOZE_DEPTH
from cards.importing.notation import is_in_formula

OPENING = re.compile(r"\{\{c(\d{1,3}(?:,\d{1,3}){0,9})::", re.IGNORECASE)
_BRACES = re.compile(OPENING.pattern + r"|\}\}", re.IGNORECASE)


@dataclass
class _Deletion:
    """A stretch of a note that some of its cards hide.

    Attributes:
        numbers: Those cards.
        parts: Its text, and the deletions nested in it.
        is_formula: Whether it is part of one.
    """

    numbers: set[int]
    parts: list["str | _Deletion"] = field(default_factory=list)
    hint: str = ""
    is_formula: bool = False


def cloze_cards(text: str) -> Iterator[tuple[int, str, str]]:
    """Each number with its prompt and answer, or nothing if the braces do not balance."""
    note = _Deletion(set())
    stack = [note]
    numbers: set[int] = set()
    position = 0
    for brace in _BRACES.finditer(text):
        if not brace[1] and len(stack) == 1:
            continue
        before, position = text[position : brace.start()], brace.end()
        if brace[1]:
            deletion = _Deletion(
                set(map(int, brace[1].split(","))), is_formula=is_in_formula(text[:position])
            )
            numbers |= deletion.numbers
            stack[-1].parts += [before, deletion]
            stack.append(deletion)
            if len(stack) > MAX_CLOZE_DEPTH + 1:
                return
        else:
            closed = stack.pop()
            last, _, closed.hint = before.partition("::")
            closed.parts.append(last)
    if len(stack) > 1:
        return
    note.parts.append(text[position:])
    for number in sorted(numbers):
        hidden: list[str] = []
        prompt = _show(note, number, hidden)
        yield number, prompt, ", ".join(dict.fromkeys(hidden))


def _show(part: "str | _Deletion", number: int | None, hidden: list[str]) -> str:
    if isinstance(part, str):
        return part
    if number in part.numbers:
        answer = _show(part, None, hidden).strip()
        hidden.append(rf"\({answer}\)" if part.is_formula else answer)
        return f"[{part.hint or '...'}]"
    return "".join(_show(inner, number, hidden) for inner in part.parts)
