import numpy as np
import pytest
from scipy.optimize import approx_fprime

from benchmarks.scoring.ordinal import error_on
from scoring import ordinal
from scoring.metrics import agreement, calibration_error
from scoring.ordinal import Posterior, Settings, learn_settings, negative_log_evidence


def sample(count, seed=0):
    """Only the first of three features matters."""
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(count, 3))
    return inputs, np.digitize(inputs[:, 0] + rng.normal(0, 0.3, count), [-1, 0, 0.4]) + 1


@pytest.fixture(scope="module")
def settings_found():
    return learn_settings(*sample(250), 4, np.random.default_rng(0))


def test_the_gradient_of_the_evidence_matches_finite_differences():
    inputs, levels = sample(40)
    at = Settings(np.array([0.5, 0.2, 0.1]), 0.5, np.array([-0.8, 0.1, 0.6])).pack()
    numeric = approx_fprime(at, lambda vector: negative_log_evidence(vector, inputs, levels)[0], 1e-4)
    assert negative_log_evidence(at, inputs, levels)[1] == pytest.approx(numeric, abs=0.02)


def test_it_learns_which_feature_matters_and_how_wide_each_level_is(settings_found):
    assert settings_found.weights[0] > 2 * settings_found.weights[1:].max()
    second, third = np.diff(settings_found.thresholds)
    assert second > 1.5 * third


def test_probabilities_are_calibrated_on_new_examples(settings_found):
    inputs, levels = sample(4000, seed=1)
    chances = Posterior(*sample(250), settings_found).probabilities(inputs)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert calibration_error(levels, chances) < 0.03
    assert calibration_error(levels, np.eye(4)[chances.argmax(axis=1)]) > 0.1


def test_confidence_falls_far_from_the_examples(settings_found):
    near, far = Posterior(*sample(250), settings_found).probabilities(np.array([[2, 0, 0], [200, 0, 0]]))
    assert near[3] > 0.95
    assert far.max() < 0.6


def test_a_capped_rank_stays_close_to_the_whole_kernel(settings_found, monkeypatch):
    tested, _ = sample(50, seed=2)
    whole = Posterior(*sample(250), settings_found).probabilities(tested)
    monkeypatch.setattr(ordinal, "MAX_RANK", 25)
    assert Posterior(*sample(250), settings_found).probabilities(tested) == pytest.approx(whole, abs=0.03)


def test_a_level_with_no_examples_is_unlikely_but_possible():
    inputs, levels = sample(60)
    levels[levels == 3] = 2
    chances = Posterior(
        inputs, levels, learn_settings(inputs, levels, 4, np.random.default_rng(0))
    ).probabilities(inputs)
    assert 0 < chances[:, 2].mean() < 0.05


def test_it_does_as_well_as_published_on_machine_cpu(shared):
    stored = np.load(shared / "words/ordinal-benchmarks/machinecpu.npz")
    errors = list(map(error_on, *(stored[name][:5] for name in ("X_train", "t_train", "X_test", "t_test"))))
    assert np.mean(errors) < 0.21


def test_agreement_on_a_case_worked_out_from_the_definitions():
    chances = 0.1 + 0.6 * np.eye(4)[[0, 1, 3, 3]]
    found = agreement("", np.array([1, 2, 3, 4]), chances)
    assert found["confusion"] == [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 0, 1]]
    expected = {"kappa": 11 / 12, "micro": 0.75, "macro": 0.625, "log_loss": -np.log(0.7**3 * 0.1) / 4}
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert agreement("", np.array([4, 4]), chances[2:])["kappa"] == 0
