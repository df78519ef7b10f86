"""Fits as jobs: fanning out, failing, starting again and being cancelled."""

import io

import numpy as np
import pytest

import models_pkt
from cards.errors import InputError
from jobs.models import LONG, Job
from jobs.queue import Run
from jobs.running import run_next, run_pending
from knowledge import fits, tasks
from knowledge.models import Fit, Fold
from models_pkt.paper import objective
from students.models import Event, Session
from tests.pkt.logs import DECK, log, row
from tests.playing import ANIMALS


@pytest.fixture(autouse=True)
def _no_figures(monkeypatch):
    # Drawing them takes longer than the fits. The tests of the pages do it.
    monkeypatch.setattr(tasks, "render_report", lambda comparison, title: "report")


def finished(fit):
    run_pending()
    fit.refresh_from_db()
    assert fit.status == "done", list(Job.objects.values_list("error", flat=True))
    return fit


def test_a_comparison_fans_out_and_gives_the_figures_of_the_command(staff, cohort):
    names = ["uniform", "fg+sm", "rng+vm"]
    fit = fits.queue_comparison(staff, cohort.sessions.all(), names)
    assert fit.status == "queued"
    run_next(LONG)
    assert Job.objects.filter(task="tracing.fold", status="queued", queue=LONG).count() == 9

    expected = models_pkt.compare(DECK, log(3), names, jobs=1)
    assert finished(fit).results["summary"] == expected.summary()
    assert (fit.model, fit.learners, fit.rows) == (expected.best, 3, len(log(3)))
    assert not Fold.objects.exists()
    models_pkt.fit(DECK, log(3), fit.model).save(file := io.BytesIO())
    assert bytes(fit.file) == file.getvalue()
    assert fits.load_model(fit.pk).name == fit.model


def test_a_failed_fit_keeps_no_scores_and_can_be_retried(staff, cohort, monkeypatch):
    fit = fits.queue_fit(staff, cohort.sessions.all(), "fg+sm")
    with monkeypatch.context() as patch:
        patch.setattr(objective.Objective, "slope", lambda *_: 1 / 0)
        run_pending()
    fit.refresh_from_db()
    assert (fit.status, Fold.objects.count()) == ("failed", 0)

    fits.retry_fit(fit)
    assert finished(fit).results["summary"]["learners"] == 3


def test_every_job_is_safe_to_repeat(staff, cohort):
    fit = fits.queue_fit(staff, cohort.sessions.all(), "fg+sm")
    functions = {"tracing.plan": tasks.plan, "tracing.fold": tasks.fold, "tracing.finish": tasks.finish}
    while run_next(LONG):
        for job in Job.objects.filter(status="done"):
            functions[job.task](Run(job.pk, {}))
    assert Job.objects.count() == 1 + 6 + 1
    assert finished(fit).results["summary"]["learners"] == 3


def test_a_model_too_large_for_the_deck_is_left_out_with_its_cause(staff, cohort, monkeypatch):
    monkeypatch.setattr(objective, "MOST_BYTES", 200_000)
    fit = finished(fits.queue_comparison(staff, cohort.sessions.all(), ["fg+sm", "rng+cm"]))
    assert fit.model == "fg+sm"
    (cause,) = fit.results["summary"]["left_out"]
    assert cause.startswith("RNG+CM was left out. These gates would need")
    assert cause in str(models_pkt.compare(DECK, log(3), ["fg+sm", "rng+cm"], jobs=1))
    with pytest.raises(models_pkt.ModelError, match="These gates would need"):
        models_pkt.compare(DECK, log(3), ["rng+cm"], jobs=1)


def test_answers_given_meanwhile_are_left_for_the_next_fit(staff, cohort):
    fit = fits.queue_fit(staff, cohort.sessions.all(), "fg+sm")
    run_next(LONG)
    later = Event.objects.first()
    later.pk, later.sequence = None, 999
    later.save()
    assert finished(fit).rows == len(log(3))


def test_a_learner_erased_meanwhile_is_in_no_fold(staff, cohort):
    fit = fits.queue_fit(staff, cohort.sessions.all(), "fg+sm")
    for _ in range(3):
        run_next(LONG)
    cohort.sessions.first().learner.delete()
    assert (finished(fit).learners, fit.results["summary"]["learners"]) == (2, 2)


def test_folds_that_an_earlier_release_scored_are_scored_again(staff, cohort):
    fit = fits.queue_fit(staff, cohort.sessions.all(), "fg+sm")
    for _ in range(3):
        run_next(LONG)
    np.save(old := io.BytesIO(), np.zeros(5, [("learner", "i4"), ("surprise", "f8")]))
    assert Fold.objects.filter(done=True).update(records=old.getvalue()) == 2
    assert finished(fit).results["summary"]["learners"] == 3


def test_a_cancelled_fit_leaves_jobs_that_do_nothing(staff, cohort):
    fit = fits.queue_fit(staff, cohort.sessions.all(), "fg+sm")
    run_next(LONG)
    fits.cancel_fit(fit)
    run_pending()
    assert not Fit.objects.exists()
    assert set(Job.objects.values_list("status", flat=True)) == {"done"}


def test_one_learner_gets_a_model_and_no_held_out_figures(staff, bring):
    fit = finished(fits.queue_fit(staff, bring(log(1)).sessions.all(), "rng+vm"))
    assert (fit.model, fit.results["summary"], fit.report) == ("rng+vm", None, "")


def test_a_double_click_queues_one_fit_and_the_queue_is_bounded(staff, cohort, monkeypatch):
    monkeypatch.setattr(fits, "MOST_UNFINISHED", 1)
    assert fits.queue_fit(staff, cohort.sessions.all()) == fits.queue_fit(staff, cohort.sessions.all())
    with pytest.raises(InputError, match="unfinished fits"):
        fits.queue_fit(staff, cohort.sessions.all(), "fg+sm")


def test_what_cannot_be_fitted_is_refused_before_it_is_queued(staff, cohort, bring, monkeypatch):
    def refusal(sessions, model="fg+sm"):
        with pytest.raises(InputError) as caught:
            fits.queue_fit(staff, sessions, model)
        return str(caught.value)

    assert "not a baseline" in refusal(cohort.sessions.all(), "correct")
    assert "no model “bkt”" in refusal(cohort.sessions.all(), "bkt")
    assert "nothing to fit" in refusal(bring([row("EX", "mo kanto")], title="Examples").sessions.all())
    bring([row("TP", "gato", "cat", deck=ANIMALS)], ANIMALS, "Animals")
    assert "one deck in one direction" in refusal(Session.objects.all())
    monkeypatch.setattr(fits, "MOST_ROWS", 10)
    assert "at most 10 rows" in refusal(cohort.sessions.all())
    cohort.sessions.update(preview=True)
    assert "nothing to fit" in refusal(cohort.sessions.all())
    assert not Job.objects.exists()


def test_an_adopted_fit_is_for_its_own_cohort(staff, cohort, bring):
    session, stranger = cohort.sessions.first(), bring(log(1), title="Other").sessions.get()
    fit = fits.queue_fit(staff, cohort.sessions.filter(pk=session.pk))
    assert finished(fit) and fits.default_fit(session) is None
    Fit.objects.update(adopted=True)
    assert fits.default_fit(session) == fit
    assert fits.default_fit(stranger) is None


def test_a_fit_is_seen_by_those_who_may_see_all_its_learners(staff, colleague, admin_user, cohort, bring):
    bring(log(2), title="Other")
    one = fits.queue_fit(staff, cohort.sessions.all())
    both = fits.queue_fit(staff, Session.objects.all())
    assert not fits.visible_fits(colleague)
    cohort.members.add(colleague)
    assert list(fits.visible_fits(colleague)) == [one]
    assert list(fits.visible_fits(admin_user)) == [both, one]
