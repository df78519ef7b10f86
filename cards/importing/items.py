"""What makes an item sound, and a deck of the items that were read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from cards.importing.limits import MAX_ANSWERS, MAX_EXTRA_TEXT, MAX_ITEMS, MAX_MARKUP, MAX_TAGS, MAX_TEXT
from cards.importing.sheet import Report
from cards.item import Item
from cards.media.naming import cells_of
from cards.tables import row_error
from cards.text import split_cell

_BRACKETED = re.compile(r"(\([^()]*\)|\[[^\[\]]*\])")


def split_tags(cell: str) -> tuple[str, ...]:
    return distinct(cell.split(";"))


def split_answers(cell: str) -> tuple[str, ...]:
    return distinct(split_cell(cell))


def distinct(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, parts))))


def fault(item: Item) -> str:
    """Why this cannot be in a deck, if it cannot."""
    if not item.prompt or not item.answers:
        return "no answer" if item.prompt else "no prompt"
    texts = (item.prompt, item.lemma, item.definition, item.high_context, item.low_context)
    if max(*map(len, texts), sum(map(len, item.answers)), sum(map(len, item.tags))) > MAX_TEXT:
        return f"more than {MAX_TEXT:,} characters in a field"
    if any(len(cell.html or cell.text) > MAX_MARKUP for cell in cells_of(item)):
        return f"more than {MAX_MARKUP:,} characters in a column or its markup"
    if len(item.answers) > MAX_ANSWERS or len(item.tags) > MAX_TAGS:
        return f"more than {MAX_ANSWERS} answers or {MAX_TAGS} tags"
    return ""


def divided(answer: str, marks: str) -> tuple[str, ...]:
    """The answer, and its parts between these characters. What is in brackets is not split."""
    parts = [""]
    for index, piece in enumerate(_BRACKETED.split(answer)):
        first, *more = [piece] if index % 2 or not marks else re.split(f"[{re.escape(marks)}]", piece)
        parts[-1] += first
        parts += more
    return distinct([answer, *parts])


def collect(numbered: Iterable[tuple[int, Item]], report: Report) -> tuple[Item, ...]:
    """Items in the order of their rows, with distinct prompts."""
    unique: dict[tuple[tuple[str, str], tuple[str, ...]], tuple[int, Item]] = {}
    size = 0
    for row, item in numbered:
        key = _face(item), item.answers
        if key in unique:
            report.skip(row, "the same as an earlier row")
        unique.setdefault(key, (row, item))
        if len(unique) > MAX_ITEMS:
            raise row_error(report.name, row, f"a deck holds up to {MAX_ITEMS:,} items. Split it.")
        size += len(item.prompt_html + item.answer_html) + sum(len(t) + len(h) for _, (t, h) in item.columns)
        if size > MAX_EXTRA_TEXT:
            raise report.too_large(f"{MAX_EXTRA_TEXT:,} characters of markup and further columns")
    ordered = sorted(unique.items(), key=lambda entry: entry[1][0])
    senses: dict[tuple[str, str], list[str]] = {}
    for (face, answers), _ in ordered:
        senses.setdefault(face, []).extend(answers)
    prompts = {prompt for prompt, _ in senses}
    numbers: dict[str, Iterator[int]] = {}
    items = []
    for (face, answers), (row, item) in ordered:
        if len(senses[face]) > len(answers):
            # Nothing on the card says which sense is meant, so each accepts the others.
            lenient = replace(item, answers=distinct([*answers, *senses[face][: MAX_ANSWERS + 1]]))
            item = item if fault(lenient) else lenient
        if (prompt := item.identity) not in numbers:
            numbers[prompt] = count(2)
        else:
            number = next(n for n in numbers[prompt] if f"{prompt} ({n})" not in prompts)
            item = replace(item, prompt=f"{item.prompt} ({number})")
            report.note(row, "the prompt repeats with another answer, and was numbered")
        items.append(item)
    # A row that was copied to make another has that one's id, so their text must tell them apart.
    uses = Counter(item.id for item in items)
    return tuple(replace(item, id="") if item.id and uses[item.id] > 1 else item for item in items)


def _face(item: Item) -> tuple[str, str]:
    """One text is two questions when it comes with two pictures, sounds or readings."""
    return item.identity, item.prompt_html if re.search("<(?:img|audio|rt)", item.prompt_html) else ""
