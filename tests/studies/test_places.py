from collections import Counter
from datetime import timedelta
from random import Random

import pytest
from django.db.models import F
from django.utils import timezone

from students.models import Learner, Session
from studies.enrolment import arrival, places, steps
from studies.enrolment.withdrawal import erase
from studies.models import Participant
from studies.monitor import exclusion
from tests.studies.helpers import answer_cards, condition, enrol, finish, make_study, take_part
from tests.studies.visitor import Visitor

pytestmark = pytest.mark.django_db


def two_conditions(first, second, **changes):
    return make_study(conditions=[condition("a", quota=first), condition("b", quota=second)], **changes)


def an_hour_passes():
    for model in (Participant, Session):
        model.objects.update(active_at=F("active_at") - timedelta(hours=1))


def test_simultaneous_arrivals_fill_the_quotas_exactly(at_once):
    study = two_conditions(6, 6)
    waiting = [arrival.arrive(study, arrival.Arrival(f"p{number}")) for number in range(20)]
    at_once(lambda participant: steps.give_consent(participant, True), waiting)
    assert Counter(study.participants.values_list("status", "condition")) == {
        ("active", "a"): 6,
        ("active", "b"): 6,
        ("full", ""): 8,
    }


def test_one_person_clicking_six_times_gets_one_record_and_one_session(at_once):
    study = make_study()
    addresses = at_once(
        lambda _: Visitor(study, id="anna", secret="s").agree().post(stage="instructions").address, range(6)
    )
    assert len(set(addresses)) == Learner.objects.count() == Session.objects.count() == 1


def test_assignment_is_balanced_after_every_pair_and_not_in_a_fixed_order():
    study = two_conditions(0, 0)
    pairs = [
        enrol(study, f"x{number}").condition + enrol(study, f"y{number}").condition for number in range(30)
    ]
    assert set(pairs) == {"ab", "ba"}


def test_unequal_quotas_fill_in_proportion():
    study = two_conditions(20, 10)
    assert Counter(enrol(study, f"p{number}").condition for number in range(9)) == {"a": 6, "b": 3}


def test_completed_counts_meet_the_quotas_despite_drop_out_that_favours_one_condition():
    study, rng, number = two_conditions(10, 10), Random(1), 0
    while study.participants.counted().count() < 20:
        participant = enrol(study, f"p{(number := number + 1)}")
        if participant.status == "full":
            an_hour_passes()
        else:
            finish(
                participant, cards=1 if rng.random() < {"a": 0.5, "b": 0.1}[participant.condition] else None
            )
    assert [row.completed for row in places.tally(study)] == [10, 10]
    assert sum(row.abandoned for row in places.tally(study)) >= 5
    assert enrol(study, "late").status == "full"


def test_answering_cards_keeps_a_place_and_wins_it_back():
    study = make_study(conditions=[condition(quota=1)])
    slow = take_part(study, "slow", cards=0)
    an_hour_passes()
    assert places.tally(study)[0][1:] == (0, 0, 1)
    answer_cards(slow.session, cards=1)
    assert enrol(study, "next").status == "full"


def test_someone_whose_place_was_given_away_still_finishes_but_beyond_the_quota():
    study = make_study(conditions=[condition(quota=1)])
    away = take_part(study, "away", cards=1)
    an_hour_passes()
    replacement = take_part(study, "replacement")
    away = finish(away)
    assert (away.status, away.over_quota) == ("completed", True)
    assert list(study.participants.counted()) == [replacement]


def test_a_full_study_says_so_at_once_and_admits_that_person_when_there_is_room():
    study = make_study(conditions=[condition(quota=1)], recruiter={"codes": {"full": "FULL"}})
    take_part(study, "first")
    second = Visitor(study, id="second")
    assert (second.ending, second.code) == ("full", "FULL")
    places.set_quotas(study, {"only": 2}, "test")
    assert second.enter().agree().play().ending == "completed"


def test_exclusion_frees_a_place():
    study = make_study(conditions=[condition(quota=1)])
    take_part(study, "careless")
    Participant.objects.update(excluded_at=timezone.now(), exclusion_reason="Too fast")
    assert not take_part(study, "careful").over_quota


@pytest.mark.parametrize("noticed_at_the_cards", [True, False])
def test_someone_back_from_being_idle_never_displaces_their_replacement(noticed_at_the_cards):
    study = make_study(conditions=[condition(quota=1)])
    away = take_part(study, "away", cards=0)
    an_hour_passes()
    replacement = take_part(study, "replacement", cards=1)
    if noticed_at_the_cards:
        answer_cards(away.session, cards=1)
        places.tally(study)
    assert finish(away).over_quota
    assert list(study.participants.counted()) == []
    assert [finish(replacement)] == list(study.participants.counted())


@pytest.mark.parametrize("opening", ["more places", "no limit", "exclusion", "withdrawal", "idleness"])
def test_a_place_that_opens_goes_to_whoever_finished_first_over_the_quota(opening):
    study = make_study(conditions=[condition(quota=1)])
    away = []
    for name in ("second", "first"):
        away.insert(0, take_part(study, name, cards=1))
        an_hour_passes()
    holder = take_part(study, "holder", cards=1)
    first, second = map(finish, away)
    {
        "more places": lambda: places.set_quotas(study, {"only": 2}, "test"),
        "no limit": lambda: places.set_quotas(study, {"only": 0}, "test"),
        "exclusion": lambda: exclusion.exclude(holder, "Too fast", "test"),
        "withdrawal": lambda: erase(holder),
        "idleness": an_hour_passes,
    }[opening]()
    assert (enrol(study, "newcomer").status == "full") == (opening != "no limit")
    assert set(study.participants.counted()) == ({first, second} if opening == "no limit" else {first})


def test_someone_readmitted_waits_behind_whoever_took_their_place():
    study = make_study(conditions=[condition(quota=1)])
    doubted = take_part(study, "doubted")
    exclusion.exclude(doubted, "Too fast", "test")
    replacement = take_part(study, "replacement", cards=1)
    exclusion.include(doubted, "test")
    assert [finish(replacement)] == list(study.participants.counted())
