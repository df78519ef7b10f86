"""The one reader of history: what belongs to it, in what order, and how it follows an edit."""

from dataclasses import replace

import pytest

from cards import store
from cards.deck import PRODUCTION, RECOGNITION, Deck
from cards.outcomes import Outcome
from knowledge.observations import lexicon_of, observations
from students.history import History, session_turns
from students.models import Event, Learner, Session
from students.sessions.answers import submit_answer
from students.sessions.start import start_session
from tests.playing import ANIMALS, play_to_the_end, scripted
from tests.synonyms import words

pytestmark = pytest.mark.django_db


@pytest.fixture
def version():
    return store.save_deck(ANIMALS, "animals")


@pytest.fixture
def learner():
    return Learner.objects.create()


def answered(session, *responses):
    for response in responses:
        session = submit_answer(session, session.step, response)
    return session


def edited(version, change):
    deck = store.load(version.pk)
    return store.revise(version.deck, replace(deck, items=tuple(change(list(deck.items)))))


def history(version, direction=RECOGNITION):
    return History(Session.objects.all(), version.pk, direction)


def test_a_turn_has_its_item_time_trial_and_outcome(version):
    answered(start_session(version, scripted("EX TP TP TP")), "", "dog", "cat", "")
    turns = history(version).turns()
    assert [(turn.item, turn.kind, turn.response, turn.outcome) for turn in turns] == [
        (0, "EX", "", Outcome.SHOWN),
        (1, "TP", "dog", Outcome.RIGHT),
        (2, "TP", "cat", Outcome.WRONG),
        (3, "TP", "", Outcome.PASSED),
    ]
    times = Event.objects.order_by("sequence").values_list("served_at", "answered_at")
    assert [(turn.served_at, turn.answered_at) for turn in turns] == list(times)
    traced = observations(ANIMALS, lexicon_of(ANIMALS), turns)
    assert [each.served_at for each in traced] == [turn.served_at for turn in turns]


def test_an_example_and_a_response_without_a_score_end_differently():
    session = answered(words.answer(words.start(), "clear", "potato"), "murky")
    outcomes = [(turn.outcome, turn.awaits_score) for turn in session_turns(session)]
    assert outcomes == [(Outcome.RIGHT, False), (Outcome.WRONG, False), (Outcome.UNSCORED, True)]


def test_an_item_is_followed_through_a_correction_and_a_new_order(version):
    answered(start_session(version, scripted("TP MC", options=6, retry_chance=0)), "cat", "cat")
    later = edited(
        version, lambda items: [*items[:0:-1], replace(items[0], prompt="gata", answers=("puss",))]
    )
    read = history(later)
    first, second = read.turns()
    assert (read.deck.items[first.item].prompt, first.response, first.outcome) == ("gata", "puss", "right")
    assert (read.deck.items[second.item].prompt, second.response, second.outcome) == (
        "perro",
        "puss",
        "wrong",
    )
    assert sorted(second.options) == list(range(6))
    assert {(alike.item, alike.response) for alike in read.first_attempts()} == {(5, "puss"), (4, "puss")}


def test_turns_on_a_dropped_item_are_counted_and_its_option_is_gone(version):
    answered(start_session(version, scripted("TP MC", options=6)), "cat", "dog")
    read = history(edited(version, lambda items: items[1:]))
    [turn] = read.turns()
    assert (sorted(turn.options), read.left_out) == (list(range(5)), 1)


def test_other_decks_directions_and_previews_stay_out(version, learner):
    other = store.save_deck(Deck(ANIMALS.items[:3]), "other")
    for deck, protocol, preview in [
        (version, scripted("EX"), False),
        (version, scripted("EX EX", direction=PRODUCTION), False),
        (version, scripted("EX EX EX"), True),
        (other, scripted("EX EX EX EX"), False),
    ]:
        play_to_the_end(start_session(deck, protocol, learner=learner, preview=preview))
    assert [len(history(version, way).turns()) for way in (RECOGNITION, PRODUCTION)] == [1, 2]
    assert len(History.up_to(Session.objects.get(preview=True)).turns()) == 3
    assert [len(each.turns()) for each in History.by_deck(Session.objects.all())] == [4, 2, 1]


def test_two_tabs_used_by_turns_are_read_in_the_order_answered(version, learner):
    first, second = (start_session(version, scripted("EX EX"), learner=learner) for _ in "ab")
    for session in (first, second, first, second):
        answered(session, "")
    order = [first.pk, second.pk] * 2
    assert [turn.session for turn in history(version).turns()] == order
    assert [[turn.session for turn in turns] for _, turns in history(version).by_learner()] == [order]

    Event.objects.update(answered_at=None)
    assert [turn.session for turn in history(version).turns()] == sorted(order)


def test_counting_and_reading_agree(version):
    for _ in range(3):
        session = start_session(version, scripted("EX MC TP MC TP TP", closed_vocabulary=False))
        play_to_the_end(session, lambda it: it.deck.items[(it.card.options or [2])[0]].answer)
    read = [
        (learner, turn.item, turn.kind, turn.response, turn.outcome)
        for learner, turns in history(version).by_learner()
        for turn in turns
        if turn.attempt == 1
    ]
    counted = [
        each[:5] for each in history(version).first_attempts(by_learner=True) for _ in range(each.times)
    ]
    assert sorted(read) == sorted(counted)
    assert len(read) == 18
