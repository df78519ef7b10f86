from contextlib import suppress
from decimal import Decimal

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from cards.errors import InputError
from students.models import AuditRecord
from studies import payments
from studies.design import lifecycle
from studies.enrolment import steps
from studies.enrolment.withdrawal import erase
from studies.models import PaymentBatch
from studies.monitor import exclusion
from synonyms import scores
from tests.monitor.test_live import walk_away
from tests.studies.helpers import answer_cards, condition, take_part
from tests.studies.test_payments import next_file, paying

pytestmark = pytest.mark.django_db

SYNONYMS = condition(deck="rare-words", protocol={"policy": "synonyms", "cards": 3, "quiz_trained": 3})


def grade(person, levels, staff):
    for event, level in zip(person.session.events.order_by("sequence"), (1, 1, 1, *levels), strict=True):
        scores.correct([event.pk], level, staff)


def overpaid(study):
    found = payments.dues(study).overpaid
    return [(each.payment.participant.recruiter_id, str(each.sent), str(each.earned)) for each in found]


def close(study):
    lifecycle.change_status(study, "closed", "test")


def test_someone_excluded_before_the_first_download_is_not_in_it():
    study = paying(per_quiz_answer=1)
    take_part(study, "anna", right=2)
    cheat = take_part(study, "cheat", right=5)
    batch = payments.create_batch(study, "test")
    exclusion.exclude(cheat, "took notes", "test")
    assert payments.batch_file(batch, "test") == "anna,2.00\n"
    assert (batch.people, batch.total, overpaid(study)) == (1, 2, [])
    exclusion.include(cheat, "test")
    assert next_file(study) == "cheat,5.00\n"


@pytest.mark.parametrize("remove", [erase, lambda person: exclusion.exclude(person, "a bot", "test")])
def test_a_prize_that_was_never_downloaded_passes_to_the_next(remove):
    study = paying(top_places=1, top_amount=10)
    take_part(study, "second", right=2)
    first = take_part(study, "first", right=5)
    close(study)
    batch = payments.create_batch(study, "test")
    remove(first)
    with pytest.raises(InputError, match="is cancelled"):
        payments.batch_file(batch, "test")
    assert study.payment_batches.get().cancelled_at
    assert next_file(study) == "second,10.00\n"


def test_a_downloaded_file_never_changes_and_is_cancelled_only_on_the_experimenters_word():
    study = paying(per_quiz_answer=1)
    take_part(study, "anna", right=2)
    cheat = take_part(study, "cheat", right=5)
    batch = payments.create_batch(study, "test")
    unaware, first = PaymentBatch.objects.get(), payments.batch_file(batch, "test")
    exclusion.exclude(cheat, "took notes", "test")
    assert payments.batch_file(batch, "test") == first
    assert overpaid(study) == [("cheat", "5.00", "0.00")]

    with pytest.raises(InputError, match="may have been paid"):
        payments.cancel_batch(unaware, "test")
    assert not payments.dues(study).payments
    for _ in range(2):
        payments.cancel_batch(batch, "test", never_uploaded=True)
    assert AuditRecord.objects.filter(action="payment-cancel").count() == 1
    with pytest.raises(InputError, match="is cancelled"):
        payments.batch_file(unaware, "test")
    assert (next_file(study), overpaid(study)) == ("anna,2.00\n", [])


def test_of_a_download_and_a_cancellation_at_once_only_one_happens(at_once):
    study = paying(per_quiz_answer=1)
    take_part(study, "anna")
    payments.create_batch(study, "test")

    def click(action):
        with suppress(InputError):
            action(PaymentBatch.objects.get(), "test")

    at_once(click, [payments.batch_file, payments.cancel_batch])
    batch = PaymentBatch.objects.get()
    assert bool(batch.downloads) != bool(batch.cancelled_at)


def test_prizes_wait_for_an_idle_person_who_then_wins():
    study = paying(top_places=1, top_amount=10)
    take_part(study, "early", right=2)
    idle = take_part(study, "idle", cards=1)
    walk_away(idle)
    close(study)
    with pytest.raises(InputError, match="wait for 1 idle person"):
        next_file(study)
    answer_cards(idle.session)
    steps.caught_up(idle)
    assert next_file(study) == "idle,10.00\n"


def test_whoever_wins_after_the_wait_was_ended_is_paid_too():
    study = paying(top_places=1, top_amount=10)
    take_part(study, "early", right=2)
    idle = take_part(study, "idle", cards=1)
    walk_away(idle)
    with pytest.raises(InputError, match="once the study is closed"):
        payments.create_batch(study, "test", without_idle=True)
    close(study)
    batch = payments.create_batch(study, "test", without_idle=True)
    assert payments.batch_file(batch, "test") == "early,10.00\n"
    answer_cards(idle.session)
    steps.caught_up(idle)
    assert (next_file(study), overpaid(study)) == ("idle,10.00\n", [("early", "10.00", "0.00")])


def test_a_corrected_grade_is_topped_up_or_shown_as_overpaid(staff, admin_client):
    study = paying(conditions=[SYNONYMS], per_quiz_answer=1)
    anna, page = take_part(study, "anna"), f"/studies/{study.pk}/bonuses/"
    grade(anna, (4, 1, 1), staff)
    assert next_file(study) == "anna,1.00\n"
    grade(anna, (4, 3, 3), staff)
    assert "Top-up" in admin_client.get(page).text
    batch = payments.create_batch(study, "test")
    grade(anna, (4, 3, 2), staff)
    assert payments.batch_file(batch, "test") == "anna,1.00\n"
    assert "Overpaid" not in admin_client.get(page).text
    grade(anna, (1, 1, 3), staff)
    assert overpaid(study) == [("anna", "2.00", "1.00")]
    assert "Overpaid" in admin_client.get(page).text
    grade(anna, (4, 4, 1), staff)
    assert not payments.dues(study).payments


def test_a_corrected_grade_moves_a_prize(staff):
    study = paying(conditions=[SYNONYMS], top_places=1, top_amount=10)
    anna, ben = take_part(study, "anna"), take_part(study, "ben")
    grade(anna, (4, 4, 1), staff)
    grade(ben, (4, 1, 1), staff)
    close(study)
    assert next_file(study) == "anna,10.00\n"
    grade(ben, (4, 4, 1), staff)
    assert (next_file(study), overpaid(study)) == ("ben,5.00\n", [("anna", "10.00", "5.00")])


def test_the_page_cancels_a_batch(admin_client):
    study = paying(per_quiz_answer=1)
    take_part(study, "anna")
    next_file(study)
    cancel = f"/studies/{study.pk}/bonuses/{study.payment_batches.get().pk}/cancel/"
    assert "may have been paid" in admin_client.post(cancel, follow=True).text
    shown = admin_client.post(cancel, {"never_uploaded": "on"}, follow=True).text
    assert "Cancelled" in shown and "Make a payment file" in shown


@pytest.mark.slow
def test_prizes_in_an_earlier_releases_file_are_not_given_again(transactional_db):
    study = paying(per_quiz_answer=1, top_places=1, top_amount=10)
    take_part(study, "second", right=2)
    first = take_part(study, "first", right=5)
    close(study)
    next_file(study)
    erase(first)
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes()
    before = executor.migrate([("studies", "0002_rehearsals_and_delayed_address")]).apps
    before.get_model("studies", "PaymentBatch").objects.update(settles_top_prizes=True)
    MigrationExecutor(connection).migrate(latest)
    assert study.payment_batches.get().prizes == Decimal(15)
    assert not payments.dues(study).payments
