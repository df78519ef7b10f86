"""Renaming and deleting an imported log."""

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from knowledge.fits import queue_fit
from knowledge.models import Fit
from students.models import AuditRecord, Cohort, Event, Learner, Score, Session
from studies.models import Study
from tests.logs.helpers import HEADER, LOG, ROWS, export, log_of, records, store
from tests.studies.helpers import make_study


@pytest.fixture
def pilot(animals, staff):
    return store(LOG, animals, user=staff, title="pilot").cohorts["pilot"]


def test_a_rename_shows_in_the_list_the_export_and_the_audit_trail(pilot, staff_client):
    assert f'href="/logs/{pilot.pk}/"' in staff_client.get("/logs/").text
    assert "required" in staff_client.post(f"/logs/{pilot.pk}/", {"name": " "}).text
    assert "Spring" in staff_client.post(f"/logs/{pilot.pk}/", {"name": "Spring"}, follow=True).text
    assert {row["study"] for row in records(export())} == {"Spring"}
    assert AuditRecord.objects.get(action="rename import").detail == {"from": "pilot", "to": "Spring"}


def test_deleting_takes_rows_scores_and_fits_and_the_file_can_come_again(pilot, animals, staff, staff_client):
    queue_fit(staff, pilot.sessions.all())
    Event.objects.first().scores.create(model="m", level=1, p1=1, p2=0, p3=0, p4=0, confidence=1)
    assert "deletes 1 fit made" in staff_client.get(f"/logs/{pilot.pk}/").text
    assert "is deleted" in staff_client.post(f"/logs/{pilot.pk}/delete/", follow=True).text
    assert not any(model.objects.exists() for model in (Cohort, Learner, Session, Event, Score, Fit))
    record = AuditRecord.objects.get(action="delete import")
    assert (record.actor, record.detail) == (
        staff.username,
        {"name": "pilot", "fits": 1, "sessions": 2, "rows": 7},
    )
    assert store(LOG, animals, user=staff).rows == len(ROWS)


def test_a_learner_who_is_in_another_import_stays_there(pilot, animals, staff, staff_client):
    later = store(log_of(ROWS[0] + ",second", header=HEADER + ",session"), animals, user=staff).cohorts["log"]
    staff_client.post(f"/logs/{pilot.pk}/delete/")
    assert list(Learner.objects.values_list("label", "source")) == [("ann", later.pk)]
    assert [row["session"] for row in records(export())] == ["second"]


def test_a_log_stays_while_a_study_plans_with_its_fit(pilot, staff, staff_client):
    fit, study = queue_fit(staff, pilot.sessions.all()), make_study(user=staff)
    study.conditions.update(protocol={"policy": "planner", "policy_settings": {"fit": fit.pk}})
    assert "Close the study first" in staff_client.post(f"/logs/{pilot.pk}/delete/").text
    assert Event.objects.count() == len(ROWS)
    Study.objects.update(status=Study.Status.CLOSED)
    staff_client.post(f"/logs/{pilot.pk}/delete/")
    assert not Event.objects.exists()


def test_only_ones_own_imports_can_be_changed(pilot, staff, client):
    study = make_study(user=staff)
    for user, cohort in (staff, study.cohort), (User.objects.create(username="other", is_staff=True), pilot):
        client.force_login(user)
        for path in "", "delete/":
            assert client.post(f"/logs/{cohort.pk}/{path}", {"name": "mine"}).status_code == 404


@pytest.mark.parametrize(
    ("content", "deck", "advice"),
    [
        (LOG.encode(), "", "Choose the deck"),
        (LOG.encode("utf-16-le"), "animals", "name its encoding"),
        (log_of("ann,1,1,train,EX,oso,bear,,,none,true").encode(), "animals", "give their ids a prefix"),
    ],
    ids=["deck", "encoding", "prefix"],
)
def test_the_page_names_no_flag(pilot, staff_client, content, deck, advice):
    page = staff_client.post("/logs/", {"file": SimpleUploadedFile("log.csv", content), "deck": deck}).text
    assert advice in page
    assert "--" not in page[page.index("<main") :]
