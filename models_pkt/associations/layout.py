"""What a learner can associate in a deck: a *cue* in the prompt with the value of a *facet* of the answer."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from models_pkt.facets import FACETS, LEMMA, facets_of
from models_pkt.lexicon import Lexicon, fold

# Every prompt has the cue "any", so what is tied to it is a habit of answering and not knowledge.
CUES = ("any", *FACETS, "verb", "suffix1", "suffix3", "length")
_CUES_OF = {
    "phrase": ("any", "phrase", "verb"),
    "lemma": ("any", "phrase", "lemma"),
    "word": ("any", "phrase", "word"),
    "ending": CUES,
    "form": ("any", "word", "form"),
}
# The feature templates. Gates are tied by template, which is why they carry over to any deck.
TEMPLATES = tuple((cue, facet) for facet, cues in _CUES_OF.items() for cue in cues)
TEMPLATE_CUE = np.array([CUES.index(cue) for cue, _ in TEMPLATES])
TEMPLATE_FACET = np.array([FACETS.index(facet) for _, facet in TEMPLATES])
TEMPLATE_IS_HABIT = np.array([cue == "any" for cue, _ in TEMPLATES])

# Of the paper's deck, where the shipped parameters were fitted.
REFERENCE_ANSWERS = 39
# A facet with more values than this gets no starting weight for each pair of them.
MOST_CONFUSABLE = 16  # chosen by judgement


@dataclass(frozen=True, eq=False)
class DeckLayout:
    """A deck's cues and facets as numbers, and the places of its starting weights."""

    answer_of: np.ndarray  # (prompts,)
    facets: np.ndarray  # (answers, facets) values, numbered across all facets
    cues: np.ndarray  # (prompts, templates) the cue that each template reads
    value_count: int
    # A pair of values (true, chosen) has the starting weight at `pair_row[true] + pair_column[chosen]`.
    pair_row: np.ndarray
    pair_column: np.ndarray
    confusable: np.ndarray  # facets
    hunch_count: int

    def hunches(self, prompts: np.ndarray | int, options: np.ndarray) -> np.ndarray:
        """(..., options, n): the starting weights that fire for each option.

        They are a liking for each value, the ease of each true value, and confusions between values.
        Weight 0 is a blank.
        """
        true, chosen = self.facets[self.answer_of[prompts]][..., None, :], self.facets[options]
        ease = (1 + self.value_count + chosen) * (true == chosen)
        pairs = self.pair_row[true[..., self.confusable]] + self.pair_column[chosen[..., self.confusable]]
        return np.concatenate([1 + chosen + 0 * ease, ease, pairs], axis=-1)

    @property
    def crowding(self) -> float:
        """How much harder a softmax over this deck is than one over the paper's, in nats."""
        return float(np.log(max(1, len(self.facets) / REFERENCE_ANSWERS)))

    def with_lemma_of(self, answer: int) -> np.ndarray:
        return np.flatnonzero(self.facets[:, LEMMA] == self.facets[answer, LEMMA])


@lru_cache(maxsize=8)
def layout_of(deck: Lexicon) -> DeckLayout:
    """Saved models number their weights by this function, so a change here needs a new revision."""
    facets = facets_of(deck)
    value_count = int(facets.max()) + 1
    row, column = np.zeros((2, value_count), np.intp)
    confusable, size = [], 1 + 2 * value_count
    for facet in range(len(FACETS)):
        values = np.unique(facets[:, facet])
        if 1 < len(values) <= MOST_CONFUSABLE:
            confusable.append(facet)
            column[values] = np.arange(len(values))
            row[values] = size + column[values] * len(values)
            size += len(values) ** 2
    cues = _cues(deck, facets.tolist())[:, TEMPLATE_CUE]
    return DeckLayout(
        deck.answer_of, facets, cues, value_count, row, column, np.array(confusable, np.intp), size
    )


def _cues(deck: Lexicon, facets: Sequence[Sequence[int]]) -> np.ndarray:
    numbers: dict[tuple[int, Hashable], int] = {}
    table = []
    for prompt, (item, answer) in enumerate(zip(deck.items, deck.answer_of.tolist(), strict=True)):
        last = fold(item.prompt).rpartition(" ")[2]
        values = (None, prompt, *facets[answer][1:], last, last[-1:], last[-3:], len(last))
        table.append([numbers.setdefault(key, len(numbers)) for key in enumerate(values)])
    return np.array(table, np.intp)
