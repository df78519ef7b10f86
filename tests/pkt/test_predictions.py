"""What holds for every kind of model."""

import numpy as np
import pytest

from models_pkt.evaluation.folds import score
from models_pkt.events import histories
from tests.pkt.logs import log, row

ROWS = log(3, seed=9)


def chances(model, rows):
    return {each.row[:4]: (*each.probabilities, each.chance_right) for each in model.predict(rows)}


def test_every_question_gets_a_distribution_over_its_options(model):
    predictions = list(model.predict(ROWS))
    assert [each.row for each in predictions] == [own for own in ROWS if own.kind != "EX"]
    for each in predictions:
        assert len(each.probabilities) == (len(each.row.options) or 18)
        assert each.probabilities.sum() == pytest.approx(1) and each.probabilities.min() > 0


def test_a_prediction_reads_neither_its_own_response_nor_later_rows(model):
    own = [each for each in ROWS if each.learner == "L0"]
    whole = chances(model, own)
    for end, last in enumerate(own):
        if last.kind != "EX":
            changed = last._replace(response="", feedback="incorrect", revealed=not last.revealed)
            assert chances(model, [*own[:end], changed])[last[:4]] == whole[last[:4]]


def test_other_learners_rows_change_nothing(model):
    interleaved = sorted(ROWS, key=lambda each: each.card)
    alone = chances(model, [each for each in ROWS if each.learner == "L2"])
    assert alone.items() <= chances(model, interleaved).items()


def test_asking_changes_no_state(model):
    state = model.learner(ROWS[:8])
    before = state.probabilities("mo kanto")
    state.chance_right("ti volas", "MC", ["you fly", "I fly"])
    assert state.probabilities("mo kanto") == before


def test_synonym_cards_are_passed_over(model):
    synonym = row("TP", "mo kanto", "chant", learner="L0")._replace(kind="SYN", prompt="carol")
    assert chances(model, [synonym, *ROWS]) == chances(model, ROWS)


def test_the_baselines(fitted):
    assert fitted("uniform").start().chance_right("mo kanto") == pytest.approx(1 / 18)
    likely = fitted("correct").start().probabilities("mo kanto", "MC", ["I fly", "I sing", "you fly"])
    assert likely["I sing"] > likely["I fly"] == likely["you fly"]


def test_the_lstm_in_numpy_is_the_one_that_was_trained(fitted):
    training = pytest.importorskip("models_pkt.lstm.training")
    model, random = fitted("lstm"), np.random.default_rng(0)
    weights = model.weights._make(random.normal(size=part.shape).astype("f4") for part in model.weights)
    learners = list(histories(model.deck, ROWS).values())
    (batch,) = training._batches([training._rounds(model.deck, history) for history in learners])

    found = sum(score(type(model)(model.deck, weights), history)["surprise"].sum() for history in learners)
    assert found == pytest.approx(float(training._loss(weights, batch)), rel=1e-4)
