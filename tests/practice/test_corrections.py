"""A teacher corrects a word that the class has practised."""

from dataclasses import replace

import pytest

from cards import store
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
    met = len(pupil.course().schedule.memories)
    correct(teacher)
    for address in ("/learn/", "/learn/decks/five/"):
        assert "yo parlo" in pupil.read(address) and "yo hablo" not in pupil.read(address)
    assert len(pupil.course().schedule.memories) == met
