"""Holding the kernel's loss and gradient against those of automatic differentiation."""

from typing import Any

import numpy as np

from models_pkt.paper.objective import Objective
from models_pkt.paper.scheme import GateParameters


def scattered(objective: Objective, seed: int = 0) -> GateParameters:
    """Parameters away from the start, where no term of the gradient vanishes."""
    random, parameters = np.random.default_rng(seed), objective.start()
    for part in parameters:
        part += random.normal(0, 0.3, part.shape).astype(np.float32)
    return parameters


def disagreement(
    objective: Objective, parameters: GateParameters, expected: tuple[Any, GateParameters]
) -> float:
    """The largest error in the loss or in any gate's gradient, relative to the largest value there."""
    loss, gradient = objective.slope(parameters, np.arange(len(objective.responses)))
    each = GateParameters(gradient.bias, gradient.weights / np.maximum(objective.multiplicity, 1))
    found, (expected_loss, wanted) = objective.by_feature(each), expected
    pairs = [(loss, expected_loss), (found.bias, wanted.bias)]
    pairs += zip(found.weights, wanted.weights, strict=True) if found.weights.size else ()
    return max(float(np.abs(own - np.asarray(other)).max() / np.abs(other).max()) for own, other in pairs)
