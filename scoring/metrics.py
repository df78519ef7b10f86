"""How well predicted levels agree with labels."""

from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix, log_loss, precision_score

from scoring.verdict import LEVELS

CALIBRATION_BINS = 10  # the usual number


def kappa(levels: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Quadratic-weighted. Zero where labels and predictions all share one level, and it is undefined."""
    counted = slice(None) if weights is None else weights > 0
    if len(np.union1d(levels[counted], predicted[counted])) < 2:
        return 0.0
    return float(
        cohen_kappa_score(levels, predicted, labels=LEVELS, weights="quadratic", sample_weight=weights)
    )


def calibration_error(levels: np.ndarray, probabilities: np.ndarray) -> float:
    """The mean gap between each level's probability and how often it is the label, in bins of probability."""
    gaps = (probabilities - np.equal.outer(levels, LEVELS)).ravel()
    bins = np.minimum(probabilities * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int).ravel()
    return float(np.abs(np.bincount(bins, gaps)).sum() / gaps.size)


def agreement(name: str, levels: np.ndarray, probabilities: np.ndarray) -> dict[str, Any]:
    """As plain data. A level that is never predicted has a precision of zero."""
    predicted = probabilities.argmax(axis=1) + 1
    return {
        "name": name,
        "kappa": kappa(levels, predicted),
        "micro": float(accuracy_score(levels, predicted)),
        "macro": float(precision_score(levels, predicted, labels=LEVELS, average="macro", zero_division=0)),
        "log_loss": float(
            log_loss(levels, probabilities / probabilities.sum(axis=1)[:, None], labels=LEVELS)
        ),
        "calibration_error": calibration_error(levels, probabilities),
        "confusion": confusion_matrix(levels, predicted, labels=LEVELS).tolist(),  # labels down
    }
