from collections import Counter
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from benchmarks.fit.data import invented_deck
from cards.blocks.script import quiz_on
from cards.deck import Deck
from cards.errors import InputError
from cards.item import Item
from cards.play import Play
from cards.policies import Plan, Setup
from cards.protocol import Protocol
from knowledge.planning.policy import Planner
from knowledge.planning.rollout import play_session, simulate
from models_pkt.events import EX, MC, TP
from models_pkt.personal import starter
from models_pkt.simulation import SimulatedLearner
from tests.pkt.logs import DECK


def planned(deck=DECK, cards=10, plan=None, mix=(0.2, 0.4, 0.4), **settings):
    protocol = Protocol(cards=cards, policy="planner", kind_mix=mix, policy_settings=settings)
    return Setup(deck, protocol, 3, Plan(**{"model": "shipped-2"} | (plan or {})))


def training_cards(setup, learners=2):
    sessions = simulate(starter(setup.deck), setup, learners)
    return [[event for event in each if event.attempt == 1 and not event.quiz] for each in sessions]


def played(setup, count, script=None):
    play = Play(setup, script=script)
    card = play.next_card()
    while len(play.turns) < count:
        card = play.answer(card, setup.deck.items[card.item].answer)
    return play


def test_a_session_keeps_to_its_mix_and_never_shows_a_quiz_item():
    for cards in training_cards(planned(exploration=0.3)):
        assert Counter(event.kind for event in cards) == {EX: 2, MC: 4, TP: 4}
        assert cards[0].kind == EX
        offered = {option for event in cards if event.kind == MC for option in event.options}
        assert not (offered | {event.prompt for event in cards}) & set(DECK.quiz)


def test_it_asks_to_type_only_words_that_were_met_and_repeats_no_phrase_at_once():
    for cards in training_cards(planned(exploration=0)):
        assert all(first.prompt != second.prompt for first, second in pairwise(cards))
        for place, event in enumerate(cards):
            earlier = {DECK.items[each.prompt].lemma for each in cards[:place]}
            assert event.kind != TP or DECK.items[event.prompt].lemma in earlier


def test_examples_are_neither_left_to_the_end_nor_repeated_unasked():
    setup = planned(cards=30, plan={"pool": list(DECK.training[:8])}, exploration=0)
    for cards in training_cards(replace(setup, protocol=replace(setup.protocol, quiz=False)), 4):
        assert sum(event.kind == EX for event in cards[:25]) >= 3
        for item in setup.pool:
            assert (EX, EX) not in pairwise(event.kind for event in cards if event.prompt == item)


def test_free_choice_leaves_the_shares_but_not_for_a_kind_that_has_none():
    [cards] = training_cards(planned(mix=(0.5, 0.5, 0), free_choice=True, cards=20), 1)
    kinds = Counter(event.kind for event in cards)
    assert not kinds[TP]
    assert kinds[MC] != 10


def test_the_logged_probability_is_how_often_the_card_comes():
    setup = planned(exploration=0.5, plan={"pool": [0, 1, 6]})
    play = played(setup, 2)
    choices = [play.policy_block.policy.choose(play.turns, Random(seed)) for seed in range(400)]
    logged = {(each.item, each.kind): each.probability for each in choices}
    counts = Counter((each.item, each.kind) for each in choices)
    assert sum(logged.values()) == pytest.approx(1)
    assert [counts[card] / 400 for card in logged] == pytest.approx(list(logged.values()), abs=0.06)
    assert {each.reason["explored"] for each in choices} == {True, False}


def test_it_does_not_know_which_items_the_quiz_asks():
    def cards(quiz):
        return [
            turn.item for turn in played(planned(), 8, quiz_on(quiz, planned().protocol, training=True)).turns
        ]

    assert cards([0]) == cards([17])


@pytest.mark.parametrize("model", ["shipped-1", "shipped-2"])
def test_a_choice_is_the_same_when_the_session_is_read_afresh(model):
    for turns in range(1, 9):
        play = played(planned(plan={"model": model}, exploration=0), turns)
        assert Play(play.setup, play.turns).next_card() == play.next_card()


def test_without_a_quiz_it_teaches_for_tomorrow():
    def tomorrow(policy):
        protocol = Protocol(cards=14, quiz=False, policy=policy, reveal_chance=1, choice_reveal_chance=1)
        states = [starter(DECK).start() for _ in range(20)]
        for state, history in zip(states, simulate(starter(DECK), Setup(DECK, protocol, 1), 20), strict=True):
            state.extend(history)
        return np.mean([state.knowledge(24) for state in states])

    assert tomorrow("planner") > 1.1 * tomorrow("random")


def test_it_teaches_simulated_learners_more_than_a_random_order():
    def knowledge(setup):
        model, every = starter(DECK), starter(DECK).deck.every_answer
        chances = []
        for history in simulate(model, setup, 20):
            state = model.start()
            state.extend(history[: -len(DECK.quiz)])
            chances += [state.chance(item, TP, every) for item in range(len(DECK.items))]
        return np.mean(chances)

    setup = planned(cards=14)
    assert knowledge(setup) > 1.05 * knowledge(replace(setup, protocol=Protocol(cards=14, policy="random")))


@pytest.mark.parametrize("pool", [[], [1500], list(range(100, 112))], ids=len)
def test_a_large_deck_is_planned_within_its_pool(pool):
    [cards] = training_cards(planned(invented_deck(2000), 6, {"pool": pool}), 1)
    assert len(cards) == 6
    assert not pool or {event.prompt for event in cards} <= set(pool)
    assert all(len(event.options) == 5 for event in cards if event.kind == MC)


def test_an_accepted_answer_is_never_a_distractor():
    pairs = [("a", ("big", "large")), ("b", ("large",)), ("c", ("Big",)), ("d", ("small",)), ("e", ("red",))]
    deck = Deck(tuple(Item(*pair) for pair in pairs))
    [cards] = training_cards(planned(deck, 8, {"pool": [0]}, (0, 1, 0), exploration=0), 1)
    assert {frozenset(event.options.tolist()) for event in cards} == {frozenset({0, 3, 4})}


def test_a_failure_falls_back_to_the_papers_policy_with_a_record():
    setup = planned(plan={"model": "shipped-99"})
    card = Play(setup).next_card()
    assert (card.policy, card.reason["fallback_from"]) == ("paper", "planner")
    with pytest.raises(InputError, match="release 99"):
        play_session(SimulatedLearner(starter(DECK), Random(0)), setup)


@pytest.mark.parametrize(
    "given",
    [
        {"explore": 1},
        {"exploration": 2},
        {"exploration": "a"},
        {"free_choice": 1},
        {"fit": 2**40},
        {"fit": 1.5},
    ],
)
def test_bad_settings_are_refused_by_name(given):
    with pytest.raises(InputError, match=next(iter(given))):
        Planner.read_settings(Protocol(policy_settings=given))
