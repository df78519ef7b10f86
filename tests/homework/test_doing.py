"""A pupil does homework, well and badly."""

from collections import Counter
from dataclasses import replace

import pytest
from django.urls import reverse

from cards import store
from cards.deck import Deck
from cards.item import Item
from practice import classes
from practice.parts import Part
from practice.styles import Style
from students.models import Event, Learner, Session
from students.sessions.answers import submit_answer
from tests.homework.helpers import answer, asked, assign, days_pass, edit_deck, grid, pupil
from tests.playing import play_to_the_end
from tests.practice.helpers import missing, prompts

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("goal", "typed"), [("once", 6), ("twice", 12)])
def test_new_items_are_shown_and_then_asked_until_the_goal(classroom, ana, goal, typed):
    assignment = assign(classroom, goal=goal)
    assert "0 of 6 learned" in ana.read("/learn/")
    sitting = ana.do(assignment)
    assert [kind for kind, _ in asked(sitting)] == ["EX"] * 6 + ["TP"] * typed
    assert grid(classroom) == {"ana": ["6 of 6 learned Done"]}
    assert "Homework finished hablar 6 of 6 learned" in ana.read(sitting.get_absolute_url())
    assert "no homework left" in ana.read("/learn/")
    assert ana.begin(assignment) is None


def test_a_large_part_comes_in_even_sittings(classroom, ana):
    assignment = assign(classroom, Part())
    first = ana.do(assignment)
    assert "10 of 30 learned" in (ending := ana.read(first.get_absolute_url())) and "Go on with it" in ending
    rest = [prompts(ana.do(assignment)) for _ in range(2)]
    assert [len(each) for each in rest] == [10, 10]
    assert grid(classroom) == {"ana": ["30 of 30 learned Done"]}


def test_two_tabs_and_tomorrow_get_the_same_sitting(classroom, ana):
    assignment = assign(classroom)
    sitting = answer(ana.begin(assignment), 8)
    days_pass(1)
    assert ana.begin(assignment) == sitting
    assert grid(classroom) == {"ana": ["2 of 6 learned Begun"]}


def test_an_item_that_is_never_right_does_not_hold_the_homework_open(classroom, ana):
    assignment = assign(classroom)
    ana.do(assignment, missing("hablé"))
    assert grid(classroom) == {"ana": ["5 of 6 learned Begun"]}
    assert asked(ana.do(assignment, missing("hablé"))) == [("TP", "yo hablé")] * 4
    assert grid(classroom) == {"ana": ["5 of 6 learned Stuck"]}
    days_pass(9)
    assert "Try the hard ones again" in ana.read("/learn/homework/")
    ana.do(assignment)
    assert grid(classroom) == {"ana": ["6 of 6 learned Done"]}  # and not late


def test_a_test_gives_one_try_and_no_verdict_until_its_end(classroom, ana):
    assignment = assign(classroom, goal="test")
    sitting = answer(ana.begin(assignment), 2, lambda _: "nonsense")
    assert "2 of 6 answered" in ana.read("/learn/")
    play_to_the_end(sitting)
    assert set(sitting.events.values_list("phase", "feedback", "revealed")) == {("quiz", "none", False)}
    assert ana.begin(assignment) is None
    assert grid(classroom) == {"ana": ["4 of 6 right Done"]}
    assert "nonsense" in ana.read(sitting.get_absolute_url())
    assert sitting.get_absolute_url() in ana.get("/learn/homework/").text


def test_leaving_to_take_a_test_again_is_told_to_the_teacher(classroom, ana):
    assignment, learner = assign(classroom, goal="test"), Learner.objects.get()
    ana.do(assignment, missing("habl"))
    classes.leave(classroom, learner)
    assert ana.begin(assignment) is None
    classes.join(classroom, learner)
    assert grid(classroom) == {"ana": ["Not begun · begun before they rejoined"]}
    ana.do(assignment)
    assert grid(classroom) == {"ana": ["6 of 6 right Done · begun before they rejoined"]}


def test_late_work_is_taken_and_marked_and_a_later_pupil_owes_nothing(classroom, ana):
    assignment = assign(classroom)
    days_pass(5)
    ben = pupil(classroom, "ben")
    assert grid(classroom) == {"ana": ["Overdue"], "ben": ["Joined later"]}
    assert "It will be marked late" in ana.read("/learn/")
    assert "no homework left" in ben.read("/learn/")
    ana.do(assignment), ben.do(assignment)
    assert grid(classroom) == {"ana": ["6 of 6 learned Done, late"], "ben": ["6 of 6 learned Done"]}


def test_a_deck_edited_meanwhile_keeps_what_was_done(classroom, ana):
    assignment = assign(classroom, goal="twice")
    old = answer(ana.begin(assignment), 12)  # each is right once
    added = Item("yo hablaba", ("I used to speak",), "hablar", ("V", "PST", "1", "SG"))
    edit_deck(classroom, lambda items: [added, replace(items[0], answers=("I talk",)), *items[2:]])
    new = ana.do(assignment)
    assert Counter(kind for kind, _ in asked(new)) == {"TP": 5}
    assert new.events.filter(answer="I talk").exists()
    assert grid(classroom) == {"ana": ["5 of 5 learned Done"]}
    old = Session.objects.get(pk=old.pk)
    assert submit_answer(old, old.step, "from an old tab").events.count() == 12
    assert "5 of 5 learned" in ana.read(old.get_absolute_url())


def test_homework_whose_items_are_all_deleted_is_not_owed(classroom, ana, tutor):
    assignment = assign(classroom)
    edit_deck(classroom, lambda items: items[6:])
    assert grid(classroom) == {"ana": ["No items left"]}
    assert "Homework" not in ana.read("/learn/")
    assert ana.begin(assignment) is None
    assert "have been deleted" in tutor.read(assignment.get_absolute_url())


def test_it_feeds_practice_and_leaves_its_style_and_its_sitting_alone(classroom, ana):
    ordinary = answer(ana.start(policy="paper", flips="on"), 1)
    style, assignment = ana.course().style, assign(classroom, Part({"lemma is": "comer"}, "comer"))
    homework = answer(ana.begin(assignment), 8)
    course = ana.course()
    assert (course.style, course.unfinished) == (style, ordinary) and style != Style()
    assert set(prompts(homework)) <= {course.deck.items[item].prompt for item in course.schedule.met}


def test_what_a_pupil_has_met_needs_no_example(classroom, ana):
    ana.do(assign(classroom))
    assert {kind for kind, _ in asked(ana.do(assign(classroom)))} == {"TP"}


def test_a_pupil_cannot_overrule_homework(classroom, ana):
    sitting = answer(ana.begin(assign(classroom)), 7, lambda _: "nonsense")
    assert ana.post(reverse("students:amend", args=[sitting.token, 7]), {"wish": "right"}).status_code == 400
    assert grid(classroom) == {"ana": ["0 of 6 learned Begun"]}


def test_an_answer_too_long_to_check_is_marked_as_self_graded(classroom, ana, teacher, tutor):
    items = Item("osmosis", ("water crosses a membrane " * 4,)), Item("H2O", ("water",))
    classes.add_deck(classroom, store.save_deck(Deck(items), "biology", owner=teacher).deck)
    assert "1 answer is too long" in tutor.read(reverse("practice:set-homework", args=[classroom.pk]))
    ana.do(assign(classroom, Part(), deck="biology", goal="test"))
    assert grid(classroom) == {"ana": ["2 of 2 right Done · 1 self-graded"]}


def test_synonyms_count_once_they_are_scored_and_a_miss_comes_back(classroom, ana, teacher):
    words = (Item(word, ("brave",), high_context=f"The {word} knight.") for word in ("doughty", "intrepid"))
    classes.add_deck(classroom, store.save_deck(Deck(tuple(words)), "rare", owner=teacher).deck)
    sitting = ana.do(assignment := assign(classroom, Part(), deck="rare"))
    assert grid(classroom) == {"ana": ["0 of 2 learned Handed in · 2 being scored"]}
    for event in sitting.events.filter(kind="SYN"):
        level = 4 if event.prompt == "doughty" else 1
        event.scores.create(model="staff", level=level, p1=0, p2=0, p3=0, p4=1, confidence=1)
    Session.objects.update(scorings=2)
    assert grid(classroom) == {"ana": ["1 of 2 learned Begun"]}
    assert asked(ana.do(assignment)) == [("SYN", "intrepid")]


def test_deleted_homework_leaves_its_answers_and_its_open_sitting(classroom, ana, tutor):
    sitting = answer(ana.begin(assignment := assign(classroom)), 7)
    tutor.post(f"{assignment.get_absolute_url()}delete/")
    assert "no longer set for you" in ana.read(play_to_the_end(sitting).get_absolute_url())
    assert (ana.begin(assignment), Event.objects.count()) == (None, 12)


def test_only_a_pupil_of_the_class_can_begin_it(classroom, five, teacher):
    other = classes.open_class(teacher, five, "Another")
    assert pupil(other, "ben").begin(assign(classroom)) is None
    assert not Session.objects.exists()
