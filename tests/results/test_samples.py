import pytest
from django.db import connection

from students.counting import counted_sessions
from students.models import Session
from students.sessions.start import start_session
from studies.enrolment import steps
from studies.models import Participant
from studies.monitor import exclusion
from studies.results import samples
from tests.studies.helpers import answer_cards, make_study, take_part

pytestmark = pytest.mark.django_db


def test_each_sample_holds_whom_it_names():
    study = make_study()
    people = {name: take_part(study, name) for name in ("plain", "excluded", "late", "fell back", "preview")}
    take_part(study, "unfinished", cards=1)
    exclusion.exclude(people["excluded"], "took notes", "test")
    Participant.objects.filter(recruiter_id="late").update(over_quota=True)
    Participant.objects.filter(recruiter_id="preview").update(preview=True)
    people["fell back"].session.events.filter(card=2).update(reason={"fallback_from": "planner"})

    def named(sample):
        return set(samples.members(study.participants.all(), sample).values_list("recruiter_id", flat=True))

    assert named("counted") == {"plain"}
    assert named("paid") == {"plain", "late", "fell back"}
    assert named("kept") == {"plain", "late", "fell back", "unfinished"}


def test_a_sample_is_found_without_reading_the_log():
    if connection.vendor == "postgresql":  # which would rather scan tables this small
        connection.cursor().execute("SET LOCAL enable_seqscan = off")
    assert "policy_failures" in samples.members(Participant.objects.all(), "counted").explain()


def test_lower_packages_get_first_visits_of_the_counted_and_everyone_outside_studies(verbs):
    study = make_study(delayed_test={"after_days": 1e-9})
    counted = take_part(study, "counted")
    answer_cards(steps.begin_visit(counted, "delayed"))
    exclusion.exclude(take_part(study, "excluded"), "took notes", "test")
    guest = start_session(verbs)
    start_session(verbs, preview=True)
    assert set(counted_sessions(Session.objects.all())) == {counted.session, guest}
