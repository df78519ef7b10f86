"""A teacher sets homework, and reads how it went."""

import csv
import io
from datetime import UTC, date, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from cards.item import Item
from practice.assignments import dates, preview
from practice.models import Assignment
from practice.parts import Part
from practice.views import assigning
from tests.homework.helpers import answer, assign, days_pass, edit_deck, fields, grid, in_days, pupil
from tests.practice.helpers import missing

pytestmark = pytest.mark.django_db


def new(classroom):
    return reverse("practice:set-homework", args=[classroom.pk])


def test_the_preview_shows_the_very_items_that_are_set(classroom, tutor):
    wanted = fields(Part(), sample=4, direction="production", goal="test")
    shown = tutor.get(new(classroom), wanted | {"preview": "", "due_on": ""})
    assert "4 items, about 1 minute" in " ".join(shown.text.split())
    assignment = assign(classroom, Part(), sample=4, direction="production", goal="test")
    assert [item.id for item in shown.context["preview"].items] == assignment.items
    assert assignment.title == "Five verbs"


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({"due_on": "2020-01-01"}, "That day has passed"),
        ({"due_on": "9999-12-31"}, "Check the year"),
        ({"part": "{"}, "not a part of a deck"),
        ({"part": Part({"lemma is": "ir"}, "ir").value}, "no items"),
        ({"part": ""}, "Choose a smaller part"),
        ({"goal": "drill"}, "valid choice"),
    ],
)
def test_a_bad_form_says_why_and_keeps_what_was_typed(classroom, tutor, monkeypatch, given, error):
    monkeypatch.setattr(preview, "MOST_ITEMS", 20)
    page = tutor.post(new(classroom), fields(title="My own name") | given).text
    assert error in page and "My own name" in page
    assert not Assignment.objects.exists()


def test_homework_is_only_on_the_decks_of_the_class(classroom, tutor, verbs):
    assert tutor.post(new(classroom), fields(deck="verbs")).status_code == 400


def test_what_it_asks_can_change_until_a_pupil_begins(classroom, tutor, ana):
    assignment = assign(classroom)
    edit = f"{assignment.get_absolute_url()}edit/"
    tutor.post(edit, fields(goal="test"))
    ana.do(assignment)
    assert "has begun it meanwhile" in tutor.post(edit, fields(goal="twice")).text
    tutor.post(edit, {"due_on": in_days(9), "title": "Speaking"})
    assert Assignment.objects.values_list("goal", "title", "due_on").get() == ("test", "Speaking", in_days(9))


def test_a_new_date_forgives_lateness_and_brings_in_no_new_items(classroom, tutor, ana):
    begun, untouched = assign(classroom), assign(classroom, Part())
    days_pass(5)
    ana.do(begun)
    edit_deck(classroom, lambda items: [*items, Item("hola", ("hello",))])
    tutor.post(f"{begun.get_absolute_url()}edit/", {"due_on": in_days(2)})
    tutor.post(f"{untouched.get_absolute_url()}edit/", fields(Part(), due_on=in_days(1)))
    assert grid(classroom) == {"ana": ["6 of 6 learned Done", "Not begun"]}
    assert len(Assignment.objects.get(pk=untouched.pk).items) == 30


def test_a_date_is_the_teachers_and_is_shown_on_the_pupils_clock(classroom, tutor):
    tutor.cookies["zone"] = "Europe/Madrid"
    tutor.post(new(classroom), fields())
    assignment = Assignment.objects.get()
    assignment.due_on, now = date(2027, 1, 8), datetime(2027, 1, 4, 12, tzinfo=UTC)
    assert dates.deadline(assignment) == datetime(2027, 1, 9, 3, tzinfo=UTC)
    told = [dates.due_in_words(assignment, zone, now) for zone in ("Europe/Paris", "", "America/Chicago")]
    assert told == ["Fri 8 Jan", "Fri 8 Jan", "Fri 8 Jan, 21:00"]
    assert dates.due_in_words(assignment, "", datetime(2027, 1, 9, 1, tzinfo=UTC)) == "today"


def test_a_cell_leads_to_the_answers_and_every_fraction_says_what_it_counts(classroom, tutor, ana):
    assignment = assign(classroom, goal="test")
    answer(answer(ana.begin(assignment), 1, lambda _: "<b>guess</b>"), 5)
    address = f"{assignment.get_absolute_url()}{classroom.memberships.get().pk}/"
    assert f'href="{address}"' in tutor.get(classroom.get_absolute_url()).text
    assert "5 of 6 right" in (page := tutor.read(address)) and "Wrong <b>guess</b>" in page
    assert "1 of 1 wrong" in tutor.read(assignment.get_absolute_url())


def test_the_csv_has_plain_numbers_and_nothing_that_a_spreadsheet_would_run_or_convert(classroom, tutor):
    assignment = assign(classroom, goal="test", title="=1+1")
    assign(classroom, title="=1+1")
    pupil(classroom, "3-6").do(assignment, missing("hablé"))
    pupil(classroom, "@ana"), pupil(classroom, "may12"), pupil(classroom, "mayra")
    content = tutor.get(reverse("practice:gradebook-csv", args=[classroom.pk])).content
    headings, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert headings[2] == f"'=1+1 (due {assignment.due_on}): items right"
    assert len(set(headings)) == len(headings)
    by_name = {row[0]: row[1:5] for row in rows}
    assert set(by_name) == {"'3-6", "'@ana", "'may12", "mayra"}
    assert (by_name["'3-6"], by_name["mayra"]) == (["Done", "5", "6", "1"], ["Not begun", "", "6", ""])


def test_the_grid_reads_no_events_twice_and_no_more_queries_for_more_cells(classroom, tutor, ana):
    def queries():
        tutor.get(classroom.get_absolute_url())
        with CaptureQueriesContext(connection) as made:
            tutor.get(classroom.get_absolute_url())
        assert not any("students_event" in each["sql"] for each in made)
        return len(made)

    ana.do(assign(classroom, goal="test"))
    few, ben = queries(), pupil(classroom, "ben")
    for _ in range(2):
        ben.do(assign(classroom, goal="test"))
    assert queries() == few


def test_earlier_homework_has_a_page_of_its_own(classroom, tutor, ana, monkeypatch):
    monkeypatch.setattr(assigning, "_COLUMNS", 1)
    earlier = assign(classroom, due_on=in_days(1))
    assign(classroom)
    [column] = tutor.get(classroom.get_absolute_url(), {"earlier": 2}).context["columns"]
    assert column.assignment == earlier


def test_a_teachers_replay_leads_back_to_the_pupil(classroom, tutor, ana):
    sitting = ana.do(assign(classroom))
    back = reverse("practice:pupil", args=[classroom.pk, classroom.memberships.get().pk])
    assert f'href="{back}?deck=five' in tutor.get(reverse("knowledge:session", args=[sitting.pk])).text
