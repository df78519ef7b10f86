from contextlib import suppress

import pytest
from django.apps import apps
from django.core import serializers
from django.http import Http404

from jobs.running import run_pending
from knowledge.fits import queue_fit
from scoring.verdict import Verdict
from students.models import AuditRecord, Event, Score
from studies import payments
from studies.enrolment import hashing
from studies.enrolment.withdrawal import erase
from studies.models import Withdrawal
from synonyms.scores import record
from tests.studies.helpers import answer_cards, condition, enrol, make_study, take_part
from tests.studies.visitor import Visitor

pytestmark = pytest.mark.django_db


def whole_database():
    return "".join(serializers.serialize("json", model._default_manager.all()) for model in apps.get_models())


def test_withdrawal_leaves_only_a_keyed_hash_and_an_audit_record():
    closing = [{"name": "comments", "text": "Well?", "kind": "text"}]
    study = make_study(closing=closing, bonus={"per_quiz_answer": 1})
    other = take_part(study, "other")
    visitor = Visitor(study, PROLIFIC_PID="anna-id", SESSION_ID="submission-id").agree().play()
    anna = visitor.post(stage="closing", **{"q-comments": "private remark"}).record
    payments.batch_file(payments.create_batch(study, "test"), "test")
    traces = ["anna-id", "submission-id", "private remark", anna.learner.label, anna.session.token]
    assert all(trace in whole_database() for trace in traces)

    button = visitor.html.css_first(".study-footer a").attributes["href"]
    assert "cannot be undone" in visitor.get(button).text
    for _ in range(2):
        assert "You have withdrawn" in visitor.client.post(button, follow=True).text

    assert not [trace for trace in traces if trace in whole_database()]
    assert set(Event.objects.values_list("session", flat=True)) == {other.session_id}
    assert Withdrawal.objects.get().person_hash == hashing.person_hash("anna-id")
    audit = AuditRecord.objects.get(action="erase")
    assert (audit.actor, audit.cohort, audit.detail) == (
        "the participant",
        study.cohort,
        {"sessions": 1, "rows": 3},
    )
    assert visitor.reload().reply.status_code == 404
    assert "You withdrew" in Visitor(study, PROLIFIC_PID="ANNA-ID", SESSION_ID="new").text


def test_withdrawal_erases_scores_even_those_still_to_come():
    protocol = {"policy": "synonyms", "cards": 2, "quiz": False}
    participant = take_part(make_study(conditions=[condition(deck="rare-words", protocol=protocol)]))
    scored, waiting = participant.session.events.values_list("pk", flat=True)
    verdict = Verdict((0, 0, 0, 1), "a model")
    assert record(scored, verdict)
    erase(participant)
    assert not record(waiting, verdict)
    assert not Score.objects.exists()


def test_a_finished_fit_keeps_nothing_about_someone_who_withdrew(admin_user):
    study = make_study(conditions=[condition(protocol={"cards": 8})])
    anna, *others = (take_part(study, person) for person in ("anna", "ben", "cleo"))
    fit = queue_fit(admin_user, study.cohort.sessions.all())
    run_pending()
    label = anna.learner.label
    erase(anna)
    fit.refresh_from_db()
    assert (fit.status, fit.learners, fit.folds.count()) == ("done", 3, 0)
    assert set(fit.sessions.all()) == {each.session for each in others}
    assert label not in whole_database()


def test_withdrawal_frees_the_place_but_not_the_person():
    study = make_study("first", conditions=[condition(quota=1)])
    erase(take_part(study, "anna"))
    assert enrol(study, "ben").status == "active"
    later = make_study(exclude_studies=["first"], recruiter={"require_id": True})
    assert Visitor(later, id="anna").ending == "ineligible"


def test_an_answer_in_flight_does_not_outlive_the_withdrawal(at_once):
    participant = take_part(make_study(conditions=[condition(protocol={"cards": 30})]), cards=1)

    def answer():
        with suppress(Http404):
            answer_cards(participant.session)

    at_once(lambda act: act(), [answer, lambda: erase(participant)])
    assert not Event.objects.exists()


def test_the_hash_depends_on_the_sites_secret_unless_its_key_is_adopted(settings):
    before, key = hashing.person_hash("anna"), hashing.key()
    settings.SECRET_KEY = "another site's secret"
    assert hashing.person_hash("anna") != before
    hashing.adopt(key)
    assert hashing.person_hash("anna") == before
    assert key not in whole_database()
