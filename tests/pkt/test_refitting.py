"""The learners here are simulated."""

from datetime import timedelta

import numpy as np
import pytest

from models_pkt.evaluation.refitting import refit
from models_pkt.evaluation.verdicts import Trial, judge
from models_pkt.events import gaps_of
from models_pkt.personal import starter
from models_pkt.recall.horizon import slow_terms
from tests.knowledge.forgetting import HARD, WORDS, crowd, observed, practice

SHIPPED = starter(WORDS).recall
DAY = 86_400


def refitted(rows, **how):
    return refit(observed(rows), SHIPPED, SHIPPED, **how)


def expected(model, rows, days=1):
    recall = model.start()
    recall.extend(observed(rows)[0])
    return recall.log_odds(np.arange(len(WORDS.items)), recall.traces.clock + days * DAY)


def test_a_refit_that_predicts_later_answers_better_passes():
    model, _, verdict = refitted(crowd())
    assert (verdict.fault, verdict.answers) == ("", 400)
    assert verdict.new < verdict.in_use - verdict.margin
    assert model.parameters.ease[:, 0].argmin() == HARD


def test_one_that_suits_only_the_earlier_answers_does_not():
    verdict = refitted(crowd(recall=lambda day: 0.05 if day < 6 else 0.95)).verdict
    assert verdict.fault == "It predicted no better." and verdict.new > verdict.in_use


def test_the_later_answers_have_no_part_in_the_fit():
    first, second = (
        refitted(crowd(recall=lambda day, later=later: 0.3 if day < 6 else later)) for later in (0, 1)
    )
    assert np.array_equal(first.model.parameters.weights, second.model.parameters.weights)


def test_answers_that_the_model_in_use_has_seen_are_not_judged():
    rows = crowd()
    assert refitted(rows, seen_until=rows[-21].answered_at.timestamp()).verdict.answers == 200
    assert refitted(rows, seen_until=rows[-1].answered_at.timestamp()) is None


def test_one_days_answers_or_none_with_times_give_no_refit():
    assert refitted(crowd(pause=timedelta(minutes=5))) is None
    assert refitted([each._replace(details=type(each.details)()) for each in crowd()]) is None


def test_forgetting_over_weeks_is_refitted_only_from_gaps_of_weeks():
    slow = slow_terms()
    daily, rare = (refitted(crowd(pause=timedelta(days=days))).model.parameters.weights for days in (1, 9))
    assert np.array_equal(daily[slow], SHIPPED.parameters.weights[slow])
    assert not np.allclose(rare[slow], SHIPPED.parameters.weights[slow])


def test_people_who_never_forget_overnight_are_still_expected_to_over_months():
    model, rows = refitted(crowd(recall=0.99)).model, practice("new", 3, recall=1)
    drops = [(expected(each, rows, 7) - expected(each, rows, 90))[1:].mean() for each in (SHIPPED, model)]
    assert drops[1] == pytest.approx(drops[0], rel=0.1) and drops[1] > 0.5


def test_one_learner_with_more_answers_than_all_the_others_moves_nobodys_chances_far():
    honest, reader = crowd(recall=0.8), practice("new", 3, recall=0.8)
    flood = practice("hostile", 200, recall=0, pause=timedelta(minutes=30))
    alone, flooded = (expected(refitted(rows).model, reader) for rows in (honest, honest + flood))
    assert len(flood) > 2 * len(honest) and np.abs(alone - flooded).mean() < 0.3


def test_a_few_learners_cannot_vouch_for_everybody():
    assert refitted(crowd(3, days=40)) is None
    assert refitted(practice("heavy", 60)) is None
    assert refitted(practice("heavy", 60), by_day=True).verdict.answers == 300


def trial(gains, gap=DAY):
    """Twenty right answers for each group, of which the new model is surer by that group's gain."""
    each = np.repeat(gains, 20)
    groups = np.arange(len(each)) // 20
    return Trial(groups, each == each, gap + 0 * each, 0.5 + 0 * each, 0.5 + each)


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        (trial([0.1] * 10), ""),
        (trial([0.0005] * 10), "too small"),
        (trial([0.2, -0.12] * 5), "too small"),
        (trial([0.3] * 19 + [-0.001] * 21), "a few learners"),
        (trial([0.2] * 30 + [-0.01] * 8, np.repeat([60] * 30 + [DAY] * 8, 20)), "after a night"),
    ],
)
def test_a_gain_must_be_sure_shared_and_hold_after_a_night(given, fault):
    found = judge(given).fault
    assert fault in found and bool(found) == bool(fault)


def test_a_gap_runs_from_when_the_item_was_last_seen():
    (history,) = observed(practice("A", 2))
    again = next(event for event in history[20:] if event.prompt == history[0].prompt)
    gaps = gaps_of([history[0], again, again._replace(served_at=None, answered_at=None)])
    assert gaps[:2].tolist() == [np.inf, (again.served_at - history[0].answered_at).total_seconds()]
    assert np.isnan(gaps[2])
