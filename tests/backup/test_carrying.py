"""A restore undoes everything since the backup, but for erasures and payments."""

from decimal import Decimal

import pytest
from django.contrib.auth.models import User

from practice.erasing import delete_account, erase_progress
from students.models import AuditRecord, Event, Learner
from students.sessions.start import start_session
from studies import payments
from studies.enrolment.withdrawal import erase
from studies.models import Participant, PaymentBatch, Study
from tests.backup.test_round_trip import backup, restore_from
from tests.backup.using import melil
from tests.playing import play_to_the_end, scripted
from tests.studies.helpers import finish, make_study, take_part
from tests.studies.several import attend, study_of, visit
from tests.studies.visitor import Visitor

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def ids():
    return set(Participant.objects.values_list("recruiter_id", flat=True))


def test_those_who_withdrew_since_stay_away_and_are_counted_once():
    study = make_study("pilot")
    erase(take_part(study, "left-before"))
    leavers = [take_part(study, "left-after"), take_part(study, "")]
    kept = take_part(study, "stays")
    earlier = backup()
    for person in (*leavers, take_part(study, "came-and-left")):
        erase(person)

    for _ in range(2):
        restore_from(earlier)
        assert ids() == {"stays"}
        assert set(Event.objects.values_list("session", flat=True)) == {kept.session_id}
        assert (
            study.withdrawals.count()
            == AuditRecord.objects.filter(action="erase", cohort=study.cohort).count()
            == 4
        )
    for person in ("left-before", "left-after", "came-and-left"):
        assert "You withdrew" in Visitor(study, id=person).text


def test_a_withdrawal_outlives_a_restore_of_the_wrong_file():
    empty = backup()
    person = take_part(study := make_study(), "leaver")
    right = backup()
    erase(person)
    restore_from(empty)
    restore_from(right)
    assert not ids() and "You withdrew" in Visitor(study, id="leaver").text


def test_a_withdrawal_that_left_no_mark_is_known_by_its_hash():
    person = take_part(study := make_study(), "leaver")
    earlier = backup()
    person.learner.delete()  # as the first release did it
    study.withdrawals.create(person_hash=person.person_hash)
    restore_from(earlier)
    assert not ids() and study.withdrawals.count() == 1


def test_erased_progress_accounts_and_imported_copies_stay_erased(verbs, tmp_path):
    users = [User.objects.create_user(name) for name in ("quits", "starts-again", "stays")]
    learners = [Learner.objects.create(user=user) for user in (*users, None)]
    for learner in learners:
        play_to_the_end(start_session(verbs, scripted("EX TP", quiz=False), learner=learner))
    melil("log", "export", "--out", tmp_path / "log.csv")
    melil("log", "import", tmp_path / "log.csv", "--prefix", "copy-")
    earlier, stays = backup(), learners[2].label
    delete_account(users[0])
    erase_progress(learners[1])
    erase_progress(learners[3])
    assert Learner.objects.count() == 2

    assert "left out" in restore_from(earlier)[0]
    assert set(User.objects.values_list("username", flat=True)) == {"starts-again", "stays"}
    assert set(Learner.objects.values_list("label", flat=True)) == {stays, f"copy-{stays}"}


@pytest.fixture
def paying(staff):
    return make_study("paying", staff, bonus={"per_quiz_answer": 2})


def test_nobody_is_paid_twice(paying, staff, staff_client):
    take_part(paying, "finished")
    halfway = take_part(paying, "halfway", cards=1)
    earlier = backup()
    finish(halfway)
    unknown = take_part(paying, "unknown")
    sent = melil("study", "bonuses", "paying")
    number = PaymentBatch.objects.get().pk

    notes = restore_from(earlier)
    assert "kept: 1" in notes[0] and "lacks: 2" in notes[1]
    assert melil("study", "bonuses", "paying", "--again", number) == sent
    finish(Participant.objects.get(recruiter_id="halfway"))
    assert Visitor(paying, id="unknown").stage != "consent"
    assert Visitor(paying, id="a passer-by").get(unknown.get_absolute_url()).code
    take_part(paying, "newcomer")
    due = payments.dues(paying)
    assert [each.participant.recruiter_id for each in due.payments] == ["newcomer"] and not due.overpaid
    assert payments.create_batch(paying, "test").pk > number
    assert paying.participants.counted().count() == 3
    lost = Participant.objects.get(recruiter_id="unknown")
    staff_client.force_login(staff)
    for page in (
        "",
        "bonuses/",
        "live/",
        "live/results/",
        "participants/",
        f"participants/{lost.learner.label}/",
    ):
        assert staff_client.get(f"/studies/{paying.pk}/{page}").status_code == 200, page
    assert lost.learner.label in melil("log", "export", "--format", "participants")


def test_a_visit_that_is_lost_and_taken_again_is_not_paid_again():
    visits = (visit(name, bonus=1) for name in ("first", "second", "third"))
    study = study_of(*visits, name="s", recruiter={"require_id": True})
    known = take_part(study, "known")
    melil("study", "bonuses", "s")
    earlier = backup()
    attend(known, "second")
    unknown = take_part(study, "unknown")
    melil("study", "bonuses", "s")

    restore_from(earlier)
    assert payments.dues(study)[:2] == ([], [])
    assert Visitor(study, path=unknown.get_absolute_url()).ending == "missed_visit"
    assert attend(attend(known, "second"), "third").status == "completed"
    assert payments.dues(study).total == 1


def test_nobody_drops_out_of_a_file_that_is_yet_to_be_downloaded(paying):
    earlier = backup()
    take_part(paying, "unknown")
    payments.create_batch(paying, "test")
    restore_from(earlier)
    assert "unknown,2.00" in payments.batch_file(PaymentBatch.objects.get(), "test")


def test_a_batch_keeps_its_latest_state_whichever_side_has_it(paying):
    take_part(paying)
    batch = payments.create_batch(paying, "test")
    made = backup()
    payments.batch_file(batch, "test")
    restore_from(made)
    assert PaymentBatch.objects.get().downloads == 1 and not payments.dues(paying).payments

    payments.cancel_batch(batch, "test", never_uploaded=True)
    cancelled = backup()
    restore_from(made)
    assert payments.dues(paying).total == Decimal(2)
    PaymentBatch.objects.update(cancelled_at=None)
    restore_from(cancelled)
    assert PaymentBatch.objects.get().cancelled_at


def test_a_payment_that_cannot_be_kept_is_named(staff):
    empty = backup()
    take_part(make_study("later", staff, bonus={"per_quiz_answer": 2}))
    melil("study", "bonuses", "later")
    assert restore_from(empty) == ["later is not in the backup, so its batch of 2.00 went with it."]
    assert not Study.objects.exists() and AuditRecord.objects.filter(action="payment-file").exists()
