"""Decks unlike the paper's, on every kind of card and under every card policy."""

import pytest

from cards import store
from cards.deck import PRODUCTION, RECOGNITION
from cards.grading import grade
from cards.kinds import MC
from cards.protocol import Protocol
from cards.text import normalise
from students.sessions.answers import submit_answer
from students.sessions.start import start_session
from tests.decks.files import read
from tests.playing import scripted

FILES = {
    "one item": "gato,cat",
    "three items": "gato,cat\nperro,dog\npez,fish",
    "one answer": "ser,to be\nestar,to be",
    "shared answers": "prompt,answer\nser,be\nestar,Be\nhaber,have|be\ntener,have\nir,go\nandar,walk|go",
    "prompts alike": "Sie,you\nsie,she\nsie,they\ner,he",
    "right to left": "כלב,كلب\nחתול,قطة\n1 דג,سمكة (1)",
    "bars": "prompt,answer\nor,a\\|b\na|b,\\\\\nand,a|b",
    "a table": "verb,1sg,2sg,3sg\nput,put,put,puts\nbe,am,are,is",
}
each_deck = pytest.mark.parametrize("name", FILES)
each_direction = pytest.mark.parametrize("direction", [RECOGNITION, PRODUCTION])


def stored(name):
    return store.save_deck(read(FILES[name])[0], "odd")


def play_checking_each_card(session, client):
    """Miss every third card. Type the last of the accepted answers."""
    while card := session.card:
        deck, item = session.deck, session.deck.items[card.item]
        options = [deck.items[option].answer for option in card.options]
        wrong = [option for option in options if not grade(deck, card.item, option).correct]
        if card.kind == MC:
            assert len(set(map(normalise, options))) == len(options) == len(wrong) + 1 > 1
        knows = card.number % 3 != 0
        right = item.answer if card.kind == MC else item.answers[-1]
        session = submit_answer(session, session.step, right if knows else next(iter(wrong), ""))
        assert session.events.latest("sequence").correct in (knows, None)
    assert client.get(session.get_absolute_url()).status_code == 200
    return session


@each_deck
@each_direction
@pytest.mark.parametrize("kind", ["EX", "MC", "TP"])
def test_every_kind_of_card(db, client, name, direction, kind):
    version = stored(name)
    size = len(store.load(version.pk).facing(direction).items)
    protocol = scripted(f"{kind} " * size, direction=direction, explain_errors=True)
    session = start_session(version, protocol, seed=1)
    assert session.deck.items[0].prompt in client.get(session.get_absolute_url()).content.decode()
    assert play_checking_each_card(session, client).cards_done == size


@each_deck
@pytest.mark.parametrize("policy", ["paper", "review", "planner"])
def test_every_policy(db, client, name, policy):
    session = start_session(stored(name), Protocol(cards=7, policy=policy), seed=2)
    assert play_checking_each_card(session, client).cards_done == 7
    assert {event.policy for event in session.events.all()} == {policy}


def test_with_no_wrong_answer_to_offer_a_card_is_typed(db):
    assert start_session(stored("one answer"), scripted("MC")).card.kind == "TP"


def test_in_production_every_word_with_that_meaning_is_right():
    deck = read(FILES["shared answers"])[0].facing(PRODUCTION)
    right = {word for word in ("ser", "estar", "haber", "tener") if grade(deck, 0, word).correct}
    assert right == {"ser", "estar", "haber"}


def test_in_production_the_number_of_a_repeated_prompt_is_not_typed():
    deck = read("banco,bank\nbanco,bench")[0].facing(PRODUCTION)
    assert grade(deck, deck.index_of["bench"], "banco").correct


def test_markup_in_the_key_is_not_typed():
    assert grade(read("I am\tyo&nbsp;so<b>y</b>")[0], 0, "yo soy").correct
