import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import models_pkt
from models_pkt.evaluation import Comparison, FoldScores, assign_folds, folds, score_fold
from models_pkt.evaluation.statistics import Bootstrap, mcnemar
from models_pkt.events import histories
from models_pkt.lexicon import Lexicon
from models_pkt.model import Model
from tests.knowledge.forgetting import WORDS, crowd, practice
from tests.pkt.logs import DECK, log, row

LEXICON = Lexicon.of(DECK)


def learners(rows):
    return list(histories(LEXICON, rows).values())


def test_folds_are_even_and_each_has_a_learner_who_responded():
    silent = [row("EX", "mo kanto", learner=f"S{number}") for number in range(5)]
    assert np.bincount(assign_folds(learners(log(13)), 6, 0)).tolist() == [3, 2, 2, 2, 2, 2]
    assert sorted(assign_folds(learners([*log(3), *silent]), 6, 0)[:3]) == [0, 1, 2]


@pytest.mark.parametrize(("people", "count", "cause"), [(1, 6, "at least two"), (4, 1, "between 2 and 20")])
def test_impossible_folds_are_refused(people, count, cause):
    with pytest.raises(models_pkt.ModelError, match=cause):
        models_pkt.compare(DECK, log(people), ["uniform"], folds=count)


def test_a_fold_is_fitted_and_tuned_without_its_test_learners(monkeypatch, fitted):
    everyone, given = learners(log(6)), []
    monkeypatch.setattr(
        folds, "fit_histories", lambda _, own, *a, **k: given.extend(own) or fitted("uniform")
    )
    scores = score_fold(LEXICON, everyone, "rng+vm", np.arange(6) < 2, 0)

    assert list(map(id, given)) == list(map(id, everyone[2:]))
    assert set(scores.records["learner"]) == {0, 1}


def test_a_lone_learner_is_fitted_on_earlier_answers_and_scored_on_later_ones(monkeypatch):
    given, fit = [], folds.fit_histories
    monkeypatch.setattr(folds, "fit_histories", lambda *a, **k: given.extend(a[1]) or fit(*a, **k))
    comparison = models_pkt.compare(WORDS, practice("A", 10, kind="FLIP"), jobs=1)
    (own,) = comparison.rows

    assert (list(map(len, given)), comparison.attempts["place"].tolist()) == ([120], list(range(120, 200)))
    assert (own.model, own.cross_entropy) == ("personal", None)
    assert own.log_loss.low < own.log_loss.value < own.log_loss.high


def test_calibration_by_gap_counts_what_happened_after_each_gap():
    rows = crowd(2, days=3, recall=lambda day: day > 0)
    first, later = rows[:20] + rows[60:80], rows[20:60] + rows[80:]
    summary = models_pkt.compare(WORDS, rows, ["uniform"], jobs=1).summary()
    found = [(b["gap"], b["attempts"], b["observed"]["value"], b["expected"]) for b in summary["by_gap"]]
    assert found == [
        (gap, len(own), np.mean([each.feedback == "correct" for each in own]), pytest.approx(1 / 20))
        for gap, own in (("12 h to 2 days", later), ("Never seen", first))
    ]
    assert models_pkt.compare(DECK, log(2), ["uniform"], jobs=1).summary()["by_gap"] == []


def test_the_personal_model_is_scored_at_once_as_it_would_be_card_by_card(fitted):
    model = fitted("personal")
    history = learners(log(1, 30))[0]
    both = zip(history, model.expectations(history), Model.expectations(model, history), strict=True)
    for quick, slow in (pair for event, *pair in both if event.grade):
        assert quick[0] == pytest.approx(slow[0]) and quick[1] == pytest.approx(slow[1])


def test_the_baselines_score_what_can_be_counted_by_hand():
    rows = log(8)
    questions = [own for own in rows if own.kind != "EX"]
    named = [own for own in questions if own.response in LEXICON.answers]
    sizes = np.array([len(own.options) or 18 for own in named])
    comparison = models_pkt.compare(DECK, rows, ["uniform", "correct"], jobs=1)
    uniform, correct = comparison.rows

    assert uniform.cross_entropy.value == pytest.approx(np.log(sizes).mean())
    assert uniform.accuracy.value == pytest.approx((1 / sizes).mean())
    assert correct.accuracy.value == pytest.approx(np.mean([own.response == own.answer for own in named]))
    assert comparison.summary()["attempts"] == len(questions) > len(named)
    assert (comparison.best, correct.behind_best) == ("correct", None)
    assert uniform.behind_best.low < uniform.behind_best.value < uniform.behind_best.high


def test_several_processes_give_the_figures_of_one():
    one, two = (models_pkt.compare(DECK, log(6), ["correct"], folds=2, jobs=jobs) for jobs in (1, 2))
    assert one.summary() == two.summary()


def test_auc_is_that_of_scikit_learn_with_ties():
    random = np.random.default_rng(0)
    chance = random.random(300).round(1)
    correct = random.random(300) < chance
    bootstrap = Bootstrap(np.arange(300) // 10, 0)

    assert bootstrap.auc(chance, correct).value == pytest.approx(roc_auc_score(correct, chance))
    assert bootstrap.auc(chance, np.ones(300, bool)) is None


def test_intervals_resample_learners_and_not_responses():
    learner = np.arange(2000) // 100
    estimate = Bootstrap(learner, 0).mean(learner % 2, np.ones(2000, bool))
    assert estimate == pytest.approx((0.5, 0.3, 0.7), abs=0.051)


def test_mcnemar_is_exact():
    first, second = np.array([1.0] * 9 + [0, 1, 0]), np.array([0.0] * 9 + [1, 1, 0])
    assert mcnemar(first, second) == pytest.approx(22 / 1024)
    assert mcnemar(first, first) == 1


def test_marks_are_those_of_table_3():
    def hitting(count):
        records = np.zeros(100, folds.RECORD)
        records["named"], records["learner"], records["credit"][:count] = True, np.arange(100), 1
        return [FoldScores(records, 0)]

    hits = {"ng+sm": 10, "ng+vm": 50, "ng+cm": 51, "rg+vm": 20, "rng+vm": 99}
    rows = Comparison({name: hitting(count) for name, count in hits.items()}).rows
    assert {own.model: own.marks for own in rows if own.marks} == {"ng+vm": "†*"}
