"""Fits and figures follow who counts in a study, and who may see it."""

import re
from importlib import import_module

import pytest
from django.apps import apps
from playwright.sync_api import expect

from jobs.models import LONG, Job
from jobs.running import MOST_INTERRUPTIONS, run_next, run_pending
from knowledge import fits, tasks
from knowledge.models import Fit, Fold
from studies.monitor.exclusion import exclude, include
from tests.knowledge.test_pages import queue
from tests.studies.helpers import condition, enrol, make_study, take_part


@pytest.fixture(autouse=True)
def _no_figures(monkeypatch):
    monkeypatch.setattr(tasks, "render_report", lambda comparison, title: "<body>Figures</body>")


@pytest.fixture
def study(staff):
    return make_study(user=staff)


@pytest.fixture
def people(study):
    return [take_part(study, f"p{number}") for number in range(3)]


def test_an_excluded_participant_is_in_no_figure_and_no_new_fit(staff_client, study, people):
    def attempts():
        return staff_client.get(f"/models/groups/{study.cohort_id}/").context["decks"][0].attempts

    enrol(study, "unfinished")
    before = attempts()
    exclude(people[0], "asleep", "test")
    assert before - attempts() == people[0].session.events.exclude(kind="EX").filter(attempt=1).count() > 0
    assert ": 2 learners on" in staff_client.get("/models/").text
    queue(staff_client)
    assert set(Fit.objects.get().sessions.all()) == {each.session for each in people[1:]}


def test_an_excluded_participant_is_in_no_curve_of_words(staff_client, staff):
    protocol = {"policy": "synonyms", "cards": 2, "quiz": False, "quiz_trained": 1}
    study = make_study(user=staff, conditions=[condition(deck="rare-words", protocol=protocol)])
    first, _ = (take_part(study, person) for person in "ab")
    run_pending()
    exclude(first, "asleep", "test")
    assert staff_client.get("/synonyms/").context["learners"] == 1


def test_an_older_fit_is_marked_stale_wherever_it_shows(staff_client, study, people):
    def marked():
        return ["stale" in staff_client.get(page).text.lower() for page in pages]

    address = queue(staff_client, model="fg+sm").url
    run_pending()
    pages = ["/models/", address, f"{address}report/", f"/models/groups/{study.cohort_id}/"]
    pages.append(f"/models/sessions/{people[1].session_id}/?fit={Fit.objects.get().pk}")
    assert not any(marked())
    exclude(people[0], "asleep", "test")
    assert all(marked())
    include(people[0], "test")
    assert not any(marked())
    people[0].learner.delete()
    assert all(marked())


def test_a_study_with_nobody_to_fit_ticks_no_other_group(staff_client, study, cohort):
    assert staff_client.get(f"/models/?cohort={study.cohort_id}").context["form"].initial["groups"] == []


def test_someone_removed_from_a_study_loses_their_fit_of_it(staff_client, staff, colleague, cohort):
    fit = fits.queue_fit(staff, cohort.sessions.all(), "fg+sm")
    run_pending()
    paths = [f"/models/{fit.pk}/{part}" for part in ("", "report/", "file/")] + [f"/api/v1/fits/{fit.pk}/"]
    assert {staff_client.get(path).status_code for path in paths} == {200}
    cohort.members.set([colleague])
    assert {staff_client.get(path).status_code for path in paths} == {404}
    assert not Job.objects.filter(owner=staff).exists()
    assert list(fits.visible_fits(colleague)) == [fit]


@pytest.fixture
def half_done(staff, cohort):
    fit = fits.queue_fit(staff, cohort.sessions.all(), "fg+sm")
    for _ in range(3):
        run_next(LONG)
    assert Fold.objects.exclude(records=b"").count() == 2
    return fit


def test_a_fit_that_kills_its_workers_keeps_no_scores_and_outlives_its_jobs(half_done):
    Job.objects.filter(pk=Job.objects.latest("pk").pk).update(runs=MOST_INTERRUPTIONS)
    run_pending()
    assert not Fold.objects.exists()
    assert "interrupted" in Fit.objects.get().failure
    Job.objects.all().delete()
    assert Fit.objects.get().status == "failed"
    fits.retry_fit(half_done)
    run_pending()
    assert Fit.objects.get().results["summary"]["learners"] == 3


def test_a_fit_that_failed_before_the_upgrade_loses_its_scores(half_done):
    Job.objects.filter(status="queued").update(status="failed", error="Out of disk.")
    import_module("knowledge.migrations.0003_drop_failed_scores").drop_failed_scores(apps, None)
    assert (Fit.objects.get().failure, Fold.objects.count()) == ("Out of disk.", 0)


def test_back_and_reload_keep_the_card_and_the_model(transactional_db, page, log_in, staff, cohort):
    fit = fits.queue_fit(staff, cohort.sessions.all(), "fg+sm")
    run_pending()
    log_in(staff)
    page.goto(f"/models/sessions/{cohort.sessions.first().pk}/")
    page.get_by_label("Model").select_option(str(fit.pk))
    page.get_by_label("Move through the session").press("Home")
    expect(page).to_have_url(re.compile(rf"\?card=0&fit={fit.pk}$"), timeout=30_000)
    page.get_by_role("link", name="Pilot").click()
    for again in page.go_back, page.reload:
        again()
        expect(page.get_by_role("heading", name="Before the first card")).to_be_visible()
        expect(page.get_by_label("Move through the session")).to_have_value("0")
        expect(page.get_by_label("Model")).to_have_value(str(fit.pk))
        expect(page.locator("td b").first).to_have_text("6%")  # the paper's models start from a guess
