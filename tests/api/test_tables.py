import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cards import store as decks
from scoring.verdict import Note, Verdict
from students.models import AuditRecord, Event
from synonyms import scores
from tests.logs.helpers import LOG, export, log_of, store
from tests.playing import ANIMALS
from tests.studies.helpers import take_part


def test_pages_hold_the_rows_of_the_export_once_each_while_the_log_grows(api, study):
    page = api.get("logs/?study=Pilot&limit=4").json()
    rows = page["results"]
    assert len(rows) == 4
    take_part(study, "late")
    while page["next"]:
        page = api.get(page["next"]).json()
        rows += page["results"]
    assert rows == [json.loads(line) for line in export("jsonl").splitlines()]
    assert len(rows) == 12


def test_reading_many_pages_leaves_one_audit_record(api, study):
    api.get(api.get("logs/?study=Pilot&limit=1").json()["next"])
    record = AuditRecord.objects.get(action="export")
    assert (record.actor, record.cohort, record.detail["table"]) == ("experimenter", study.cohort, "log")


@pytest.mark.parametrize(
    "query", ["limit=0", "limit=1001", f"after={10**30}", "stud=Pilot", "since=x", "study=%00"]
)
def test_a_bad_or_misspelt_parameter_is_refused(api, study, query):
    reply = api.get(f"logs/?{query}")
    assert reply.status_code == 400
    assert reply.json()


def test_a_whole_export_streams_whatever_is_accepted(api, study):
    assert api.get("exports/csv/", HTTP_ACCEPT="text/csv").getvalue() == export()


def test_importing(api):
    decks.save_deck(ANIMALS, "animals", public=True)

    def send(content):
        file = SimpleUploadedFile("pilot.csv", content.encode())
        return api.post("logs/", {"file": file, "deck": "animals"}, format="multipart")

    refused, first, again = send(LOG.replace("quiz", "exam")), send(LOG), send(LOG)
    assert (refused.status_code, first.status_code, again.status_code) == (400, 201, 200)
    assert refused.json()["detail"].startswith("pilot.csv, row 6: phase")
    assert (first.json()["rows"], again.json()["already_here"]) == (7, 7)
    assert api.get("cohorts/").json()["results"] == first.json()["cohorts"]


def test_scores_show_a_correction_beside_what_it_replaced(api, staff):
    version = decks.save_deck(ANIMALS, "animals")
    store(log_of("ann,1,1,train,SYN,gato,cat,,feline,none,false"), version, user=staff)
    scores.record(event := Event.objects.get().pk, Verdict((0.7, 0.1, 0.1, 0.1), "model-1", Note.NONE))
    scores.correct([event], 4, staff)
    found = api.get("scores/").json()["results"]
    assert [
        (row["response"], row["score_level"], row["score_model"], row["score_current"]) for row in found
    ] == [
        ("feline", 1, "model-1", False),
        ("feline", 4, "staff", True),
    ]
    assert [row["score_level"] for row in api.get("logs/").json()["results"]] == [4]


def test_excluding_keeps_a_participants_rows_and_erasing_removes_them(api, study):
    first = api.get("participants/").json()["results"][0]
    path = f"participants/{first['learner']}/"
    assert api.get(path).json() == first
    assert first["counted"] and "recruiter_id" not in first
    assert api.get("participants/?recruiter_ids=true").status_code == 403

    assert api.patch(path, {"exclusion_reason": "A colleague"}).json()["excluded"]
    assert [len(api.get(f"logs/{query}").json()["results"]) for query in ("", "?without_excluded=1")] == [
        9,
        6,
    ]
    assert api.patch(path, {"exclusion_reason": ""}).json() == first

    assert api.delete(path).status_code == 204
    assert (api.get(path).status_code, Event.objects.count()) == (404, 6)
