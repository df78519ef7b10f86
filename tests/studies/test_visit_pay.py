"""How each visit is paid, and what staff see of the visits."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse
from django.utils import timezone

from cards.errors import InputError
from students.models import AuditRecord
from studies import payments
from studies.design import files, lifecycle
from studies.enrolment import steps
from studies.models import Attendance, Payment
from studies.monitor import exclusion
from tests.outline.tabs import part_at
from tests.studies.helpers import SONA_CREDIT, answer_cards, days_pass, make_design, make_study, take_part
from tests.studies.several import PROLIFIC, TEST, attend, study_of, visit
from tests.studies.test_endings import run, save_form, stored

pytestmark = pytest.mark.django_db

CONNECT = {"platform": "connect", "codes": {"completed": "0A1B2C3D4E"}}
SONA = {"platform": "sona", "redirects": {"completed": SONA_CREDIT}}
UNPAID = [
    ([visit("second")], {"recruiter": CONNECT}, "second has no way to be paid"),
    ([visit("first", repeat=2)], {"recruiter": CONNECT}, "first has no way to be paid"),
    ([visit("second")], {"recruiter": SONA}, "second would earn nothing"),
    ([visit("second", bonus=1)], {}, "someone who has no id"),
    ([visit("second", code="0A1B2C3D4E")], {"recruiter": CONNECT}, "the same as “Completed”"),
    ([visit("b", code="X"), visit("c", code="X")], {}, "the same as “Finished the visit b”"),
    ([visit("first", code="X"), visit("second")], {}, "clear the code"),
    ([visit("second", redirect="example.org")], {}, "not a whole address"),
    (
        [visit("first", blocks=[TEST | {"role": "practice"}])],
        {"bonus": {"per_quiz_answer": 1}},
        "has no quiz",
    ),
    ([visit("second")], {"bonus": {"per_training_answer": 1}}, "asks for none"),
]


@pytest.mark.parametrize(("visits", "changes", "cause"), UNPAID, ids=[cause for *_, cause in UNPAID])
def test_visits_that_would_pay_wrongly_do_not_open(visits, changes, cause):
    with pytest.raises(InputError, match=cause):
        study_of(*visits, **changes)


def test_a_visits_code_is_secret_and_can_be_corrected_and_its_delay_cannot(staff, staff_client):
    study = study_of(visit("second", 7), recruiter=PROLIFIC, user=staff)
    code = study.design.visits[1].code
    assert code not in files.to_toml(study.design, shareable=True)
    assert lifecycle.copy_study(study, "copy").design.visits[1].code not in ("", code)
    save_form(
        staff_client, study, "recruiter", **{f"visit-{part_at(study, 'visits/second').id}-code": "C1THEIRS"}
    )
    assert stored(study).design.visits[1].code == "C1THEIRS"
    change = {"visits.second.code": {"from": code, "to": "C1THEIRS"}}
    assert AuditRecord.objects.get(action="correct").detail == change
    for setting in ("after_days", "bonus"):
        document = stored(study).document
        document["visits"][1][setting] = 3
        with pytest.raises(InputError, match="frozen"):
            lifecycle.save_design(study, study.design.parse(document))


def test_format_1s_delayed_test_is_an_optional_visit_that_survives_its_file():
    paid = {"recruiter": {"codes": {"delayed": "SECOND"}}, "bonus": {"delayed_test": 2}}
    design = make_design(delayed_test={"after_days": 3}, **paid)
    first, second = design.visits
    assert (second.name, second.after_days, second.window_days) == ("delayed", 3, 7)
    assert (second.code, second.bonus, second.required, first.debrief) == ("SECOND", 2, False, True)
    assert design.parse(design.to_document()) == design
    assert paid["recruiter"] == {"codes": {"delayed": "SECOND"}}


def test_staff_see_who_is_due_done_and_missed_and_get_their_ids(staff, staff_client):
    study = study_of(visit("second", 1, 2), name="s", user=staff)
    take_part(study, "missed")
    days_pass(2)
    done, excluded, due = (take_part(study, name) for name in ("done", "excluded", "due"))
    exclusion.exclude(excluded, "Too fast", "test")
    days_pass(2)
    attend(done, "second")
    take_part(study, "waiting")
    assert "Visit second: 1 waiting, 1 due, 0 begun, 1 done, 1 missed, 0 not reached" in run("show", "s")
    tab, chosen = reverse("monitor:visits", args=[study.pk]), {"visit": "second", "state": "due"}
    assert "?visit=second&amp;state=due" in staff_client.get(tab).text
    listed = staff_client.get(reverse("monitor:participants", args=[study.pk]), chosen)
    assert [person for person, _ in listed.context["rows"]] == [due]
    assert staff_client.post(tab, chosen).text == run("ids", "s", "second") == "due\n"
    assert AuditRecord.objects.filter(action="visit-ids").count() == 2
    assert "no visit named" in staff_client.post(tab, chosen | {"visit": "x\n"}, follow=True).text


@pytest.mark.slow
def test_a_stored_delayed_test_keeps_its_address_its_submission_and_its_payment(transactional_db):
    study = make_study(delayed_test={"after_days": 1e-9}, bonus={"delayed_test": 2})
    person = take_part(study)
    answer_cards(session := steps.begin_visit(person, "delayed"))
    payments.batch_file(payments.create_batch(study, "test"), "test")
    before = MigrationExecutor(connection).migrate([("studies", "0007_cells_and_strict_grading")]).apps
    document = {"format": 1, "title": "Words", "consent": "Agree?", "conditions": [{"name": "only"}]}
    document |= {"delayed_test": {"after_days": 1}, "bonus": {"delayed_test": 2}}
    before.get_model("studies", "Study").objects.update(document=document)
    before.get_model("studies", "Payment").objects.update(rule="delayed")
    columns = {"delayed_session": session.pk, "delayed_token": "old", "delayed_assignment_id": "s2"}
    before.get_model("studies", "Participant").objects.update(**columns)
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())

    first, second = Attendance.objects.all()
    assert (first.session, first.finished_at) == (person.session, person.ended_at)
    assert (second.get_absolute_url(), second.assignment_id) == ("/join/test/old/", "s2")
    assert ((second.opens_at - person.ended_at).days, (second.closes_at - second.opens_at).days) == (1, 7)
    assert second.finished_at < timezone.now()
    assert (Payment.objects.get().amount, payments.dues(stored(study))[:2]) == (2, ([], []))
