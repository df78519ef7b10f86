"""What the associations expect a learner to know when the session ends, and what an experience would add."""

import numpy as np

from models_pkt.associations.layout import TEMPLATE_FACET, TEMPLATES
from models_pkt.associations.memory import CHOSE_RIGHT, GATE_SHAPE, LEAVES, RETENTION, WRONG, strength
from models_pkt.associations.model import AssociationLearner
from models_pkt.associations.parameters import LAPSE, PARTS, REMEMBERED, context_of
from models_pkt.events import TP
from models_pkt.facets import FACETS
from models_pkt.planning.sheet import sheet_of

_UNLIKELY_TYPE = 1e-3  # chosen by judgement
_CHOSEN_TRACE = LEAVES[CHOSE_RIGHT].argmax()


class Outlook:
    """One learner's expected knowledge, and what each experience would add to it.

    *Knowledge* is the mean chance of typing the right answer to `prompts`, `horizon` cards from now. Gains
    are first order: each weight's change, times the slope of knowledge in that weight.

    Long axes come last, and those that are summed first: NumPy is many times slower the other way round.

    Attributes:
        sheet: Says what an item and an option are.
        chance_later: (items,) At the horizon, were nothing more to be learned.
    """

    def __init__(
        self, learner: AssociationLearner, prompts: np.ndarray, horizon: int, types: int | None = None
    ) -> None:
        """So many `types` stand for the learner's posterior. With None, all that are likely are weighed."""
        self.learner, self.sheet = learner, sheet_of(learner.model, tuple(prompts.tolist()))
        shares = _stand_ins(learner.types, types) if types else learner.types
        self._items, self._likely = np.arange(len(prompts)), np.flatnonzero(shares > _UNLIKELY_TYPE)
        self._types = (shares[self._likely] / shares[self._likely].sum()).astype(np.float32)
        self._offset = self._offset_for_typing()

        # The features known, after a blank one for each template. Arrays are (retention, traces, features).
        known = learner.memory.recall(prompts)
        now = np.concatenate([np.zeros(GATE_SHAPE).T, known.traces.T], axis=2, dtype=np.float32)
        self._later = now * _kept(horizon)
        self._left = _kept(horizon - 1)
        templates = np.concatenate([np.arange(len(TEMPLATES)), known.template])
        self._gates = learner.model.parameters.gates.T.take(templates, axis=2)
        self._strength = strength(self._later)
        # Each cell's feature. Where there can be none it is the last, which `_spread` adds.
        rows = np.append(np.where(self.sheet.templates < len(TEMPLATES), self.sheet.templates, -1), 0)
        rows[self.sheet.cells(known)] = np.arange(len(TEMPLATES), len(templates))
        self._rows = rows[:-1].reshape(self.sheet.shape)
        self._true_rows = rows.take(self.sheet.true_cells)

        self._now = self._parts(strength(now))
        self.chance_later, self._slopes = self._knowledge_and_slopes(self._parts(self._strength), horizon)
        self._true_slopes = self._slopes.take(self.sheet.true_cells)
        by_trace = ((strength(self._later + self._left) - self._strength) * self._gates).sum(axis=0)
        self._changes = LEAVES.astype(np.float32) @ by_trace

    def responses(self, kind: int, options: np.ndarray | None = None) -> np.ndarray:
        """The chance of each of (n, sets, items) options on a card shown now, or of all (options, items)."""
        dials, lapse = self._dials(kind, quiz=False, clock=self.learner.memory.clock)
        if options is None:
            odds = _odds(self._now, dials)
        else:
            cells = options * len(self._items) + self._items
            odds = _odds(self._now[:PARTS].reshape(PARTS, -1).take(cells, axis=1), dials[:, :PARTS])
        odds /= odds.sum(axis=1, keepdims=True)
        chances = ((1 - lapse) * self._types) @ odds.reshape(len(dials), -1)
        return chances.reshape(odds.shape[1:]) + lapse @ self._types / odds.shape[1]

    def gain_if_true(self, experience: int) -> np.ndarray:
        """(items, templates) from an experience of the true answer."""
        return self._changes[experience].take(self._true_rows) * self._true_slopes

    def gain_if_chosen(self, contrast: np.ndarray) -> np.ndarray:
        """(sets, items) from a right choice. `contrast` is (sets, items, facets)."""
        before, strong, gates = (
            each[:, _CHOSEN_TRACE].take(self._true_rows[None], axis=1)
            for each in (self._later, self._strength, self._gates)
        )
        after = strength(before + self._left[..., None] * contrast.take(TEMPLATE_FACET, axis=2))
        return np.einsum("sit,it->si", ((after - strong) * gates).sum(axis=0), self._true_slopes)

    def gain_if_refuted(self) -> np.ndarray:
        """(options, items) from giving that wrong answer, and being told so."""
        sheet, by_cell = self.sheet, self._spread(self._changes[WRONG]) * self._slopes
        gains = (sheet.cued @ by_cell + by_cell[sheet.habit]).T.take(sheet.values, axis=0).sum(axis=0)
        gains[sheet.true, self._items] = 0
        return gains

    def _spread(self, by_feature: np.ndarray) -> np.ndarray:
        """(cues, values)"""
        return np.append(by_feature, np.float32(0)).take(self._rows)

    def _dials(self, kind: int, quiz: bool, clock: int) -> tuple[np.ndarray, np.ndarray]:
        """(types, parts + 1), of which the last is for the offset, and each type's chance of a lapse."""
        dials = self.learner.model.dials(context_of(kind, quiz, False, clock))[self._likely].astype("f")
        lapse = 1 / (1 + np.exp(-dials[:, LAPSE]))
        dials[:, LAPSE] = 1
        return dials, lapse

    def _offset_for_typing(self) -> np.ndarray | float:
        """Where the options are a sample, each of another lemma stands for several."""
        sheet, layout = self.sheet, self.learner.model.layout
        share = np.log(len(layout.facets) / len(sheet.answers))
        met = layout.crowding and self.learner.memory.has_met(sheet.answers[sheet.true])
        return np.where(sheet.same_lemma, met * layout.crowding, share)

    def _parts(self, strengths: np.ndarray) -> np.ndarray:
        """(parts + 1, options, items), with the offset last."""
        sheet, weights = self.sheet, self._spread((strengths * self._gates).sum(axis=(0, 1)))
        parts = np.empty((PARTS + 1, *sheet.same_lemma.shape), np.float32)
        parts[REMEMBERED][::2] = (weights.T @ sheet.cued.T).take(sheet.values, axis=0)
        parts[REMEMBERED][1::2] = weights[sheet.habit].take(sheet.values)[..., None]
        parts[REMEMBERED.stop : PARTS], parts[PARTS] = sheet.fixed, self._offset
        return parts

    def _knowledge_and_slopes(self, parts: np.ndarray, horizon: int) -> tuple[np.ndarray, np.ndarray]:
        """Each item's chance, and (cues, values) the slope of their mean in each weight."""
        sheet, items = self.sheet, self._items
        dials, lapse = self._dials(TP, quiz=True, clock=self.learner.memory.clock + horizon)
        odds = _odds(parts, dials)
        totals = odds.sum(axis=1)
        right = odds[:, sheet.true, items] / totals * ((1 - lapse) * self._types)[:, None]
        odds *= (-right / totals)[:, None]
        odds[:, sheet.true, items] += right
        by_part = (dials[:, REMEMBERED].T @ odds.reshape(len(dials), -1)).reshape(len(FACETS), 2, -1)
        by_cue, by_habit = (
            sheet.offers.reshape(sheet.shape[1], -1) @ by_part[:, each].reshape(-1, len(items))
            for each in (0, 1)
        )
        slopes = sheet.cued.T @ by_cue.T
        slopes[sheet.habit] = by_habit.sum(axis=1)
        guessed = lapse @ self._types / len(self.learner.model.layout.facets)
        return right.sum(axis=0) + guessed, slopes / len(items)


def _stand_ins(posterior: np.ndarray, count: int) -> np.ndarray:
    """Shares for the types at evenly spaced quantiles. Types are in the order of their main trait."""
    return np.bincount(posterior.cumsum().searchsorted((np.arange(count) + 0.5) / count)) / count


def _kept(cards: int) -> np.ndarray:
    # Subnormal numbers make arithmetic many times slower.
    return np.maximum(RETENTION**cards, 1e-20).astype(np.float32)[:, None, None]


def _odds(parts: np.ndarray, dials: np.ndarray) -> np.ndarray:
    """From (parts, options, ...) to (types, options, ...)."""
    scores = (dials @ parts.reshape(len(parts), -1)).reshape(len(dials), *parts.shape[1:])
    scores -= scores.max(axis=1, keepdims=True)
    return np.exp(np.maximum(scores, -30, out=scores), out=scores)  # the floor is against subnormals too
