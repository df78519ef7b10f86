"""Bots play the templates to the end, over HTTP."""

import io

import pytest
from django.core.management import call_command

from students.models import Event
from studies.design import files, lifecycle
from tests.studies.helpers import condition, make_study

pytestmark = pytest.mark.slow


def played(live_server, study):
    call_command(
        "bots", live_server.url + study.join_path, learners=1, stdout=(said := io.StringIO()), stderr=said
    )
    person = study.participants.get()
    assert person.status == "completed", said.getvalue()
    assert all(each.finished_at and each.session.finished_at for each in person.attendances.all())
    return Event.objects.filter(session__learner=person.learner).order_by("pk")


@pytest.mark.parametrize("name", files.TEMPLATES)
def test_a_bot_finishes_every_visit_of_a_template(live_server, name):
    study = lifecycle.create_study(name, files.template(name))
    lifecycle.change_status(study, "open", "test")
    events = played(live_server, study)
    assert events.filter(phase="quiz").exists()
    assert not events.filter(reason__has_key="fallback_from").exists()


@pytest.mark.parametrize("is_local", [True, False], ids=["this install", "another install"])
def test_a_bot_answers_every_kind_of_card(live_server, monkeypatch, is_local):
    monkeypatch.setattr("studies.bots.local.is_local", lambda url: is_local)
    scale = {"rating": "Sure?", "scale": ["No", "Yes"]}
    trials = {
        "EX": {"respond": "none", "after": ["picture"], "steps": [{"text": "+", "seconds": 0.01}]},
        "FLIP": {"respond": "flip"},
        "RATE": {"respond": "rate", **scale},
        "PICK": {"respond": "choose", "answer": "", "options": "labels"},
        "MC": {"respond": "choose", "prompt": "answer", "answer": "picture", **scale},
        "TP": {"respond": "type", **scale},
    }
    asked = [
        {"name": "a", "text": "A?", "options": ["x", "y"]},
        {"name": "b", "text": "B?", "kind": "number"},
    ]
    blocks = [{"name": name, "trial": name, "sample": 2} for name in trials]
    visits = [
        {"name": "first", "blocks": [{"name": "lesson", "text": "Read this."}, *blocks]},
        {"name": "later", "after_days": 2, "blocks": [{"name": "asked", "questions": asked}]},
    ]
    study = make_study(
        format=2, conditions=[condition(deck="template-regularisation")], trials=trials, visits=visits
    )
    events = played(live_server, study)
    assert {each.kind for each in events} == {"PAGE", *trials}
    assert all(
        each.response
        for each in events
        if each.kind in ("FLIP", "RATE", "PICK", "MC") or each.block == "asked"
    )
    assert not is_local or all(each.rating for each in events if each.kind in ("MC", "TP"))
    assert events.filter(kind="MC").first().response.endswith(".svg")
