"""The associations that bear on some prompts, laid out as a table of cues by values."""

from functools import lru_cache

import numpy as np

from models_pkt.associations.layout import TEMPLATE_FACET, TEMPLATE_IS_HABIT, TEMPLATES
from models_pkt.associations.memory import Recalled
from models_pkt.associations.model import AssociationModel
from models_pkt.facets import FACETS, LEMMA


class FeatureSheet:
    """All of an outlook that depends on no learner. An *item* is a position in the prompts.

    Attributes:
        answers: Those of the prompts. An *option* is a position in them.
        true: (items,) Each one's option.
        values: (facets, options), as columns of the table.
        cued: (items, cues) 1 for the rows of the table that a prompt reads, but for the `habit` row.
        offers: (values, facets, options) 1 where the option has that value.
        differs: (items, options, facets) 1 where the option is unlike the true one.
        unlike: (items, options) In how many facets it is.
        true_cells: (items, templates) The flat places of the features that join a prompt to its answer.
        templates: (cues × values,) Of each cell. One more than the last, where no feature can be.
        fixed: (facets + 1, options, items) The parts of a score from `AGREES` on.
        same_lemma: (options, items)
    """

    def __init__(self, model: AssociationModel, prompts: np.ndarray) -> None:
        layout, items = model.layout, np.arange(len(prompts))
        self.answers, self.true = np.unique(layout.answer_of[prompts], return_inverse=True)
        self._cues, cues = _renumbered(layout.cues[prompts])
        self._values, self.values = _renumbered(layout.facets[self.answers].T)
        self.shape = len(self._cues), len(self._values)
        self.habit = cues[0, TEMPLATE_IS_HABIT.argmax()]
        self.cued = np.zeros((len(prompts), len(self._cues)), np.float32)
        self.cued[items[:, None], cues[:, ~TEMPLATE_IS_HABIT]] = 1
        self.offers = (np.arange(len(self._values))[:, None, None] == self.values).astype(np.float32)
        agrees = self.values[:, :, None] == self.values[:, None, self.true]
        self.differs, self.same_lemma = (~agrees).T.astype(np.float32, order="C"), agrees[LEMMA]
        self.unlike = self.differs.sum(axis=2)
        self.fixed = np.concatenate([agrees, model.hunch_table(prompts, self.answers).T[None]], dtype="f")
        self.true_cells = cues * len(self._values) + self.values[TEMPLATE_FACET][:, self.true].T
        by_facet = np.full((len(self._cues), len(FACETS)), len(TEMPLATES))
        by_facet[cues, TEMPLATE_FACET] = np.arange(len(TEMPLATES))
        self.templates = by_facet[:, self.offers.any(axis=2).argmax(axis=1)].ravel()

    def cells(self, features: Recalled) -> np.ndarray:
        """The flat places of these cued features. One more than the last, if no option has the value."""
        columns = self._values.searchsorted(features.value)
        cells = self._cues.searchsorted(features.cue) * len(self._values) + columns
        return np.where(self._values.take(columns, mode="clip") == features.value, cells, len(self.templates))


@lru_cache(maxsize=16)
def sheet_of(model: AssociationModel, prompts: tuple[int, ...]) -> FeatureSheet:
    return FeatureSheet(model, np.array(prompts))


def _renumbered(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct = np.unique(numbers)
    return distinct, distinct.searchsorted(numbers)
