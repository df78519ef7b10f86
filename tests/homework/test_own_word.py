"""What a pupil says of themselves never passes for a right answer unseen."""

import pytest
from django.urls import reverse

from students.amendments import amend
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
