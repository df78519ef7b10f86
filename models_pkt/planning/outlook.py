"""What a learner is expected to know when the session ends, and what one more experience would add."""

import numpy as np

from models_pkt.associations.layout import TEMPLATE_FACET, TEMPLATE_IS_HABIT
from models_pkt.associations.memory import GATE_SHAPE, LEAVES, RETENTION, WRONG, Recalled, strength
from models_pkt.associations.model import AssociationLearner
from models_pkt.associations.parameters import AGREES, HUNCH, LAPSE, PARTS, REMEMBERED, context_of
from models_pkt.events import TP
from models_pkt.facets import FACETS, LEMMA
from models_pkt.numeric import sigmoid

_TEMPLATE_PART = 2 * TEMPLATE_FACET + TEMPLATE_IS_HABIT
_PART_FACET = np.arange(len(FACETS)).repeat(2)
_UNLIKELY_TYPE = 1e-3  # chosen by judgement


class Outlook:
    """One learner's expected knowledge, and what each experience would add to it.

    *Knowledge* is the mean chance of typing the right answer to `prompts`, `horizon` cards from now.

    Gains are first order: each weight's change, times the slope of knowledge in that weight. An *item* is a
    position in `prompts`, and an *option* a position in `answers`.
    """

    def __init__(self, learner: AssociationLearner, prompts: np.ndarray, horizon: int) -> None:
        self.learner, self.prompts, self.horizon = learner, prompts, horizon
        layout = self.layout = learner.model.layout
        self.answers, self.true = np.unique(layout.answer_of[prompts], return_inverse=True)
        self.values = layout.facets[self.answers]
        self._items = np.arange(len(prompts))
        self._likely = learner.types > _UNLIKELY_TYPE
        self._types = (learner.types[self._likely] / learner.types[self._likely].sum()).astype(np.float32)
        self._same_value = (self.values.T[:, :, None] == self.values.T[:, None]).astype(np.float32)
        self._typing_offset = self._offset_for_typing()

        now = learner.memory.recall(prompts)
        later = now._replace(traces=now.traces * RETENTION**horizon)
        self._now, parts_later = self._parts(now, later)
        self.chance_later, self._slopes = self._knowledge_and_slopes(parts_later)
        self._rows, self._traces, self._templates = self._features(later)

    def responses(self, kind: int, options: np.ndarray | None = None) -> np.ndarray:
        """The chance of each of (items, sets, n) options on a card shown now, or of all (items, options)."""
        dials = self._dials(kind, quiz=False, clock=self.learner.memory.clock)
        if options is None:
            odds = _odds(self._now, dials, self._typing_offset)
        else:
            odds = _odds(self._now[:, self._items[:, None, None], options], dials, 0)
        lapse = sigmoid(dials[:, LAPSE])
        weights = (1 - lapse) * self._types / _totals(odds)
        return (odds @ weights[..., None])[..., 0] + lapse @ self._types / odds.shape[-2]

    def gain_if_true(self, experience: int, contrast: np.ndarray | None = None) -> np.ndarray:
        """(items, n, templates) from an experience of the true answer. `contrast` is (items, n, facets)."""
        rows = self._rows[:, self._items, self.true].T[:, None]
        scale = 1 if contrast is None else contrast[..., TEMPLATE_FACET, None].astype(np.float32)
        return self._change(rows, experience, scale) * self._slopes[:, self._items, self.true].T[:, None]

    def gain_if_refuted(self) -> np.ndarray:
        """(items, options) from giving that wrong answer, and being told so."""
        by_feature = self._change(np.arange(len(self._templates)), WRONG, 1)
        gains = np.einsum("tio,tio->io", by_feature.take(self._rows), self._slopes)
        gains[self._items, self.true] = 0
        return gains

    def _change(self, rows: np.ndarray, experience: int, scale: np.ndarray | int) -> np.ndarray:
        """In these features' weights at the horizon."""
        left = scale * (RETENTION ** (self.horizon - 1)).astype(np.float32)
        gates, templates, changes = self.learner.model.parameters.gates, self._templates.take(rows), []
        for trace in np.flatnonzero(LEAVES[experience]):
            before = self._traces[:, trace].take(rows, axis=0)
            added = strength(before + left) - strength(before)
            changes.append(np.einsum("...r,...r->...", added, gates[:, trace].take(templates, axis=0)))
        return np.sum(changes, axis=0)

    def _dials(self, kind: int, quiz: bool, clock: int) -> np.ndarray:
        return self.learner.model.dials(context_of(kind, quiz, False, clock))[self._likely].astype(np.float32)

    def _offset_for_typing(self) -> np.ndarray:
        """Where `answers` are a sample, each of another lemma stands for several."""
        met = self.learner.memory.has_met(self.answers[self.true])[:, None]
        share = np.log(len(self.layout.facets) / len(self.answers))
        offset = np.where(self._same_value[LEMMA, self.true], met * self.layout.crowding, share)
        return offset.astype(np.float32)[..., None]

    def _parts(self, *times: Recalled) -> np.ndarray:
        """(times, parts, items, options), of the same features as they stand at each time."""
        layout, model, features = self.layout, self.learner.model, times[0]
        parts = np.empty((len(times), PARTS, len(self.prompts), len(self.answers)), np.float32)
        parts[:, AGREES] = self._same_value[:, self.true]
        parts[:, HUNCH] = model.hunch_table(self.prompts, self.answers)
        # A value stands in the column of the first option that has it; one that none has, in a spare column.
        width = len(self.answers) + 1
        column = np.full(layout.value_count, width - 1)
        column[self.values.T] = self._same_value.argmax(axis=2)
        item, feature = np.nonzero(layout.cues[self.prompts].take(features.template, axis=1) == features.cue)
        starts = _TEMPLATE_PART.take(features.template) * len(self.prompts) * width + column[features.value]
        cells, shape = starts.take(feature) + item * width, (REMEMBERED.stop, len(self.prompts), width)
        for table, recalled in zip(parts, times, strict=True):
            sums = np.bincount(cells, model.weigh(recalled).take(feature), np.prod(shape)).reshape(shape)
            table[REMEMBERED] = sums[..., :-1].astype(np.float32) @ self._same_value[_PART_FACET]
        return parts

    def _knowledge_and_slopes(self, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each item's chance, and (templates, items, options) the slope in the weight that joins the two."""
        items, dials = self._items, self._dials(TP, quiz=True, clock=self.learner.memory.clock + self.horizon)
        odds, lapse = _odds(parts, dials, self._typing_offset), sigmoid(dials[:, LAPSE])
        totals = _totals(odds)
        right = odds[items, self.true] / totals * (1 - lapse) * self._types
        by_score = odds * (-right / totals)[:, None]
        by_score[items, self.true] += right
        by_part = (dials[:, REMEMBERED].T @ by_score.reshape(-1, len(dials)).T).reshape(-1, *odds.shape[:2])
        by_value = by_part @ self._same_value[_PART_FACET] / len(items)
        cues = self.layout.cues[self.prompts].T
        same_cue = (cues[:, :, None] == cues[:, None]).astype(np.float32)
        chance = right.sum(axis=1) + lapse @ self._types / len(self.layout.facets)
        return chance, same_cue @ by_value[_TEMPLATE_PART]

    def _features(self, known: Recalled) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(templates, items, options) rows into traces and templates, which start with a blank for each."""
        layout, blanks = self.layout, np.arange(GATE_SHAPE[0])
        cues, cue = np.unique(layout.cues[self.prompts].T, return_inverse=True)
        values, value = np.unique(self.values.T, return_inverse=True)
        offered = np.flatnonzero(np.isin(known.value, values, kind="table"))
        table = np.zeros((len(cues), len(values)), np.int32)
        places = cues.searchsorted(known.cue[offered]), values.searchsorted(known.value[offered])
        table[places] = len(blanks) + offered
        cells = (
            cue.reshape(len(blanks), -1, 1) * len(values) + value.reshape(len(FACETS), 1, -1)[TEMPLATE_FACET]
        )
        rows = np.maximum(table.take(cells), blanks[:, None, None])
        traces = np.concatenate([np.zeros(GATE_SHAPE), known.traces], dtype=np.float32)
        return rows, traces, np.concatenate([blanks, known.template])


def _odds(parts: np.ndarray, dials: np.ndarray, offset: np.ndarray | int) -> np.ndarray:
    """From (parts, ..., options) to (..., options, types)."""
    scores = (parts.reshape(PARTS, -1).T @ dials[:, :PARTS].T).reshape(*parts.shape[1:], -1)
    scores += offset
    scores -= scores.max(axis=-2, keepdims=True)
    # The floor keeps products out of the subnormal range, where arithmetic is many times slower.
    return np.exp(np.maximum(scores, -30, out=scores), out=scores)


def _totals(odds: np.ndarray) -> np.ndarray:
    return np.ones(odds.shape[-2], np.float32) @ odds
