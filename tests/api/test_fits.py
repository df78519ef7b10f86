import io

import pytest

import models_pkt
from jobs.models import Job
from jobs.running import run_pending
from knowledge.models import Fit
from studies.monitor import exclusion

WANTED = {"study": "Pilot", "models": ["rng+vm"]}


@pytest.mark.django_db(transaction=True)
def test_a_fit_is_queued_once_then_gives_its_figures_and_its_file(api, study):
    exclusion.exclude(study.participants.first(), "A colleague", "test")
    queued = api.post("fits/", WANTED)
    assert (queued.status_code, queued.json()["status"]) == (202, "queued")
    assert api.post("fits/", WANTED).json() == queued.json()
    path = f"fits/{queued.json()['id']}/"
    assert api.get(f"{path}file/").status_code == 404

    run_pending()
    [done] = api.get("fits/").json()["results"]
    assert (done["status"], done["model"], done["learners"], done["deck"]) == ("done", "rng+vm", 2, "verbs")
    assert {row["model"] for row in done["comparison"]["rows"]} == {"rng+vm", "uniform"}
    assert models_pkt.load(io.BytesIO(api.get(f"{path}file/").content)).name == "rng+vm"
    assert api.delete(path).status_code == 400


def test_a_failed_fit_shows_its_cause_and_can_be_retried_or_cancelled(api, study):
    path = f"fits/{api.post('fits/', WANTED).json()['id']}/"
    Job.objects.update(status="failed", error="The disk is full.")
    assert [api.get(path).json()[name] for name in ("status", "failures")] == [
        "failed",
        ["The disk is full."],
    ]
    assert api.post(f"{path}retry/").json()["status"] == "queued"
    assert api.delete(path).status_code == 204
    assert not Fit.objects.exists()


def test_with_no_answers_there_is_nothing_to_fit(api):
    assert "nothing to fit" in api.post("fits/", {}).json()["detail"]
