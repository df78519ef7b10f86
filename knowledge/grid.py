"""The lemma × form grid: a learner's chance of typing each right answer."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cards.deck import Deck
from knowledge.morphemes import Meaning, Morpheme, morphology

# A page shows the words practised last, so that it costs the same on any deck. Chosen by judgement.
MOST_CELLS = 240
MOST_LEMMAS = 60
MOST_FORMS = 60
_LEVELS = 5  # shades, as many as the style sheet has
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
        chance: Of typing its answer.
        seen: Whether the learner was taught it.
    """

    prompt: str
    chance: float
    seen: bool

    @property
    def percent(self) -> int:
        return round(100 * self.chance)

    @property
    def level(self) -> int:
        return min(int(self.chance * _LEVELS), _LEVELS - 1)


class KnowledgeGrid(NamedTuple):
    """A learner's chances, as a table of lemmas by forms.

    Attributes:
        lemmas_across: Whichever of the two are fewer run across, to suit a phone.
        shows_prompts: Not where a prompt only names its row and column.
        loose: The items that belong to no paradigm.
        hidden: How many items are not shown.
    """

    columns: list[str]
    rows: list[tuple[str, list[Cell | None]]]
    lemmas_across: bool
    shows_prompts: bool
    loose: list[Cell]
    hidden: int


def grid(deck: Deck, met: Sequence[int], chance: Callable[[int], float]) -> KnowledgeGrid:
    """`met` has the items that the learner was taught, latest first."""
    parts, seen = morphology(deck), set(met)
    lemmas = _in_focus(parts.lemmas, met)
    inflected = [lemma for lemma in lemmas if len({parts.meanings[index] for index in lemma.items}) > 1]
    counts = Counter(parts.meanings[index] for lemma in inflected for index in lemma.items)
    commonest = {form for form, _ in counts.most_common(MOST_FORMS)}
    forms = [form for form in counts if form in commonest]

    def cell(index: int) -> Cell:
        return Cell(deck.items[index].prompt, chance(index), index in seen)

    def cells(lemma: Morpheme) -> list[Cell | None]:
        item_of: dict[Meaning, int] = {parts.meanings[index]: index for index in reversed(lemma.items)}
        return [cell(item_of[form]) if form in item_of else None for form in forms]

    table = [cells(lemma) for lemma in inflected]
    others = [index for lemma in lemmas if lemma not in inflected for index in lemma.items if index in seen]
    loose = sorted(map(cell, others[:MOST_CELLS]), key=lambda own: -own.chance)
    hidden = len(deck.items) - len(loose) - sum(own is not None for row in table for own in row)
    down, across = [lemma.text for lemma in inflected], list(map(_label, forms))
    if lemmas_across := len(down) < len(across):
        down, across, table = across, down, [list(column) for column in zip(*table, strict=True)]
    return KnowledgeGrid(
        across, list(zip(down, table, strict=True)), lemmas_across, not parts.forms_are_answers, loose, hidden
    )


def _label(form: Meaning) -> str:
    names = [name for _, name in form]
    return " ".join(map(_SHORT.get, names, names) if len(names) > 1 else names) or "plain form"


def _in_focus(lemmas: list[Morpheme], met: Sequence[int]) -> list[Morpheme]:
    """All of a small deck's, else those met last; in the deck's order."""
    if len(lemmas) <= MOST_LEMMAS and sum(len(lemma.items) for lemma in lemmas) <= MOST_CELLS:
        return lemmas
    lemma_of = {index: lemma for lemma in lemmas for index in lemma.items}
    kept, cells = set[Morpheme](), 0
    for lemma in dict.fromkeys(lemma_of[index] for index in met):
        cells += min(len(lemma.items), MOST_FORMS)
        if cells > MOST_CELLS or len(kept) == MOST_LEMMAS:
            break
        kept.add(lemma)
    return [lemma for lemma in lemmas if lemma in kept]
