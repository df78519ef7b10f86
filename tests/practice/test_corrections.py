"""A teacher corrects a word that the class has practised."""

from dataclasses import replace

import pytest

from cards import store
from cards.deck import PRODUCTION, RECOGNITION
from tests.practice.helpers import VERBS, Person


def correct(teacher):
    first, *rest = VERBS.items
    deck = replace(VERBS, items=(replace(first, prompt="yo parlo"), *rest))
    store.save_deck(deck, "five", owner=teacher)


@pytest.fixture
def pupil(classroom):
    (pupil := Person()).sign_up("ana", classroom.join_path)
    return pupil


def test_the_grid_shows_the_correction_before_the_next_sitting(pupil, teacher):
    pupil.sit()
    assert "yo hablo" in pupil.read("/learn/")
    met = len(pupil.course().schedule.met)
    correct(teacher)
    for address in ("/learn/", "/learn/decks/five/"):
        assert "yo parlo" in pupil.read(address) and "yo hablo" not in pupil.read(address)
    assert len(pupil.course().schedule.met) == met


@pytest.mark.parametrize("direction", [RECOGNITION, PRODUCTION])
def test_the_teachers_figures_show_the_correction_at_once(pupil, teacher, classroom, direction):
    def mistake(session):
        card, items = session.card, session.deck.items
        if card.item:  # so that the first is among the commonest mistakes
            return items[card.item].answer
        return items[max(card.options)].answer if card.options else "no idea"

    pupil.sit(mistake, direction=direction)
    address = f"{classroom.get_absolute_url()}hard/?direction={direction}"
    assert "yo hablo" in Person(teacher).read(address)
    correct(teacher)
    after = Person(teacher).read(address)
    assert "yo parlo" in after and "yo hablo" not in after
