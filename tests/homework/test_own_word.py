"""What a pupil says of themselves never passes for a right answer unseen."""

import pytest
from django.urls import reverse

from students.amendments import amend
from students.sessions import acting
from students.sessions.answers import find_session
from tests.homework.helpers import answer

pytestmark = pytest.mark.django_db


def told(tutor, classroom):
    pupil = reverse("practice:pupil", args=[classroom.pk, classroom.memberships.get().pk])
    return tutor.read(reverse("practice:roster", args=[classroom.pk])), tutor.read(pupil)


def at_a_typed_card(ana):
    sitting = ana.start()
    while sitting.card.kind != "TP":
        sitting = answer(sitting, 1)
    return sitting


def test_checked_answers_need_no_note(classroom, tutor, ana):
    ana.sit()
    roster, page = told(tutor, classroom)
    assert "on their own word" not in roster and "own word" not in page


def test_flips_are_counted(classroom, tutor, ana):
    answer(ana.start(policy="paper", flips="on"), 3)
    roster, page = told(tutor, classroom)
    assert "3 on their own word" in roster and "3 flip cards that they graded right" in page


def test_an_overruled_verdict_is_counted_and_so_is_what_it_lets_through_later(classroom, tutor, ana):
    sitting = at_a_typed_card(ana)
    step = sitting.step
    amend(sitting := answer(sitting, 1, lambda _: "anything"), step, "accept")
    assert "1 answer marked wrong, of which they said “I was right”" in told(tutor, classroom)[1]
    event = sitting.events.get(sequence=step)
    event.pk, event.sequence, event.card, event.correct = None, 900, 900, True  # as the same answer, later
    event.save()
    roster, page = told(tutor, classroom)
    assert "2 on their own word" in roster and "1 answer that only their own additions accept" in page


def test_a_right_answer_after_undoing_a_miss_is_counted_and_so_is_i_know_this(classroom, tutor, ana):
    sitting = answer(at_a_typed_card(ana), 1, lambda _: "anything")
    sitting = answer(acting.undo(find_session(sitting.token), sitting.step), 1)
    acting.set_aside(find_session(sitting.token), sitting.step, acting.KNOW)
    roster, page = told(tutor, classroom)
    assert "1 on their own word" in roster and "1 “I know this”" in roster
    assert "1 right answer given after undoing a miss; 1 item of which they said" in page
