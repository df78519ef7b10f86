import pytest

from studies import payments
from studies.design import lifecycle
from tests.backup.test_round_trip import backup, restore_from
from tests.backup.using import melil
from tests.studies.helpers import SHORT, condition, make_study, take_part

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def test_a_prize_is_not_given_again_when_its_winner_is_not_in_the_backup():
    conditions = [condition(protocol=SHORT | {"quiz": True})]
    study = make_study("prized", conditions=conditions, bonus={"top_places": 1, "top_amount": 10})
    take_part(study, "second", right=1)
    earlier = backup()
    take_part(study, "best", right=5)
    lifecycle.change_status(study, "closed", "test")
    assert "best,10.00" in melil("study", "bonuses", "prized")

    restore_from(earlier)
    lifecycle.change_status(study, "closed", "test")
    due = payments.dues(study)
    assert not due.payments and not due.overpaid
    assert "prizes stay as they were given" in due.held_back[0]


def test_a_winner_who_is_in_the_backup_has_lost_nothing():
    study = make_study("prized", bonus={"top_places": 1, "top_amount": 10})
    take_part(study, "best")
    earlier = backup()
    lifecycle.change_status(study, "closed", "test")
    melil("study", "bonuses", "prized")
    assert not any("lacks" in note for note in restore_from(earlier))
    assert payments.dues(study)[:3] == ([], [], [])
