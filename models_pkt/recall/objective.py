"""The log loss of recall on some learners, and its gradient, which runs back through their form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.signal import lfilter
from scipy.special import expit

from models_pkt.events import AGAIN, Observations
from models_pkt.lexicon import Lexicon
from models_pkt.recall.form import DOUBT, KEPT, rows_of
from models_pkt.recall.model import EXPECTING, expecting_features, pieces
from models_pkt.recall.parts import part_table
from models_pkt.recall.record import ItemRecord
from models_pkt.recall.traces import Traces

MOST_ROWS = 120_000  # whose features take 80 MB. Of a larger log, the latest rows of each learner are fitted


class RecallSample(NamedTuple):
    """Learners of one deck.

    Attributes:
        weight: Of each of their answers: one number, or one for each learner.
        has_ease: Whether its items' ease is fitted. If not, the weights suit a deck of unknown ease.
        ease: (items, 2) What that is thought to be beforehand. None: 0.
    """

    deck: Lexicon
    learners: Sequence[Observations]
    weight: float | np.ndarray = 1
    has_ease: bool = True
    ease: np.ndarray | None = None


class RecallTable:
    """A sample's events as rows: their `features`, and `items`, which picks out the ease of each."""

    def __init__(self, sample: RecallSample) -> None:
        parts, total = part_table(sample.deck), sum(map(len, sample.learners))
        histories = [own[-max(1, len(own) * MOST_ROWS // total) :] for own in sample.learners]
        events = [event for history in histories for event in history]
        self.features = np.zeros((len(events), EXPECTING), np.float32)
        records = np.zeros((len(events), len(ItemRecord._fields)))
        start = 0
        for whole, history in zip(sample.learners, histories, strict=True):
            traces = Traces(parts)
            for piece in pieces(whole[: len(whole) - len(history)]):
                traces.walk(piece)
            for piece in pieces(history):
                reading, served = traces.walk(piece)
                rows = slice(start, start := start + len(piece))
                self.features[rows] = expecting_features(parts, piece, reading, served)
                records[rows] = reading.records
        record = ItemRecord(*records.T)
        items, self._right, grades = np.array([(each.prompt, each.correct, each.grade) for each in events]).T
        learners = np.repeat(np.arange(len(histories)), list(map(len, histories)))
        self._known = grades > AGAIN
        self._weights = np.broadcast_to(sample.weight, len(histories))[learners] * (grades > 0)
        places = np.arange(len(events)).repeat(2), (2 * items[:, None] + [0, 1]).ravel()
        values = np.column_stack([np.ones(len(events)), 1 - record.met]).ravel()
        self.items = sparse.csr_array((values, places), (len(events), 2 * len(sample.deck.items)))
        form_rows, counts = rows_of(parts, events, record)
        keys = learners[:, None] * (form_rows.max() + 1) + form_rows
        self._forms = {
            term: _RunningSum(keys[:, term], counts[:, term], kept)
            for term, kept in enumerate(KEPT)
            if counts[:, term].any()
        }

    def loss_and_slopes(self, weights: np.ndarray, ease: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        base = self.features @ weights[:EXPECTING].astype(np.float32) + self.items @ ease
        expected, gains = expit(base), weights[EXPECTING:]
        variance = expected * (1 - expected)
        added = np.array([self._known - expected, variance])
        shifts, doubts = np.zeros((len(KEPT), len(base))), np.ones((len(KEPT), len(base)))
        for term, running in self._forms.items():
            surprise, seen = running.before(added)
            doubts[term] = seen + DOUBT
            shifts[term] = surprise / doubts[term]
        log_odds = base + gains @ shifts
        errors = self._weights * (expit(log_odds) - self._right)
        by_added = np.zeros(added.shape)
        for term, running in self._forms.items():
            by_surprise = errors * gains[term] / doubts[term]
            by_added += running.slopes(np.array([by_surprise, -by_surprise * shifts[term]]))
        by_base = errors + variance * (by_added[1] * (1 - 2 * expected) - by_added[0])
        loss = self._weights @ (np.logaddexp(0, log_odds) - self._right * log_odds)
        slopes = np.concatenate([by_base.astype(np.float32) @ self.features, shifts @ errors])
        return float(loss), slopes, by_base @ self.items


class _RunningSum:
    """One term of `Form` for all events at once: a linear filter over each key's tests, laid end to end."""

    def __init__(self, keys: np.ndarray, counts: np.ndarray, kept: float) -> None:
        order, tested = np.argsort(keys, kind="stable"), counts > 0
        self._kept, self._tests = kept, order[tested[order]]
        own, self._counts = keys[self._tests], counts[self._tests]
        latest = np.empty(len(keys), np.intp)  # the test before each event, counted from 1; 0 for none
        latest[order] = np.cumsum(tested[order]) - tested[order]
        self._latest = latest * (own[latest - 1] == keys)
        places, first, past = np.arange(len(own)), own.searchsorted(own), own.searchsorted(own, "right")
        # Where each test's run begins, and what is left by then of the run before, forwards and backwards.
        self._forwards = first, kept ** (places - first + 1)
        self._backwards = (len(own) - past)[::-1], (kept ** (past - places))[::-1]

    def before(self, added: np.ndarray) -> np.ndarray:
        """(2, events) The sums that stood before each event, given what each would add."""
        return np.pad(self._filter(added[:, self._tests] * self._counts, *self._forwards), ((0, 0), (1, 0)))[
            :, self._latest
        ]

    def slopes(self, by_sums: np.ndarray) -> np.ndarray:
        """From a function's slopes in the result of `before` to those in its argument."""
        by_test = np.array([np.bincount(self._latest, each, len(self._tests) + 1)[:0:-1] for each in by_sums])
        found = np.zeros(by_sums.shape)
        found[:, self._tests] = self._filter(by_test, *self._backwards)[:, ::-1] * self._counts
        return found

    def _filter(self, values: np.ndarray, first: np.ndarray, left: np.ndarray) -> np.ndarray:
        through = lfilter([1], [1, -self._kept], values)
        return through - left * np.pad(through, ((0, 0), (1, 0)))[:, first]
