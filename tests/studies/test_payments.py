from contextlib import suppress

import pytest
from django.utils import timezone

from cards.errors import InputError
from students.models import AuditRecord, Score
from studies import payments
from studies.design import lifecycle
from studies.enrolment import steps
from studies.enrolment.withdrawal import erase
from studies.models import Participant, Payment
from tests.studies.helpers import answer_cards, condition, make_study, take_part
from tests.studies.visitor import Visitor

pytestmark = pytest.mark.django_db

QUIZ_ONLY = condition(protocol={"cards": 0})


def paying(platform="prolific", conditions=(QUIZ_ONLY,), **bonus):
    recruiter = {"platform": platform, "submit_hosts": ["http://localhost"], "codes": {"completed": "DONE"}}
    return make_study(recruiter=recruiter, conditions=conditions, bonus=bonus)


def next_file(study):
    return payments.batch_file(payments.create_batch(study, "test"), "test")


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("prolific", "anna,0.75\n"),
        ("connect", "Participant,Amount\nanna,0.75\n"),
        ("link", "participant,id,amount\n{label},anna,0.75\n"),
        (
            "mturk",
            "WorkerId,AssignmentId,BonusAmount,Reason,UniqueRequestToken\n"
            "anna,A1,0.75,Bonus for Words,{label}-{batch}\n",
        ),
    ],
)
def test_each_platform_gets_its_own_format(platform, expected):
    study = paying(platform, per_quiz_answer=0.25)
    label = take_part(study, "anna", right=3, assignment="A1").learner.label
    assert next_file(study) == expected.format(label=label, batch=study.payment_batches.get().pk)


@pytest.mark.parametrize(
    ("ties", "expected"),
    [
        ("share", "b,6.67 c,10.00 d,6.67 e,6.67"),
        ("all", "b,10.00 c,10.00 d,10.00 e,10.00"),
        ("earliest", "b,10.00 c,10.00 d,10.00"),
    ],
)
def test_the_top_three_with_each_rule_for_ties(ties, expected):
    study = paying(top_places=3, top_amount=10, ties=ties)
    for person, right in zip("abcde", (1, 4, 6, 4, 4), strict=True):
        take_part(study, person, right=right)
    lifecycle.change_status(study, "closed", "test")
    assert next_file(study).split() == expected.split()


def test_top_prizes_wait_for_the_last_participant_and_are_decided_once():
    study = paying(top_places=1, top_amount=10)
    take_part(study, "early", right=2)
    late = take_part(study, "late", cards=1)
    lifecycle.change_status(study, "closed", "test")
    with pytest.raises(InputError, match="nobody is still taking it"):
        next_file(study)
    answer_cards(late.session)
    steps.caught_up(late)
    assert next_file(study) == "late,10.00\n"
    erase(late)
    assert not payments.dues(study).payments


def test_a_later_file_holds_only_what_is_new():
    study = paying(per_quiz_answer=0.1)
    take_part(study, "anna", right=3)
    assert next_file(study) == "anna,0.30\n"
    with pytest.raises(InputError, match="No bonus is due"):
        next_file(study)
    take_part(study, "ben", right=1)
    assert next_file(study) == "ben,0.10\n"
    assert AuditRecord.objects.filter(action="payment-file", cohort=study.cohort).count() == 2


def test_two_clicks_at_once_make_one_file(at_once):
    study = paying(per_quiz_answer=1)
    take_part(study, "anna")

    def click(_):
        with suppress(InputError):
            payments.create_batch(study, "test")

    at_once(click, range(4))
    assert study.payment_batches.count() == Payment.objects.count() == 1


def test_rules_add_up_to_one_line_a_person():
    bonus = {"per_quiz_answer": 0.5, "per_training_answer": 0.01, "delayed_test": 2}
    lesson = condition(protocol={"cards": 12})
    study = make_study(conditions=[lesson], bonus=bonus, delayed_test={"after_days": 1e-9})
    anna = take_part(study, "anna", right=2)
    answer_cards(steps.begin_visit(anna, "delayed"))
    questions = anna.session.events.filter(phase="train").exclude(kind="EX").count()
    assert next_file(study).splitlines()[1:] == [f"{anna.learner.label},anna,3.{questions:02}"]


def test_previews_drop_outs_and_the_excluded_get_nothing():
    study = paying(per_quiz_answer=1)
    Visitor(study, path=study.preview_path).agree().play()
    take_part(study, "left", cards=3)
    take_part(study, "no-score", right=0)
    take_part(study, "cheat")
    Participant.objects.filter(recruiter_id="cheat").update(excluded_at=timezone.now())
    assert not payments.dues(study).payments


def test_an_assignment_passed_to_a_second_worker_pays_the_one_who_finished():
    study = paying("mturk", per_quiz_answer=1)
    Visitor(study, workerId="returned", assignmentId="A1").agree().post(stage="instructions")
    second = Visitor(study, workerId="finished", assignmentId="A1")
    assert second.stage == "consent"
    second.agree().play()
    assert list(study.participants.order_by("pk").values_list("recruiter_id", "assignment_id", "status")) == [
        ("returned", "A1", "active"),
        ("finished", "A1", "completed"),
    ]
    assert [line.split(",")[:2] for line in next_file(study).splitlines()[1:]] == [["finished", "A1"]]


def test_synonyms_are_paid_once_they_are_all_scored():
    protocol = {"policy": "synonyms", "cards": 3, "quiz_trained": 3}
    study = paying(conditions=[condition(deck="rare-words", protocol=protocol)], per_quiz_answer=1)
    events = take_part(study, "anna").session.events.order_by("sequence")
    Score.objects.all().delete()
    assert "still being scored" in payments.dues(study).held_back[0]
    for event, level in zip(events, (4, 4, 4, 4, 3, 2), strict=True):
        Score.objects.create(event=event, level=level, p1=0, p2=0, p3=0, p4=1, confidence=1)
    assert next_file(study) == "anna,2.00\n"


def test_the_page_warns_before_a_second_download(staff, staff_client):
    study = make_study(user=staff, bonus={"per_quiz_answer": 1})
    take_part(study, "anna")
    page = f"/studies/{study.pk}/bonuses/"
    assert "anna" not in staff_client.get(page).text
    assert "Download again" not in staff_client.post(page, follow=True).text
    file = f"{page}{study.payment_batches.get().pk}/"
    first, unaware = staff_client.post(file), staff_client.post(file, follow=True)
    assert "was downloaded before" in unaware.text and "anna" not in unaware.text
    second = staff_client.post(file, {"again": ""})
    assert first.text == second.text
    assert "downloaded-before" in second["Content-Disposition"]
    assert "pays everyone in it twice" in staff_client.get(page).text


def test_the_page_shows_flags_beside_what_is_due(staff, staff_client):
    study = make_study(user=staff, bonus={"per_quiz_answer": 1})
    person, page = take_part(study), f"/studies/{study.pk}/bonuses/"
    assert "Pasted" not in staff_client.get(page).text
    person.session.events.update(pasted=True)
    assert f'{person}</a> <span class="badge warn">Pasted' in " ".join(staff_client.get(page).text.split())
