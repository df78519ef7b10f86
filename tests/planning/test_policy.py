from collections import Counter
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from benchmarks.fit.data import invented_deck
from cards import play
from cards.deck import Deck, Item
from cards.errors import InputError
from cards.policies import Setup
from cards.protocol import Protocol
from knowledge.planning import beliefs, policy
from knowledge.planning.options import Options
from knowledge.planning.rollout import simulate
from models_pkt.events import EX, MC, TP
from models_pkt.personal import starter
from tests.pkt.logs import DECK


def planned(deck=DECK, cards=10, plan=None, mix=(0.2, 0.4, 0.4), **settings):
    protocol = Protocol(cards=cards, policy="planner", kind_mix=mix, policy_settings=settings)
    return Setup(deck, protocol, 3, {"model": "shipped-1"} | (plan or {}))


def training_cards(setup, learners=2):
    sessions = simulate(starter(setup.deck), setup, learners)
    return [[event for event in each if event.attempt == 1 and not event.quiz] for each in sessions]


def turns_of(setup, count):
    turns, card = [], play.next_card(setup, [])
    while len(turns) < count:
        turn, card = play.answer(setup, turns, card, setup.deck.items[card.item].answer)
        turns.append(turn)
    return turns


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


def test_free_choice_leaves_the_shares_but_not_for_a_kind_that_has_none():
    [cards] = training_cards(planned(mix=(0.5, 0.5, 0), free_choice=True, cards=20), 1)
    kinds = Counter(event.kind for event in cards)
    assert not kinds[TP]
    assert kinds[MC] != 10


def test_the_logged_probability_is_how_often_the_card_comes():
    setup = planned(exploration=0.5, plan={"pool": [0, 1, 6]})
    turns = turns_of(setup, 2)
    choices = [policy.choose(setup, turns, Random(seed)) for seed in range(400)]
    logged = {(each.item, each.kind): each.probability for each in choices}
    counts = Counter((each.item, each.kind) for each in choices)
    assert sum(logged.values()) == pytest.approx(1)
    assert [counts[card] / 400 for card in logged] == pytest.approx(list(logged.values()), abs=0.06)
    assert {each.reason["explored"] for each in choices} == {True, False}


def test_it_does_not_know_which_items_the_quiz_asks():
    def cards(quiz):
        return [turn.item for turn in turns_of(planned(plan={"quiz": quiz}), 8)]

    assert cards([0]) == cards([17])


def test_a_choice_is_the_same_whatever_the_process_last_saw():
    setup = planned(exploration=0)
    turns = turns_of(setup, 6)
    warm = policy.choose(setup, turns, Random(0))
    lost_race = [*turns[:-1], turns[-1]._replace(kind="TP", options=(), response="", correct=False)]
    assert policy.choose(setup, lost_race, Random(0)).reason != warm.reason
    assert policy.choose(setup, turns, Random(0)) == warm
    beliefs._kept.clear()
    assert policy.choose(setup, turns, Random(0)) == warm


def test_it_teaches_simulated_learners_more_than_a_random_order():
    def knowledge(setup):
        model, every = starter(DECK), starter(DECK).deck.every_answer
        chances = []
        for history in simulate(model, setup, 20):
            state = model.start()
            for event in history[: -len(DECK.quiz)]:
                state.update(event)
            chances += [state.chance(item, TP, every) for item in range(len(DECK.items))]
        return np.mean(chances)

    setup = planned(cards=14)
    assert knowledge(setup) > 1.1 * knowledge(replace(setup, protocol=Protocol(cards=14, policy="random")))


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
    card = play.next_card(setup, [])
    assert (card.policy, card.reason["fallback_from"]) == ("paper", "planner")
    with pytest.raises(InputError, match="release 99"):
        training_cards(setup)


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
        Options.parse(given)
