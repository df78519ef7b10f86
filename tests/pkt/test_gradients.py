"""The kernel against the paper's equations under automatic differentiation, and against the NumPy model."""

import numpy as np
import pytest

from models_pkt import ModelError, features
from models_pkt.evaluation.folds import score
from models_pkt.events import histories
from models_pkt.lexicon import Lexicon
from models_pkt.paper import objective as objective_module
from models_pkt.paper.model import PaperModel
from models_pkt.paper.objective import Objective
from models_pkt.paper.scheme import Scheme
from models_pkt.registry import PAPER_MODELS
from tests.pkt.logs import DECK, log

pytest.importorskip("jax")

from benchmarks.fit.agreement import disagreement, scattered
from benchmarks.fit.reference import reference

pytestmark = pytest.mark.slow

LEXICON = Lexicon.of(DECK)
FEATURES = features.features_of(LEXICON)
LEARNERS = list(histories(LEXICON, log(6)).values())
EVERYONE = np.arange(len(LEARNERS))


def numpy_loss(name, objective, parameters):
    model = PaperModel(name, LEXICON, objective.by_feature(parameters), 0)
    return sum(score(model, history)["surprise"].sum() for history in LEARNERS)


@pytest.mark.parametrize("name", PAPER_MODELS)
def test_the_gradient_is_that_of_automatic_differentiation(name):
    scheme = Scheme.named(name)
    objective = Objective(FEATURES, LEARNERS, scheme)
    parameters = scattered(objective)
    expected = reference(FEATURES, LEARNERS, scheme)(objective.by_feature(parameters))

    assert disagreement(objective, parameters, expected) < 1e-4
    assert numpy_loss(name, objective, parameters) == pytest.approx(float(expected[0]), rel=1e-4)
    assert disagreement(objective, scattered(objective, seed=1), expected) > 1e-2


def test_the_gradient_holds_where_a_large_deck_keeps_only_attested_features(monkeypatch):
    monkeypatch.setattr(features, "MOST_COMPLETE_FEATURES", 0)
    attested, scheme = features.features_of.__wrapped__(LEXICON), Scheme.named("rng+cm")
    objective = Objective(attested, LEARNERS, scheme)
    parameters = scattered(objective)

    assert len(attested) < len(FEATURES)
    expected = reference(attested, LEARNERS, scheme)(objective.by_feature(parameters))
    assert disagreement(objective, parameters, expected) < 1e-4


@pytest.mark.parametrize("name", ["fg+sm", "rng+vm"])
@pytest.mark.parametrize("bias", [-60, 60])
def test_saturated_gates_give_the_same_finite_loss_in_both_implementations(name, bias):
    objective = Objective(FEATURES, LEARNERS, Scheme.named(name))
    parameters = objective.start()
    parameters.bias[:] = bias
    loss, gradient = objective.slope(parameters, EVERYONE)

    assert loss == pytest.approx(numpy_loss(name, objective, parameters), rel=1e-3)
    assert all(np.isfinite(part).all() for part in gradient)


def test_no_state_leaks_from_one_learner_or_call_to_the_next():
    objective = Objective(FEATURES, LEARNERS, Scheme.named("rng+cm"))
    parameters = scattered(objective)
    alone = [objective.slope(parameters, EVERYONE[[index]]).gradient.weights.copy() for index in EVERYONE]

    together = objective.slope(parameters, EVERYONE[::-1]).gradient.weights
    np.testing.assert_allclose(together, sum(alone), atol=1e-4)


def test_a_history_longer_than_the_tape_keeps_its_loss_and_nearly_its_gradient(monkeypatch):
    def slope():
        objective = Objective(FEATURES, LEARNERS, Scheme.named("rng+vm"))
        loss, gradient = objective.slope(scattered(objective), EVERYONE)
        return loss, gradient.weights.ravel() / np.linalg.norm(gradient.weights)

    loss, direction = slope()
    monkeypatch.setattr(objective_module, "MOST_TAPE_BYTES", 10_000)
    cut_loss, cut_direction = slope()

    assert cut_loss == pytest.approx(loss)
    assert 0.7 < direction @ cut_direction < 0.9999


def test_gates_too_large_for_memory_are_refused(monkeypatch):
    monkeypatch.setattr(objective_module, "MOST_BYTES", 1000)
    with pytest.raises(ModelError, match="Choose vector or scalar gates"):
        Objective(FEATURES, LEARNERS, Scheme.named("rng+cm"))
