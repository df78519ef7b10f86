from functools import cache

import pytest

import models_pkt
from tests.pkt.logs import DECK, log


@pytest.fixture(scope="session")
def fitted():
    """Call it with a model's name."""
    return cache(lambda name: models_pkt.fit(DECK, log(10), name))


@pytest.fixture(params=["uniform", "correct", "fg+sm", "rng+cm", "lstm", "personal"])
def model(request, fitted):
    if request.param == "lstm":
        pytest.importorskip("jax")
    return fitted(request.param)
