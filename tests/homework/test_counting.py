"""What a pupil is told of how far they are."""

import re

import pytest

from tests.homework.helpers import answer, assign
from tests.playing import right_answer

pytestmark = pytest.mark.django_db


def wrong_at_first():
    asked = set()

    def respond(session):
        is_first = session.card.kind == "TP" and session.card.item not in asked
        asked.update([session.card.item] * is_first)
        return "nonsense" if is_first else right_answer(session)

    return respond


def counters(pupil, sitting, respond):
    found = []
    while sitting.card:
        page = pupil.get(sitting.get_absolute_url(), {"seen": sitting.step}).text
        found.append(tuple(map(int, re.findall(r"(?:Card|Quiz) (\d+) of (\d+)", page)[-1])))
        sitting = answer(sitting, 1, respond)
    return found


@pytest.mark.slow
def test_one_count_runs_through_a_sitting_and_each_miss_adds_a_card(classroom, ana):
    found = counters(ana, ana.begin(assign(classroom, goal="twice")), wrong_at_first())
    assert [position for position, _ in found] == list(range(1, 25))
    assert [total for _, total in found] == [18] * 7 + [19, 20, 21, 22, 23] + [24] * 12


def test_the_count_of_a_test_gives_no_verdict_away(classroom, ana):
    found = counters(ana, ana.begin(assign(classroom, goal="test")), wrong_at_first())
    assert found == [(position, 6) for position in range(1, 7)]


def test_the_ending_has_one_fraction(classroom, ana):
    page = ana.read(ana.do(assign(classroom), wrong_at_first()).get_absolute_url())
    assert "6 of 6 learned" in page and "slipped on 6 items" in page and "items missed" not in page
