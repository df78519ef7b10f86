"""Counterbalancing that survives drop-out."""

from collections import Counter
from random import Random

import pytest

from studies.enrolment import cells, places
from tests.studies.helpers import condition, days_pass, enrol, finish, take_part
from tests.studies.several import attend, study_of, visit

pytestmark = pytest.mark.django_db


def counterbalanced(quota, levels, *visits):
    within = [{"name": "list", "levels": list(levels), "assign": "latin"}]
    return study_of(visit("first"), *visits, within=within, conditions=[condition(quota=quota)])


@pytest.mark.slow
def test_simulated_completers_fill_each_cell_equally_though_three_in_ten_leave(monkeypatch):
    """Cell 0 loses the most. People leave in the cards or between visits, and some come back."""
    monkeypatch.setattr(cells, "lottery", rng := Random(3))
    study = counterbalanced(24, "abcd", visit("second", 1, 2))
    fates, idle, returning = Counter(), [], []
    while study.participants.counted().count() < 24:
        while (person := enrol(study, f"p{study.participants.count()}")).status != "full":
            leaves = rng.random() < (0.6 if person.cell == 0 else 0.2)
            fate = rng.choice(["idle", "idle for good", "between"]) if leaves else "stays"
            fates[fate] += 1
            person = finish(person, cards=0 if fate.startswith("idle") else None)
            {"stays": returning, "idle": idle}.get(fate, []).append(person)
            assert max(places.held(study)["only"].values()) <= 6
        days_pass(1.5)
        for person in returning:
            attend(person, "second")
        returning = [finish(idle.pop(0))] if len(idle) > 1 else []
    assert cells.by_cell(study.participants.counted())["only"] == dict.fromkeys(range(4), 6)
    assert 0.25 <= 1 - fates["stays"] / fates.total() <= 0.4
    assert len(fates) == 4


def test_someone_back_in_a_full_cell_does_not_take_another_cells_place():
    study = counterbalanced(2, "ab")
    stays, away = take_part(study, "stays"), take_part(study, "away", cards=0)
    days_pass(1)
    assert take_part(study, "replacement").cell == away.cell != stays.cell
    stays.learner.delete()
    assert finish(away).over_quota
    assert take_part(study, "newcomer").cell == stays.cell
    assert cells.by_cell(study.participants.counted())["only"] == {0: 1, 1: 1}


@pytest.mark.parametrize(
    ("held", "rooms"), [([1, 1, 1], [1, 1, 1]), ([2, 1, 0], [0, 0, 1]), ([2, 1, 1], [0, 0, 0])]
)
def test_a_place_that_does_not_divide_goes_to_one_cell(held, rooms):
    assert [cells.has_room(Counter(dict(enumerate(held))), cell, 3, 4) for cell in range(3)] == rooms
