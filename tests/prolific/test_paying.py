import io
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.management import call_command
from django.db.models import F

from cards.errors import InputError
from students.models import Learner
from studies import payments
from studies.enrolment.withdrawal import erase
from studies.models import Attendance, Participant, PaymentBatch
from studies.monitor.exclusion import exclude
from tests.backup.using import melil
from tests.prolific.helpers import hand_in, pay, published, step, study_on_prolific
from tests.prolific.mock import LOST, PAY, SET_UP, error
from tests.studies.several import PROLIFIC, TRIALS, visit
from tests.studies.test_payments import next_file

pytestmark = pytest.mark.slow

ONCE = {"anna": 110, "bert": 110}


@pytest.fixture
def study(prolific):
    posting = published(study := study_on_prolific())
    for person in ONCE:
        hand_in(prolific, posting, person)
    return study


def transfers():
    return list(PaymentBatch.objects.values_list("transfer", flat=True))


def an_hour_passes():
    PaymentBatch.objects.update(created_at=F("created_at") - timedelta(minutes=61))


def test_bonuses_are_paid_once_and_only_when_agreed_to(prolific, study):
    with pytest.raises(InputError, match=r"2\.20 are due to 2 people.*not agreed"):
        melil("study", "pay", "pilot")
    assert not prolific.count("POST submissions")
    prolific.fail(SET_UP, error(429), times=2)
    prolific.fail(SET_UP, LOST, done=True)
    assert "paying 2.20 to 2 people" in pay()
    assert "Nothing is due" in pay()
    assert (prolific.paid(), transfers()) == (ONCE, ["paid"])


@pytest.mark.parametrize("is_slow", [False, True])
@pytest.mark.parametrize("reply", [LOST, error(500), (504, "<html>"), error(409)])
def test_a_payment_whose_reply_says_nothing_is_never_sent_again(prolific, study, reply, is_slow):
    prolific.is_slow = is_slow
    prolific.fail(PAY, reply, done=True)
    with pytest.raises(InputError, match="may have been paid"):
        pay()
    pay()
    assert transfers() == ["sent" if is_slow else "paid"]
    prolific.settle()
    pay()
    assert (prolific.paid(), prolific.count(PAY), transfers()) == (ONCE, 1, ["paid"])


def test_a_payment_that_never_arrived_is_released_by_a_person_after_an_hour(prolific, study):
    prolific.fail(PAY, LOST)
    with pytest.raises(InputError):
        pay()
    number = PaymentBatch.objects.get().pk
    with pytest.raises(InputError, match="may still arrive"):
        pay("--release", number)
    an_hour_passes()
    assert "does not show on Prolific" in pay() and not prolific.paid()
    assert "Prolific had paid 0.00 when last asked, and Melil has sent or filed 1.10" in step(study, "check")
    pay("--release", number)
    pay()
    assert prolific.paid() == ONCE


def test_a_payment_that_arrived_in_part_is_not_released(prolific, study):
    prolific.is_slow = True
    pay()
    prolific.unsettled.pop()
    prolific.settle()
    an_hour_passes()
    with pytest.raises(InputError, match="stays as sent"):
        pay("--release", PaymentBatch.objects.get().pk)


@pytest.mark.parametrize("done", [False, True])
@pytest.mark.parametrize("status", [400, 429])
def test_a_refused_payment_is_not_retried_and_stays_due_unless_it_shows(prolific, study, status, done):
    prolific.fail(PAY, error(status), done=done)
    with pytest.raises(InputError, match="still due"):
        pay()
    assert prolific.count(PAY) == 1
    pay()
    assert prolific.paid() == ONCE


@pytest.mark.parametrize("cents", [1, 10_000])
def test_an_amount_that_is_not_ours_is_not_paid(prolific, study, cents):
    prolific.cents_to_a_unit = cents
    with pytest.raises(InputError, match="where 220 are due"):
        pay()
    assert (prolific.count(PAY), transfers()) == (0, [])


def test_nothing_is_paid_while_earlier_bonuses_cannot_be_read(prolific, study):
    prolific.fail("GET submissions/s-", (200, {"bonus_payments": "some"}))
    with pytest.raises(InputError, match="no bonus_payments"):
        pay()
    assert not prolific.count(PAY)


def test_a_bonus_goes_in_a_file_or_through_prolific_and_never_both(prolific, study):
    assert next_file(study) == "anna,1.10\nbert,1.10\n"
    hand_in(prolific, study.postings.get(), "carl")
    pay()
    assert prolific.paid() == {"carl": 110}
    sent = PaymentBatch.objects.last()
    for refused in (payments.create_batch, payments.batch_file, payments.cancel_batch):
        with pytest.raises(InputError):
            refused(study if refused is payments.create_batch else sent, "test")
    exclude(study.participants.get(recruiter_id="carl"), "a bot", "test")
    assert [each.sent for each in payments.dues(study).overpaid] == [Decimal("1.10")]


def test_what_was_paid_by_hand_counts_until_someone_says_it_was_for_something_else(prolific, study):
    waiting = payments.create_batch(study, "test")
    prolific.submissions["s-id1-anna"]["bonuses"].append(50)
    pay()
    assert payments.batch_file(waiting, "test") == "bert,1.10\n"
    assert prolific.paid() == {"anna": 110}
    pay("--release", PaymentBatch.objects.get(transfer="found").pk)
    for _ in range(2):
        pay()
    assert prolific.paid() == {"anna": 160}
    prolific.submissions["s-id1-bert"]["bonuses"] += [110, 110]
    assert "Prolific had paid 2.20 when last asked, and Melil has sent or filed 1.10" in step(study, "check")


def test_an_invented_id_and_a_bot_hold_up_nobody(prolific, study):
    for person in ("ann", "bot"):
        del prolific.submissions[hand_in(prolific, study.postings.get(), person).assignment_id]
    study.participants.filter(recruiter_id="bot").update(simulated=True)
    assert "refuses their ids" in pay()
    assert (prolific.paid(), prolific.count(SET_UP)) == (ONCE, 2)


def test_a_study_that_was_posted_by_hand_is_found_and_another_is_not(prolific, study):
    study.postings.all().delete()
    prolific.studies["other"] = {"id": "other", "external_study_url": "https://example.org/"}
    study.participants.update(project_id="id1")
    study.participants.filter(recruiter_id="bert").update(project_id="other")
    pay()
    assert (prolific.paid(), study.postings.get().reference) == (ONCE, "id1")


def test_someone_who_withdraws_changes_nothing_for_the_others(prolific, study):
    prolific.is_slow = True
    pay()
    erase(study.participants.get(recruiter_id="anna"))
    prolific.settle()
    pay()
    assert (prolific.paid(), transfers(), PaymentBatch.objects.get().people) == (ONCE, ["paid"], 2)


def test_batches_are_split_at_200_in_files_too(prolific):
    visits = [visit("first", bonus=0.07)]
    study = study_on_prolific(format=2, trials=TRIALS, visits=visits, recruiter=PROLIFIC, bonus={})
    posting, ids = published(study), [f"p{number}" for number in range(401)]
    learners = Learner.objects.bulk_create(Learner() for _ in ids)
    people = Participant.objects.bulk_create(
        Participant(study=study, learner=learner, recruiter_id=person, condition="only", status="completed")
        for learner, person in zip(learners, ids, strict=True)
    )
    facts = {"number": 1, "name": "first", "required": True, "finished_at": study.created_at}
    Attendance.objects.bulk_create(Attendance(participant=each, **facts) for each in people)
    assert melil("study", "bonuses", "pilot").count("\n") == 200
    assert [each.people for each in payments.create_batches(study, "test")] == [200, 1]
    for batch in PaymentBatch.objects.all():
        payments.cancel_batch(batch, "test", never_uploaded=True)
    for person in ids:
        prolific.submit(posting.reference, person)
    pay()
    assert (prolific.paid(), prolific.count(PAY)) == (dict.fromkeys(ids, 7), 3)


def test_payers_and_a_file_at_the_same_moment_give_each_bonus_once(prolific, study, at_once):
    def attempt(action):
        with suppress(InputError):
            return action()

    def pay_quietly():
        call_command("study", "pay", "pilot", "--yes", stdout=io.StringIO())

    prolific.is_slow = True
    at_once(attempt, [pay_quietly] * 4)
    assert prolific.paid() == ONCE
    hand_in(prolific, study.postings.get(), "carl")
    filed = []
    prolific.watch = lambda call, is_done: (
        is_done and call == SET_UP and filed.extend(at_once(next_file, [study]))
    )
    with pytest.raises(InputError, match="changed just now"):
        pay()
    assert (filed, prolific.paid()) == (["carl,1.10\n"], ONCE)


def test_submissions_whose_bonuses_cannot_be_read_are_still_paid_once(prolific, study):
    prolific.fail("GET submissions/s-", error(404), times=100)
    assert "paying 2.20 to 2 people" in pay()
    assert "Nothing is due" in pay()
    assert (prolific.paid(), transfers()) == (ONCE, ["accepted"])
