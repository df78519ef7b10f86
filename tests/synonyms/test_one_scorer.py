from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from jobs.models import Job
from jobs.queue import SHORT, warm_ups
from jobs.running import MOST_INTERRUPTIONS, run_pending
from scoring import embeddings
from students.models import Cohort, Event, Score, Session
from students.sessions.answers import submit_answer
from synonyms import tasks
from synonyms.adoption import adopt, choice_for
from synonyms.models import Adoption, Refit
from synonyms.standing import standing_of
from tests.scoring.conftest import encoder  # noqa: F401
from tests.synonyms.test_staff import refit
from tests.synonyms.words import LABELS, answer, labelled_file, start

pytestmark = pytest.mark.django_db


@pytest.fixture
def embedded(encoder, monkeypatch):  # noqa: F811
    """Call it to give the server the language model, or to take it away."""
    return lambda here: monkeypatch.setenv(embeddings.SETTING, "" if here else "off")


@pytest.fixture
def ours(staff_client, cohort):
    refit(staff_client, cohort, labelled_file(LABELS[:4]))
    return Refit.objects.get()


def scorers(cohort):
    """Such as "melil-offline", for each current score."""
    names = Score.objects.filter(current=True, event__session__cohort=cohort).values_list("model", flat=True)
    return [name.split("-")[0] + "-offline" * name.endswith("-offline") for name in names.order_by("event")]


def a_minute_later():
    Job.objects.update(claimable_at=timezone.now())
    run_pending()


def test_a_download_in_mid_study_changes_a_class_and_not_the_study(cohort, embedded, staff_client):
    pupils = Cohort.objects.create(name="7b", kind="class")
    for here in False, True:
        embedded(here)
        for each in cohort, pupils:
            answer(start(cohort=each), "shiny")
    assert (scorers(cohort), scorers(pupils)) == (["melil-offline"] * 2, ["melil-offline", "melil"])

    assert "Rescore with it" in staff_client.get(f"/synonyms/models/?cohort={cohort.pk}").text
    staff_client.post(f"/synonyms/models/choose/?cohort={cohort.pk}")
    run_pending()
    assert scorers(cohort) == ["melil"] * 2


def test_a_preview_does_not_fix_the_scorer(cohort):
    preview = start(cohort=cohort)
    Session.objects.update(preview=True)
    answer(preview, "shiny")
    assert (scorers(cohort), standing_of(cohort).fixed) == (["melil-offline"], False)


def test_a_new_default_rescores_those_who_follow_it_and_no_study(cohort, ours, admin_client):
    for each in cohort, None:
        answer(start(cohort=each), "shiny")
    admin_client.post("/synonyms/models/choose/", {"refit": ours.pk})
    answer(start(cohort=cohort), "shiny")
    assert (scorers(cohort), scorers(None)) == (["melil-offline"] * 2, ["refit-offline"])


def test_a_change_while_a_response_is_being_scored_covers_it(cohort, ours, staff, monkeypatch):
    def changed_meanwhile(event):
        monkeypatch.setattr(tasks, "pair_of", pair_of)
        adopt(ours, cohort, staff)
        return pair_of(event)

    pair_of, session = tasks.pair_of, start(cohort=cohort)
    monkeypatch.setattr(tasks, "pair_of", changed_meanwhile)
    answer(session, "shiny")
    assert scorers(cohort) == ["refit-offline"]


def test_a_study_waits_for_its_missing_model_and_catches_up_by_itself(cohort, embedded, staff_client):
    embedded(True)
    session = answer(start(cohort=cohort), "shiny")
    embedded(False)
    answer(session, "pure", "potato")
    a_minute_later()
    assert scorers(cohort) == ["melil"]
    assert (
        "no longer has the language model" in staff_client.get(f"/synonyms/models/?cohort={cohort.pk}").text
    )

    embedded(True)
    a_minute_later()
    assert scorers(cohort) == ["melil"] * 3
    assert not Job.objects.exclude(status="done").exists()


def test_a_rescoring_that_is_held_up_ends_by_itself(cohort, ours, staff_client, monkeypatch):
    answer(start(cohort=cohort), "shiny")
    monkeypatch.setenv(embeddings.SETTING, "of")
    staff_client.post(f"/synonyms/models/choose/?cohort={cohort.pk}", {"refit": ours.pk})
    run_pending()
    assert scorers(cohort) == ["melil-offline"]
    monkeypatch.setenv(embeddings.SETTING, "off")
    a_minute_later()
    assert scorers(cohort) == ["refit-offline"]


@pytest.mark.django_db(transaction=True)
def test_a_starting_worker_scores_what_failed_before(cohort):
    submit_answer(start(cohort=cohort), 1, "shiny")
    Job.objects.update(status="failed")
    for warm_up in warm_ups[SHORT]:
        warm_up()
    run_pending()
    assert scorers(cohort) == ["melil-offline"]


@pytest.mark.django_db(transaction=True)
def test_a_response_is_left_to_its_own_job_until_that_is_given_up(cohort):
    submit_answer(start(cohort=cohort), 1, "shiny")
    tasks_before = set(Job.objects.values_list("task", flat=True))
    for warm_up in warm_ups[SHORT]:
        warm_up()
    assert set(Job.objects.values_list("task", flat=True)) == tasks_before
    Job.objects.filter(task=tasks.SCORE).update(runs=MOST_INTERRUPTIONS)
    run_pending()
    assert scorers(cohort) == []
    a_minute_later()
    assert scorers(cohort) == ["melil-offline"]


def test_only_staff_make_the_server_download(client, staff_client, monkeypatch):
    downloads = []
    monkeypatch.delenv(embeddings.SETTING)
    monkeypatch.setattr(embeddings, "_cached", lambda model, name: None)
    monkeypatch.setattr(embeddings, "download", lambda model: downloads.append(1))
    answer(start(), "shiny")
    client.post("/synonyms/models/fetch/")
    run_pending()
    assert (scorers(None), downloads) == (["melil-offline"], [])

    assert "Download the language model" in staff_client.get("/synonyms/models/").text
    for _ in range(2):
        staff_client.post("/synonyms/models/fetch/")
    run_pending()
    assert downloads == [1]


def test_an_upgraded_study_keeps_the_scorer_of_its_last_score(cohort, ours, admin_user):
    answer(start(cohort=cohort), "shiny")
    Score.objects.update(model="melil-12345678")
    Adoption.objects.all().delete()
    adopt(ours, None, admin_user)
    import_module("synonyms.migrations.0004_keep_scorers").keep_scorers(apps, None)
    assert choice_for(cohort.pk) == (None, None, True)


@pytest.mark.slow
def test_a_study_that_began_with_the_earlier_bundled_model_keeps_it(cohort, staff_client):
    Adoption.objects.create(cohort=cohort, embeddings=False)
    import_module("synonyms.migrations.0006_keep_bundled_model").keep_bundled_model(apps, None)
    for each in cohort, None:
        answer(start(cohort=each), "shiny")
    kept, new = Score.objects.order_by("pk").values_list("model", flat=True)
    assert kept == "melil-2f3a4182-offline" != new
    assert "an earlier release" in staff_client.get(Refit.objects.get().get_absolute_url()).text

    refit(staff_client, cohort, labelled_file())
    rows = Refit.objects.get(format=2).comparison["rows"]
    assert rows[0]["name"] == f"Current ({kept})"


def test_a_refit_closes_to_someone_who_leaves_a_study_that_it_learned_from(staff_client, staff, cohort):
    answer(start(cohort=cohort), "shiny")
    staff_client.post(f"/synonyms/review/{Event.objects.get().pk}/", {"level": "4"})
    refit(staff_client, cohort)
    paths = [f"/synonyms/models/{Refit.objects.get().pk}/{page}" for page in ("", "download/")]
    assert [staff_client.get(path).status_code for path in paths] == [200, 200]
    cohort.members.remove(staff)
    assert [staff_client.get(path).status_code for path in paths] == [404, 404]
