"""Gaussian-process ordinal regression with the Laplace approximation (Chu and Ghahramani 2005).

A latent f has a Gaussian-process prior; the level is the interval between thresholds in which f plus
Gaussian noise falls. The posterior is worked out on a factor of the kernel matrix, K = ΦΦᵀ, so that
its cost grows linearly with the examples once the factor's rank is capped.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist
from scipy.special import log_ndtr, ndtr, ndtri

PAPER_NOISE_VARIANCE = 0.4
MAX_RANK = 500  # chosen by judgement, to bound time and memory
MAX_EVIDENCE_ROWS = 1000  # the evidence is cubic in its rows, so settings are learned on a sample
_FAR = 1e3  # stands for the infinite outer thresholds, and keeps z * density(z) finite
_STEP = 1e-4  # of a central difference; the usual size in double precision


@dataclass(frozen=True)
class Settings:
    """The hyperparameters: a kernel weight for each feature, the noise's deviation and the thresholds."""

    weights: np.ndarray
    noise: float
    thresholds: np.ndarray

    @classmethod
    def unpack(cls, vector: np.ndarray, features: int) -> "Settings":
        """From log weights, log noise, the first threshold and log gaps, which need no constraints."""
        noise, first, *gaps = vector[features:]
        return cls(np.exp(vector[:features]), np.exp(noise), np.cumsum([first, *np.exp(gaps)]))

    def pack(self) -> np.ndarray:
        rest = [np.log(self.noise), self.thresholds[0], *np.log(np.diff(self.thresholds))]
        return np.concatenate([np.log(self.weights), rest])

    def kernel(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        root = np.sqrt(self.weights)
        return np.exp(-0.5 * cdist(left * root, right * root, "sqeuclidean"))


class _Loss(NamedTuple):
    """Each example's negative log likelihood, and its first two derivatives in f."""

    value: np.ndarray
    slope: np.ndarray
    curvature: np.ndarray


def _loss(latent: np.ndarray, levels: np.ndarray, settings: Settings) -> _Loss:
    edges = np.concatenate([[-_FAR], settings.thresholds, [_FAR]])
    upper, lower = (edges[levels] - latent) / settings.noise, (edges[levels - 1] - latent) / settings.noise
    # Φ(upper) − Φ(lower), taken in the left tail, where log Φ keeps its precision.
    mirrored = upper + lower > 0
    high, low = log_ndtr(np.where(mirrored, -lower, upper)), log_ndtr(np.where(mirrored, -upper, lower))
    log_mass = high + np.log1p(-np.exp(low - high))
    at_upper, at_lower = (np.exp(-0.5 * z**2 - log_mass) / np.sqrt(2 * np.pi) for z in (upper, lower))
    slope = (at_upper - at_lower) / settings.noise
    curvature = slope**2 + (upper * at_upper - lower * at_lower) / settings.noise**2
    return _Loss(-log_mass, slope, np.maximum(curvature, 0))


def _factor(inputs: np.ndarray, settings: Settings, rank: int) -> tuple[np.ndarray, list[int]]:
    """Pivoted Cholesky: Φ with K ≈ ΦΦᵀ, and the examples whose kernel columns span it."""
    rows = np.zeros((min(rank, len(inputs)), len(inputs)))
    unexplained = np.ones(len(inputs))
    pivots: list[int] = []
    while len(pivots) < len(rows) and unexplained[pivot := int(unexplained.argmax())] > 1e-6:
        done = rows[: len(pivots)]
        column = settings.kernel(inputs[[pivot]], inputs)[0] - done[:, pivot] @ done
        rows[len(pivots)] = column / np.sqrt(unexplained[pivot])
        unexplained -= rows[len(pivots)] ** 2
        pivots.append(pivot)
    return rows[: len(pivots)].T, pivots


def _mode(factor: np.ndarray, levels: np.ndarray, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method for the most probable w in f = Φw; also the Cholesky factor of its precision."""

    def objective(point: np.ndarray) -> float:
        return _loss(factor @ point, levels, settings).value.sum() + point @ point / 2

    mode = np.zeros(factor.shape[1])
    for _ in range(100):
        loss = _loss(factor @ mode, levels, settings)
        scaled = factor * np.sqrt(loss.curvature)[:, None]
        root = linalg.cholesky(np.eye(len(mode)) + scaled.T @ scaled, lower=True)
        gradient = factor.T @ loss.slope + mode
        step = linalg.cho_solve((root, True), gradient)
        if gradient @ step < 1e-9:
            break
        while objective(mode - step) > objective(mode):
            step /= 2
        mode -= step
    return mode, root


def negative_log_evidence(
    vector: np.ndarray, inputs: np.ndarray, levels: np.ndarray
) -> tuple[float, np.ndarray]:
    """Laplace's approximation and its gradient, after Rasmussen and Williams (2006), section 5.5.1."""
    features = inputs.shape[1]
    settings = Settings.unpack(vector, features)
    factor, _ = _factor(inputs, settings, len(inputs))
    mode, root = _mode(factor, levels, settings)
    latent = factor @ mode
    loss = _loss(latent, levels, settings)
    half = linalg.solve_triangular(root, factor.T, lower=True)
    covariance = half.T @ half
    variance = np.diag(covariance)
    third = (
        _loss(latent + _STEP, levels, settings).curvature - _loss(latent - _STEP, levels, settings).curvature
    )
    # How the log determinant answers to the mode, which moves with every setting.
    pull = variance * third / (4 * _STEP)
    shift = covariance @ pull

    by_kernel = (np.diag(loss.curvature) - covariance * np.outer(loss.curvature, loss.curvature)) / 2
    by_kernel -= np.outer(loss.slope / 2 + pull - loss.curvature * shift, loss.slope)
    by_kernel *= settings.kernel(inputs, inputs)
    spread = (by_kernel.sum(0) + by_kernel.sum(1)) @ inputs**2 - 2 * (inputs * (by_kernel @ inputs)).sum(0)
    gradient = list(-0.5 * settings.weights * spread)
    for nudge in np.eye(len(vector))[features:] * _STEP:
        above, below = (_loss(latent, levels, Settings.unpack(vector + d, features)) for d in (nudge, -nudge))
        change = _Loss(*((up - down) / (2 * _STEP) for up, down in zip(above, below, strict=True)))
        gradient.append(change.value.sum() + variance @ change.curvature / 2 - shift @ change.slope)
    return loss.value.sum() + mode @ mode / 2 + np.log(np.diag(root)).sum(), np.array(gradient)


def learn_settings(
    inputs: np.ndarray, levels: np.ndarray, level_count: int, rng: np.random.Generator
) -> Settings:
    """Maximise the evidence. `inputs` are standardised, and `levels` count from 1."""
    from scipy import optimize  # a worker starts sooner without it

    sample = rng.permutation(len(inputs))[:MAX_EVIDENCE_ROWS]
    inputs, levels, features = inputs[sample], levels[sample], inputs.shape[1]
    shares = np.cumsum(np.bincount(levels - 1, minlength=level_count) + 1) / (len(levels) + level_count)
    start = Settings(
        np.full(features, 0.1 / features), np.sqrt(PAPER_NOISE_VARIANCE), ndtri(shares[:-1])
    ).pack()

    def penalised(vector: np.ndarray) -> tuple[float, np.ndarray]:
        # A unit normal prior draws the log weights together, so few examples cannot single out a feature.
        value, gradient = negative_log_evidence(vector, inputs, levels)
        apart = vector[:features] - vector[:features].mean()
        gradient[:features] += apart
        return value + apart @ apart / 2, gradient

    bounds = [(at - 6, at + 6) for at in start[:features]] + [(at - 4, at + 4) for at in start[features:]]
    options = {"maxiter": 40, "ftol": 1e-5}
    best = optimize.minimize(penalised, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return Settings.unpack(best.x, features)


class Posterior:
    """The regression fitted to some examples under given `settings`."""

    def __init__(
        self, inputs: np.ndarray, levels: np.ndarray, settings: Settings, rank: int = MAX_RANK
    ) -> None:
        self.settings = settings
        factor, pivots = _factor(inputs, settings, rank)
        self._basis, self._basis_root = inputs[pivots], factor[pivots]
        self._mode, self._precision_root = _mode(factor, levels, settings)

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        """Examples by levels. The latent's own uncertainty widens the noise."""
        covariances = self.settings.kernel(self._basis, inputs)
        factor = linalg.solve_triangular(self._basis_root, covariances, lower=True, check_finite=False)
        explained = linalg.solve_triangular(self._precision_root, factor, lower=True, check_finite=False)
        variance = np.maximum(1 - (factor**2).sum(0), 0) + (explained**2).sum(0)
        deviation = np.sqrt(variance + self.settings.noise**2)
        below = ndtr((self.settings.thresholds[:, None] - self._mode @ factor) / deviation)
        return np.diff(below, axis=0, prepend=0, append=1).T
