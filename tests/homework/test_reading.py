"""What a teacher takes in at a glance."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.homework.helpers import answer, assign, grid, pupil
from tests.practice.helpers import missing

pytestmark = pytest.mark.django_db


def test_names_are_listed_before_any_homework_and_in_order_whatever_their_case(classroom, ana):
    pupil(classroom, "Zed"), pupil(classroom, "Ben")
    assert list(grid(classroom)) == ["ana", "Ben", "Zed"]


def test_a_test_that_went_badly_stands_out_and_the_average_is_of_finished_ones(classroom, tutor, ana):
    test = assign(classroom, goal="test")
    ana.do(test, missing("yo", "hablas"))
    pupil(classroom, "ben").do(test)
    answer(pupil(classroom, "cai").begin(test), 1)
    rows = tutor.get(classroom.get_absolute_url()).context["rows"]
    assert [cell.tone for _, [cell] in rows] == ["warn", "good", ""]
    assert "On average they had 3.5 of 6 right" in tutor.read(test.get_absolute_url())


def test_the_same_answer_again_takes_one_line(classroom, tutor, ana):
    ana.do(assignment := assign(classroom), missing("hablé"))
    page = tutor.read(f"{assignment.get_absolute_url()}{classroom.memberships.get().pk}/")
    assert "Wrong (did not know) 4 times" in page


def test_a_replay_is_on_the_teachers_clock(classroom, tutor, ana):
    sitting = ana.do(assign(classroom, goal="test"))
    sitting.events.update(answered_at="2027-01-04T12:00Z")
    tutor.cookies["zone"] = "Europe/Madrid"
    page = tutor.read(reverse("knowledge:session", args=[sitting.pk]))
    assert "Mon 4 Jan, 13:00" in page and "Model" not in page


def test_a_pupil_is_told_that_the_next_homework_is_a_test(classroom, ana):
    assign(classroom, goal="test")
    assert "Begin a test: hablar" in ana.read(ana.do(assign(classroom)).get_absolute_url())


def test_a_name_is_one_line_that_can_be_seen(classroom, tutor):
    assert assign(classroom, title="\u200b").title == "hablar"
    assert assign(classroom, title="\u202eWeek\n1").title == "Week 1"
    assert "is required" in tutor.post(reverse("practice:classes"), {"name": "\u200b", "deck": "five"}).text


def test_more_wrong_answers_take_no_more_queries(classroom, tutor, ana):
    def queries():
        with CaptureQueriesContext(connection) as made:
            tutor.get(reverse("practice:suggested", args=[classroom.pk]))
        return len(made)

    sitting = answer(ana.begin(assign(classroom, goal="test")), 1, lambda _: "nonsense")
    few = min(queries(), queries())
    answer(sitting, 4, lambda _: "nonsense")
    assert queries() == few
