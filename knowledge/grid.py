"""The lemma × form grid: a learner's chance of recalling each item that they have met or can work out."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cards.blocks.filters import ByColumn
from cards.blocks.relations import IS, MEAN, form_of, meaning_label
from cards.deck import Deck
from cards.media.drawing import mentioned
from knowledge.morphemes import Meaning, Morpheme, Morphology, morphology

# A page shows the words practised last, so that it costs the same on any deck. Chosen by judgement.
MOST_CELLS = 240
MOST_LEMMAS = 60
MOST_FORMS = 60
_LEVELS = 5  # shades, as many as the style sheet has
KNOWN = 80  # percent, where the darkest shade begins
# A form's name has to fit beside three columns on a phone.
_SHORT = {
    "first person": "1st",
    "second person": "2nd",
    "third person": "3rd",
    "singular": "sing.",
    "plural": "pl.",
    "masculine": "masc.",
    "feminine": "fem.",
}


class Cell(NamedTuple):
    """One item in the grid.

    Attributes:
        item: Its position in the deck.
        name: What the page calls it. Markup, where that is more than text.
        chance: Of recalling its answer.
        seen: Whether the learner has met it.
    """

    item: int
    name: str
    chance: float
    seen: bool

    @property
    def percent(self) -> int:
        return round(100 * self.chance)

    @property
    def level(self) -> int:
        return min(self.percent * _LEVELS // 100, _LEVELS - 1)


class Head(NamedTuple):
    """Of a row or a column.

    Attributes:
        text: As short as the grid needs it.
        is_word: Whether it is a lemma, and not the name of a form.
        items, label: The filter that finds all its items in the deck, met or not, and that part's name.
    """

    text: str
    is_word: bool
    items: ByColumn
    label: str


class KnowledgeGrid(NamedTuple):
    """A learner's chances, as a table of lemmas by forms.

    Attributes:
        columns, rows: Lemmas or forms. Whichever are fewer run across, to suit a phone.
        loose: The items that have no place in the table, best first.
        cells: All that are shown, in the deck's order.
        earlier: How many met items are not shown.
        unmet: How many other items are not.
    """

    columns: list[Head]
    rows: list[tuple[Head, list[Cell | None]]]
    loose: list[Cell]
    cells: list[Cell]
    earlier: int
    unmet: int

    @property
    def unseen(self) -> int:
        return sum(not cell.seen for cell in self.cells)


def grid(
    deck: Deck, met: Sequence[int], unlocked: Sequence[int], chances: Callable[[list[int]], list[float]]
) -> KnowledgeGrid:
    """`met` has the latest first. Of the other items, only the `unlocked` get a cell."""
    parts, seen = morphology(deck), set(met)
    items = _in_focus(parts, [*met, *unlocked])
    place_of = _places(parts, items)
    items = [item for item in items if item in seen or item in place_of]
    cells = [
        Cell(item, mentioned(parts.name(item), deck), chance, item in seen)
        for item, chance in zip(items, chances(items), strict=True)
    ]

    placed = {place_of[cell.item]: cell for cell in cells if cell.item in place_of}
    lemmas = sorted({lemma for lemma, _ in placed}, key=lambda lemma: lemma.items[0])
    forms = sorted({form for _, form in placed}, key=parts.form_order.__getitem__)
    table = [[placed.get((lemma, form)) for form in forms] for lemma in lemmas]
    tags_of = {form: deck.items[cell.item].cell("tags").text for (_, form), cell in placed.items()}
    down = [Head(lemma.text, True, {f"lemma {IS}": lemma.text}, lemma.text) for lemma in lemmas]
    across = [_form_head(form, tags_of[form]) for form in forms]
    if len(down) < len(across):
        down, across, table = across, down, [list(column) for column in zip(*table, strict=True)]
    earlier = len(met) - sum(cell.seen for cell in cells)
    return KnowledgeGrid(
        columns=across,
        rows=list(zip(down, table, strict=True)),
        loose=sorted((cell for cell in cells if cell.item not in place_of), key=lambda cell: -cell.chance),
        cells=cells,
        earlier=earlier,
        unmet=len(deck.items) - len(cells) - earlier,
    )


def _in_focus(parts: Morphology, wanted: list[int]) -> list[int]:
    """Those of as many lemmas as fit, taking the lemmas as they come; in the deck's order."""
    allowed, taken, kept = set(wanted), set[Morpheme](), list[int]()
    for lemma in map(parts.lemma_of, wanted):
        if lemma in taken:
            continue
        own = [item for item in lemma.items if item in allowed]
        if len(taken) == MOST_LEMMAS or (kept and len(kept) + len(own) > MOST_CELLS):
            break
        if len(own) > MOST_CELLS:
            own = [item for item in wanted if parts.lemma_of(item) is lemma][:MOST_CELLS]
        taken.add(lemma)
        kept += own
    return sorted(kept)


def _places(parts: Morphology, items: list[int]) -> dict[int, tuple[Morpheme, Meaning]]:
    """Of two items that are the same form of one lemma, the first has the place."""
    inflected = [item for item in items if parts.lemma_of(item) in parts.inflected]
    forms = dict(Counter(parts.meanings[item] for item in inflected).most_common(MOST_FORMS))
    first = {(parts.lemma_of(item), parts.meanings[item]): item for item in reversed(inflected)}
    return {item: place for place, item in first.items() if place[1] in forms}


def _form_head(form: Meaning, tags: str) -> Head:
    return Head(_label(form), False, {f"tags {MEAN}": form_of(tags)}, meaning_label(form_of(tags)))


def _label(form: Meaning) -> str:
    names = [name for _, name in form]
    return " ".join(map(_SHORT.get, names, names) if len(names) > 1 else names) or "plain form"
