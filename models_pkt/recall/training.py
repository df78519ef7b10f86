"""Fitting recall: two logistic regressions, under Gaussian priors and with some weights' signs fixed.

The first says what to expect of a learner in average form. The second adds each learner's form, measured
against the first.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from models_pkt.events import Observations
from models_pkt.lexicon import Lexicon
from models_pkt.recall.features import MEMORY
from models_pkt.recall.form import FORM, Form
from models_pkt.recall.model import EXPECTING, TERMS, RecallParameters, expecting_features, pieces
from models_pkt.recall.parts import part_table
from models_pkt.recall.traces import Traces

MOST_ROWS = 120_000  # whose features take 85 MB. Of a larger log, the latest rows of each learner are fitted
# Of an item's ease, and of what it adds at a first card. Chosen as the other spreads were.
_EASE_SPREADS = np.array([0.8, 0.4])
_STEPS = 300  # of L-BFGS, by which the real logs' losses have settled to four places
_CONSTANT = len(MEMORY) - 1
_SIGNS, _CENTRES, _SPREADS = (np.array(column, float) for column in list(zip(*TERMS, strict=True))[1:])


class Sample(NamedTuple):
    """Learners of one deck.

    Attributes:
        weight: Of each of their answers.
        has_ease: Whether its items' ease is fitted. If not, the weights suit a deck of unknown ease.
    """

    deck: Lexicon
    learners: Sequence[Observations]
    weight: float = 1
    has_ease: bool = True


def neutral_prior() -> RecallParameters:
    return RecallParameters(_CENTRES, _CENTRES[:EXPECTING], np.zeros((0, 2)))


def fit_recall(samples: Sequence[Sample], prior: RecallParameters) -> list[RecallParameters]:
    """The same weights for every sample, with the ease of each one's own items."""
    tables = [_Table(sample) for sample in samples]
    expected, eases = _regress(tables, prior.expected)
    for table, ease in zip(tables, eases, strict=True):
        table.add_form(expected, ease)
    weights, eases = _regress(tables, prior.weights, eases)
    return [RecallParameters(weights, expected, ease.reshape(-1, 2)) for ease in eases]


class _Table:
    """A sample's events as rows. Those that are not `fitted` only move a learner's form."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.parts = sample, part_table(sample.deck)
        total = sum(map(len, sample.learners))
        self.histories = [own[-max(1, len(own) * MOST_ROWS // total) :] for own in sample.learners]
        events = [event for history in self.histories for event in history]
        self.features, met = np.zeros((len(events), len(TERMS)), np.float32), np.zeros(len(events))
        start = 0
        for whole, history in zip(sample.learners, self.histories, strict=True):
            traces = Traces(self.parts)
            for piece in pieces(whole[: len(whole) - len(history)]):
                traces.walk(piece)
            for piece in pieces(history):
                reading, served = traces.walk(piece)
                rows = slice(start, start := start + len(piece))
                self.features[rows, :EXPECTING] = expecting_features(self.parts, piece, reading, served)
                met[rows] = reading.record.met
        self.right = np.array([event.correct for event in events], float)
        self.weights = sample.weight * np.array([bool(event.grade) for event in events], float)
        items = np.array([event.prompt for event in events])
        places = np.arange(len(events)).repeat(2), (2 * items[:, None] + [0, 1]).ravel()
        shape = len(events), 2 * len(sample.deck.items)
        self.items = sparse.csr_array((np.column_stack([met * 0 + 1, 1 - met]).ravel(), places), shape)
        # What one learner finds easy is their form on that item. It takes several to tell an item's ease.
        several = (len(sample.learners) - 1) / (len(sample.learners) + 3) * sample.has_ease
        self.ease_spreads = np.tile(_EASE_SPREADS * several, len(sample.deck.items))

    def add_form(self, expected: np.ndarray, ease: np.ndarray) -> None:
        chances = expit(self.features[:, :EXPECTING] @ expected.astype(np.float32) + self.items @ ease)
        start = 0
        for history in self.histories:
            rows = slice(start, start := start + len(history))
            self.features[rows, -len(FORM) :] = Form(self.parts).walk(history, chances[rows])


def _regress(
    tables: Sequence[_Table], centre: np.ndarray, eases: Sequence[np.ndarray] | None = None
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The weights of as many terms as `centre` has, and each table's ease, unless that is given."""
    count = len(centre)
    spreads = [_SPREADS[:count], *(table.ease_spreads * (eases is None) for table in tables)]
    centres = np.concatenate([centre, *(eases or (0 * table.ease_spreads for table in tables))])
    spread, cuts = np.concatenate(spreads), np.cumsum([len(each) for each in spreads])[:-1]
    # The search is much quicker on terms whose mean is taken out, and given to the constant.
    means = np.mean([table.features[:, :count].mean(axis=0) for table in tables], axis=0)
    means[_CONSTANT] = 0

    def at(z: np.ndarray) -> list[np.ndarray]:
        moved = spread * z
        moved[_CONSTANT] -= means @ moved[:count]
        return np.split(centres + moved, cuts)

    def objective(z: np.ndarray) -> tuple[float, np.ndarray]:
        (weights, *own), loss = at(z), z @ z / 2
        padded, slopes = np.pad(weights, (0, len(TERMS) - count)).astype(np.float32), [np.zeros(count)]
        for table, ease in zip(tables, own, strict=True):
            log_odds = table.features @ padded + table.items @ ease
            loss += table.weights @ (np.logaddexp(0, log_odds) - table.right * log_odds)
            errors = table.weights * (expit(log_odds) - table.right)
            slopes[0] += (errors.astype(np.float32) @ table.features)[:count] - errors.sum() * means
            slopes.append(errors @ table.items)
        return float(loss), z + spread * np.concatenate(slopes)

    signs, zero = (
        np.pad(_SIGNS[:count], (0, len(spread) - count)),
        -centres / np.where(spread, spread, np.inf),
    )
    bounds = Bounds(np.where(signs > 0, zero, -np.inf), np.where(signs < 0, zero, np.inf))
    z = minimize(
        objective, 0 * spread, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _STEPS}
    ).x
    weights, *own = at(z)
    return np.where(weights * _SIGNS[:count] < 0, 0, weights), own  # rounding may cross a bound
