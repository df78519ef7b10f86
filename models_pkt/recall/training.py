"""Fitting recall: the mode of the posterior under Gaussian priors, with some weights' signs fixed."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds, minimize

from models_pkt.recall.features import MEMORY
from models_pkt.recall.form import FORM
from models_pkt.recall.model import TERMS, RecallParameters
from models_pkt.recall.objective import RecallSample, RecallTable

__all__ = ["RecallSample", "fit_recall", "neutral_prior"]

# Of an item's ease, and of what it adds at a first card. Chosen as the other spreads were.
_EASE_SPREADS = np.array([0.8, 0.4])
_STEPS = 200  # of L-BFGS, by which the real logs' losses have settled to three places
_CONSTANT = len(MEMORY) - 1
_SIGNS, _CENTRES, _SPREADS = (np.array(column, float) for column in list(zip(*TERMS, strict=True))[1:])


def neutral_prior() -> RecallParameters:
    return RecallParameters(_CENTRES, np.zeros((0, 2)))


def fit_recall(
    samples: Sequence[RecallSample], prior: RecallParameters, held: np.ndarray | bool = False
) -> list[RecallParameters]:
    """The same weights for every sample, centred on the prior's, with the ease of each one's own items.

    The terms in the mask `held` keep the prior's weights.
    """
    tables = list(map(RecallTable, samples))
    spreads = [np.where(held, 0, _SPREADS), *map(_ease_spreads, samples)]
    spread, cuts = np.concatenate(spreads), np.cumsum([len(each) for each in spreads])[:-1]
    centres = np.concatenate([prior.weights, *map(_ease_centres, samples)])
    signs = np.pad(_SIGNS, (0, len(spread) - len(TERMS)))
    # The search is much quicker on terms whose mean is taken out, and given to the constant.
    means = np.pad(np.mean([table.features.mean(axis=0) for table in tables], axis=0), (0, len(FORM)))
    means[_CONSTANT] = 0

    def at(z: np.ndarray) -> list[np.ndarray]:
        """The weights and eases that lie `z` standard deviations from the centre."""
        moved = spread * z
        moved[_CONSTANT] -= means @ moved[: len(TERMS)]
        return np.split(centres + moved, cuts)

    def objective(z: np.ndarray) -> tuple[float, np.ndarray]:
        weights, *eases = at(z)
        found = (table.loss_and_slopes(weights, ease) for table, ease in zip(tables, eases, strict=True))
        losses, by_weights, by_ease = zip(*found, strict=True)
        slopes = np.sum(by_weights, axis=0)
        return sum(losses) + z @ z / 2, z + spread * np.concatenate(
            [slopes - slopes[_CONSTANT] * means, *by_ease]
        )

    zero = -centres / np.where(spread, spread, np.inf)
    bounds = Bounds(np.where(signs > 0, zero, -np.inf), np.where(signs < 0, zero, np.inf))
    z = minimize(
        objective, 0 * spread, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _STEPS}
    ).x
    weights, *eases = at(z)
    weights[weights * _SIGNS < 0] = 0  # rounding may cross a bound
    return [RecallParameters(weights, ease.reshape(-1, 2)) for ease in eases]


def _ease_centres(sample: RecallSample) -> np.ndarray:
    return np.zeros(2 * len(sample.deck.items)) if sample.ease is None else sample.ease.ravel()


def _ease_spreads(sample: RecallSample) -> np.ndarray:
    # What one learner finds easy is their form on that item. It takes several to tell an item's ease.
    several = (len(sample.learners) - 1) / (len(sample.learners) + 3) * sample.has_ease
    return np.tile(_EASE_SPREADS * several, len(sample.deck.items))
