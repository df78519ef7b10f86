"""A sitting gets to the items that it announced."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cards import store
from cards.deck import Deck
from cards.item import Item
from cards.play import Play
from cards.policies import Plan, Setup
from cards.protocol import ALWAYS, NEEDED, Protocol
from practice.selection import SittingItems
from practice.sizes import MOST_CARDS
from practice.styles import POLICIES
from students.history import session_turns
from tests.practice.helpers import Person, missing, prompts, wait

WORDS = Deck(tuple(Item(f"word {n}", (f"meaning {n}",)) for n in range(30)))


def played(setup, accuracy):
    play, rng = Play(setup), Random(setup.seed)
    card = play.next_card()
    while card:
        assert "fallback_from" not in (card.reason or {})
        right = card.kind.right_response(setup.deck.items[card.item])
        card = play.answer(card, right if rng.random() < accuracy else "again" * (card.kind == "FLIP"))
    return play.turns


@given(
    st.sampled_from(["review", "paper"]),
    st.tuples(st.integers(0, MOST_CARDS), st.integers(1, 6)),
    st.sampled_from([(True, NEEDED), (False, NEEDED), (False, ALWAYS)]),
    st.sampled_from([0, 0.3, 0.7, 1]),
    st.integers(),
)
def test_however_it_goes_each_review_is_asked_and_each_new_item_taught(policy, sizes, style, accuracy, seed):
    (due, new), (typing, flips) = sizes, style
    chosen = SittingItems(list(range(due)), list(range(due, due + new)), [])
    protocol = Protocol(cards=chosen.cards(typing), quiz=False, policy=policy, retry_chance=0, flips=flips)
    protocol = replace(protocol, kind_mix=protocol.kind_mix if typing else (0.2, 0.8, 0))
    plan = Plan(pool=chosen.review + chosen.new, seen=chosen.review, promised=True)
    turns = played(Setup(WORDS, protocol, seed, plan), accuracy)
    kinds = {item: [turn.kind for turn in turns if turn.item == item] for item in plan.pool}
    assert all(set(own) - {"EX"} for own in kinds.values())
    if flips == NEEDED:
        assert min(len(kinds[item]) for item in chosen.new) >= (3 if typing and policy == "review" else 2)


def test_a_plan_that_promised_nothing_still_spends_its_cards_on_mistakes():
    protocol = Protocol(cards=19, quiz=False, policy="review", retry_chance=0)
    assert len({turn.item for turn in played(Setup(WORDS, protocol, 1, Plan(pool=range(6))), 0)}) < 6


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.slow
def test_a_learner_who_knows_nothing_gets_what_the_page_announced(guest, policy):
    assert "This sitting has 6 new items." in guest.read("/learn/decks/five/")
    assert len(prompts(guest.sit(missing(""), policy=policy, typing="on"), ["MC", "TP"])) == 6
    wait(days=1)
    assert "This sitting has 6 reviews and 6 new items." in guest.read("/learn/decks/five/")
    assert len(prompts(guest.sit(missing("")), ["MC", "TP"])) == 12


@pytest.mark.slow
def test_a_synonym_sitting_brings_every_new_word(db):
    items = tuple(Item(f"rare{n}", (f"plain{n}",), high_context="A telling sentence.") for n in range(20))
    store.save_deck(Deck(items), "five", public=True)
    person = Person()
    for _ in range(3):
        session = person.sit(missing("rare"))
        assert {turn.item for turn in session_turns(session)} == set(session.plan["pool"])
        wait(days=1)


def test_a_learner_who_misses_more_has_more_cards_to_go_back_with(five):
    strong, weak = Person(), Person()
    strong.sit(), weak.sit(missing(""))
    assert weak.start().protocol["cards"] > strong.start().protocol["cards"]
