"""`melil bots` against a real server."""

import io
from collections import Counter

import pytest
from django.core.management import call_command

from benchmarks.servers import free_port
from cards.errors import InputError
from students.models import Event
from studies.design import files, lifecycle
from studies.links import recruiting_link
from studies.models import Study
from tests.studies.helpers import SONA_CREDIT, condition, days_pass, make_study, take_part

LESSON = {"cards": 4, "quiz": False, "quiz_trained": 1}


def bots(link, learners, *flags):
    out = io.StringIO()
    call_command("bots", link, "--learners", str(learners), "--batch", "b", *flags, stdout=out)
    return out.getvalue()


def test_bots_fill_two_conditions_evenly_and_some_drop_out(live_server):
    questions = {key: files.template("paper").to_document()[key] for key in ("screening", "closing")}
    study = make_study(
        conditions=[condition(name, protocol=LESSON) for name in "ab"],
        recruiter={"platform": "prolific"},
        attention_failures_allowed=0,
        **questions,
    )
    said = bots(recruiting_link(study, live_server.url), 10, "--drop-out", "0.3", "--as-people")
    assert said == "10 bots of batch b: 7 completed, 3 dropped out.\n"
    assert Counter(study.participants.values_list("condition", flat=True)) == {"a": 5, "b": 5}
    assert Counter(study.participants.values_list("status", flat=True)) == {"completed": 7, "active": 3}
    completed = study.participants.filter(status="completed").values("session")
    assert Event.objects.filter(phase="quiz", session__in=completed).count() == 7


def test_bots_leave_a_real_studys_places_alone_and_fill_its_rehearsal(live_server):
    recruiter = {"platform": "sona", "redirects": {"completed": SONA_CREDIT}}
    study = make_study("real", conditions=[condition(quota=1)], recruiter=recruiter)
    err = io.StringIO()
    call_command("bots", live_server.url + study.join_path, learners=2, stdout=io.StringIO(), stderr=err)
    assert "no rehearsal" in err.getvalue()
    assert [(each.simulated, each.status) for each in study.participants.all()] == [(True, "completed")] * 2
    assert not study.participants.real().exists()
    assert not study.cohort.sessions.filter(preview=False).exists()
    person = take_part(study, study.participants.first().recruiter_id)
    assert list(study.participants.counted()) == [person]

    out = io.StringIO()
    call_command("study", "rehearse", "real", stdout=out)
    said = bots(live_server.url + out.getvalue().splitlines()[-1], 2, "--at-once", "1")
    assert "1 completed, 1 full" in said
    assert Study.objects.get(name="real rehearsal").participants.counted().get().simulated


@pytest.mark.parametrize(
    "recruiter",
    [
        {"platform": "sona", "redirects": {"completed": SONA_CREDIT}},
        {"platform": "mturk", "submit_hosts": ["http://localhost"]},
        {"platform": "link", "id_parameter": "who", "require_id": True},
    ],
    ids=lambda recruiter: recruiter["platform"],
)
def test_the_same_batch_comes_back_for_the_delayed_test(live_server, recruiter):
    study = make_study(recruiter=recruiter, delayed_test={"after_days": 1}, bonus={"delayed_test": 1})
    link = recruiting_link(study, live_server.url)
    assert "1 completed" in bots(link, 1, "--as-people")
    assert not study.participants.get().attendances.last().finished_at
    days_pass(2)
    assert "1 delayed" in bots(link, 1, "--as-people")
    assert study.participants.get().attendances.last().finished_at


def test_bots_say_why_they_cannot_start(live_server, monkeypatch):
    monkeypatch.setattr("studies.management.commands.bots.FIRST_CONTACT_SECONDS", 0)
    study = make_study()
    lifecycle.change_status(study, "paused", "test")
    for arguments, cause in (
        ((live_server.url + study.join_path, 2), "This study is paused"),
        ((live_server.url, 2), "Is this its link?"),
        ((study.join_path, 2), "whole link"),
        ((f"http://127.0.0.1:{free_port()}{study.join_path}", 2), "No reply from 127.0.0.1"),
        ((live_server.url, 2, "--drop-out", "30"), "--drop-out is a number from 0 to 1"),
    ):
        with pytest.raises(InputError, match=cause):
            bots(*arguments)
