from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cards import policies
from cards.bundled import bundled_deck
from cards.deck import Deck
from cards.errors import InputError
from cards.item import Item
from cards.kinds import EX, TP
from cards.outcomes import Outcome
from cards.play import Play
from cards.policies import Choice, Setup, Turn
from cards.protocol import PAPER, Protocol
from cards.text import normalise
from tests.playing import ANIMALS

VERBS = bundled_deck("verbs")


def played(deck=VERBS, protocol=PAPER, seed=0, skill=0.45):
    """The turns of a learner who knows the answer with a fixed chance, and otherwise guesses."""
    play, rng = Play(Setup(deck, protocol, seed)), Random(seed)
    card = play.next_card()
    while card:
        item = card.item if rng.random() < skill else rng.choice(card.options or range(len(deck.items)))
        card = play.answer(card, deck.items[item].answer)
    return play.turns


@pytest.fixture(scope="module")
def sessions():
    return [played(seed=seed) for seed in range(200)]


def share(values):
    values = list(values)
    return sum(values) / len(values)


def test_a_session_is_35_cards_and_the_7_quiz_phrases(sessions):
    for turns in sessions:
        cards = [turn for turn in turns if turn.attempt == 1]
        assert [turn.number for turn in cards] == list(range(1, 43))
        assert cards[0].kind == "EX"
        assert sorted(turn.item for turn in cards[35:]) == list(VERBS.quiz)
        assert {(turn.phase, turn.kind, turn.revealed, turn.feedback) for turn in cards[35:]} == {
            ("quiz", "TP", False, "none")
        }


def test_quiz_phrases_are_never_trained_nor_offered(sessions):
    met = {item for turns in sessions for t in turns if t.phase == "train" for item in (t.item, *t.options)}
    assert met == set(VERBS.training)


def test_kinds_come_in_the_shares_that_the_papers_policy_implies(sessions):
    kinds = Counter(t.kind for turns in sessions for t in turns if t.phase == "train" and t.attempt == 1)
    shares = [kinds[kind] / kinds.total() for kind in ("EX", "MC", "TP")]
    assert shares == pytest.approx([0.25, 0.42, 0.34], abs=0.03)


def test_half_of_errors_lead_to_a_retry_or_a_reveal(sessions):
    pairs = [(t, after) for turns in sessions for t, after in zip(turns, turns[1:]) if t.phase == "train"]  # noqa: B905, RUF007
    errors = [(turn, after) for turn, after in pairs if turn.correct is False]
    assert share(turn.revealed for turn, _ in errors if turn.kind == "TP") == pytest.approx(0.5, abs=0.05)
    retries = [after.attempt > 1 for turn, after in errors if turn.kind == "MC" and turn.attempt < 3]
    assert share(retries) == pytest.approx(0.5, abs=0.05)
    assert not any(turn.revealed for turn, _ in errors if turn.kind == "MC")
    assert {(t.attempt, len(t.options)) for t, _ in pairs if t.kind == "MC"} == {(1, 5), (2, 4), (3, 3)}


def test_the_right_option_is_anywhere(sessions):
    places = Counter(t.options.index(t.item) for turns in sessions for t in turns if len(t.options) == 5)
    assert [places[place] / places.total() for place in range(5)] == pytest.approx([0.2] * 5, abs=0.03)


def test_a_phrase_is_typed_only_after_its_verb_and_pronoun_were_seen(sessions):
    for turns in sessions:
        seen = set()
        for turn in (turn for turn in turns if turn.phase == "train"):
            item = VERBS.items[turn.item]
            parts = {item.lemma, *item.prompt.split()[:-1]}
            assert turn.kind != "TP" or parts <= seen
            seen |= parts


@pytest.mark.parametrize("policy", ["paper", "random", "examples"])
def test_the_logged_probability_is_how_often_the_card_is_drawn(policy):
    setup, rng = Setup(ANIMALS, PAPER, 0), Random(0)
    history = [
        Turn(1, 1, "train", EX, 0, (), "", Outcome.SHOWN),
        Turn(2, 1, "train", TP, 1, (), "cat", Outcome.WRONG),
    ]
    chooser = policies.find(policy)(setup)
    for turn in history:
        chooser.observe(turn)
    draws = Counter(chooser.choose(history, rng)[:3] for _ in range(10_000))
    assert sum(chance for *_, chance in draws) == pytest.approx(1)
    for (*_, chance), count in draws.items():
        assert count / 10_000 == pytest.approx(chance, abs=0.015)


def test_endless_errors_do_not_overflow():
    assert played(ANIMALS, Protocol(cards=400), skill=0)[-1].number == 400


def test_the_same_seed_and_answers_give_the_same_session():
    assert played(seed=3) == played(seed=3) != played(seed=4)


@pytest.mark.parametrize(
    "policy",
    [lambda *_: 1 / 0, lambda setup, *_: Choice(setup.deck.quiz[0], "EX", 1.0)],
    ids=["raises", "leaks"],
)
def test_the_papers_policy_stands_in_for_a_broken_one_and_says_so(policy, monkeypatch):
    monkeypatch.setitem(policies._policies(), "broken", policies._as_class(policy))
    card = Play(Setup(VERBS, Protocol(policy="broken"), 0)).next_card()
    assert (card.policy, card.reason["fallback_from"]) == ("paper", "broken")


words = st.text("abéз猫 '", min_size=1, max_size=3).filter(str.strip)
decks = st.dictionaries(words, st.lists(words, min_size=1, max_size=2), min_size=1, max_size=9).map(
    lambda entries: Deck(tuple(Item(prompt, tuple(answers)) for prompt, answers in entries.items()))
)
protocols = st.builds(
    Protocol,
    cards=st.integers(1, 25),
    quiz_trained=st.integers(0, 3),
    options=st.integers(2, 9),
    max_attempts=st.integers(1, 8),
    retry_chance=st.sampled_from([0, 0.5, 1]),
    policy=st.sampled_from(["paper", "random", "examples"]),
    direction=st.sampled_from(["recognition", "production"]),
)


@given(decks, protocols, st.integers(0, 2**53))
def test_any_deck_plays_to_the_end_with_one_right_option_and_none_twice(deck, protocol, seed):
    deck = deck.facing(protocol.direction)
    turns = played(deck, protocol, seed)
    assert {turn.number for turn in turns if turn.phase == "train"} == set(range(1, protocol.cards + 1))
    for turn in (turn for turn in turns if turn.kind == "MC"):
        texts = [normalise(deck.items[option].answer) for option in turn.options]
        assert 2 <= len(texts) == len(set(texts)) <= protocol.options
        assert sum(text in deck.accepted[turn.item] for text in texts) == 1
        assert turn.attempt <= protocol.max_attempts


def test_a_protocol_survives_json():
    protocol = replace(PAPER, cards=10, kind_mix=(0.5, 0.5, 0.0), policy_settings={"a": 1})
    assert Protocol.parse(protocol.to_json()) == protocol


@pytest.mark.parametrize(
    "setting",
    [
        {"cards": -1},
        {"cards": 2.5},
        {"cards": True},
        {"retry_chance": float("nan")},
        {"kind_mix": [1, 1, 1]},
        {"quiz": "no"},
        {"colour": 1},
    ],
)
def test_a_doubtful_setting_is_refused_by_name(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Protocol.parse(setting)
