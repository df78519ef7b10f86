"""Train the judge's networks. `scoring.derive.model` does so, since it needs their held-out judgements."""

import warnings

import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from scoring.judge import FULL, FULL_INPUTS, OFFLINE

# All of these were chosen by cross-validation on the model's own examples, and on other rated pairs.
HIDDEN, EPOCHS = 48, 40
PENALTIES = {FULL: 0.8, OFFLINE: 0.4}
COMPONENTS, COMPONENT_SIZE = 48, 0.6  # of the inference model's states; a feature's size is 1


def _projection(inputs: np.ndarray) -> np.ndarray:
    """A matrix that brings centred features to one size, and any states down to their main components."""
    projection, features = np.diag(1 / inputs.std(axis=0)), len(FULL_INPUTS)
    if inputs.shape[1] <= features:
        return projection
    found = PCA(COMPONENTS, random_state=0).fit(inputs @ projection[:, features:])
    axes = projection[:, features:] @ found.components_.T / found.explained_variance_**0.25
    axes *= COMPONENT_SIZE / np.sqrt(found.explained_variance_).mean() ** 0.5
    return np.hstack([projection[:, :features], axes])


def train(
    variant: str, inputs: np.ndarray, classes: np.ndarray, folds: list[np.ndarray]
) -> dict[str, np.ndarray]:
    """A network for each fold, which has not seen that fold. They take the inputs as they come."""
    mean, projection = inputs.mean(axis=0), _projection(inputs)
    even, layers = ((inputs - mean) @ projection).astype(np.float32), []
    for seed, held in enumerate(folds):
        network = MLPClassifier(
            (HIDDEN,),
            alpha=PENALTIES[variant],
            max_iter=EPOCHS,
            learning_rate_init=0.002,
            batch_size=128,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(even[~held], classes[~held])
        hidden = projection @ network.coefs_[0]
        layers.append(
            (hidden, network.intercepts_[0] - mean @ hidden, network.coefs_[1], network.intercepts_[1])
        )
    names = (f"{variant}.{name}" for name in ("hidden", "hidden_bias", "out", "out_bias"))
    return {
        name: np.array(each, np.float32) for name, each in zip(names, zip(*layers, strict=True), strict=True)
    }
