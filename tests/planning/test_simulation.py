import io
from datetime import timedelta
from random import Random

import numpy as np
import pytest
from django.core.management import call_command

from benchmarks.fit.data import real_attempts, write_deck
from benchmarks.planner.calibration import doubles
from cards import store
from cards.bundled import bundled_deck
from cards.policies import Setup
from cards.protocol import Protocol
from knowledge.planning.rollout import simulate
from models_pkt.events import MC, TP, histories
from models_pkt.lexicon import Lexicon
from models_pkt.personal import starter
from models_pkt.simulation import SimulatedLearner, profile_of
from models_pkt.simulation.figure import side_by_side
from students.models import Event
from studies.bots.decks import likely_decks
from studies.bots.minds import SimulatedMind
from studies.bots.screens import SeenCard
from studies.links import recruiting_link
from tests.pkt.logs import DECK, log, row
from tests.studies.helpers import condition, make_study

LEXICON = Lexicon.of(DECK)


def facts(history):
    return [(e.kind, e.prompt, e.response, e.judged, e.revealed, e.quiz, e.attempt) for e in history]


def test_a_seed_brings_the_same_people_and_people_differ():
    first, again = (
        [facts(each) for each in simulate(starter(DECK), Setup(DECK, Protocol(cards=8), 5), 3)] for _ in "ab"
    )
    assert first == again
    assert first[0] != first[1]


def test_answers_are_drawn_as_the_model_predicts_them():
    model = starter(DECK)
    [example] = histories(LEXICON, [row("EX", "mo kanto")])["L"]
    answers = []
    for seed in range(600):
        learner = SimulatedLearner(model, Random(seed))
        learner.learn(example)
        answers.append(learner.respond(0, TP, LEXICON.every_answer))
    expected = list(model.learner([row("EX", "mo kanto")]).probabilities("mo kanto").values())
    assert np.bincount(answers, minlength=18) / 600 == pytest.approx(expected, abs=0.06)


def test_learners_live_in_time_and_forget_some_of_what_they_learned():
    def score(cards, days):
        protocol, gap = Protocol(cards=cards, quiz=False, quiz_trained=4), timedelta(days=days)
        histories = list(simulate(starter(DECK), Setup(DECK, protocol, 1), 30, gap))
        quiz = [event for event in histories[0] if event.quiz]
        half = len(quiz) // 2
        assert quiz[half].served_at - quiz[half - 1].answered_at == gap
        assert {event.prompt for event in quiz[:half]} == {event.prompt for event in quiz[half:]}
        return np.mean([[event.correct for event in each if event.quiz][-1] for each in histories])

    assert score(20, 0.001) > score(20, 300) > 0


def test_a_bot_comes_back_with_what_is_left_of_its_first_visit(live_server, monkeypatch):
    store.save_deck(DECK, "small")
    study = make_study(
        conditions=[condition(deck="small", protocol={"cards": 8})],
        recruiter={"platform": "link", "id_parameter": "who", "require_id": True},
        delayed_test={"after_days": 3},
    )
    learners = []
    monkeypatch.setattr(
        "studies.bots.person.SimulatedLearner",
        lambda *given: learners.append(SimulatedLearner(*given)) or learners[-1],
    )
    said = io.StringIO()
    call_command("bots", recruiting_link(study, live_server.url), learners=1, stdout=said, stderr=said)
    first, both = (each.history for each in learners)
    assert facts(both[: len(first)]) == facts(first)
    assert [event.quiz for event in both[len(first) :]] == [True, True]
    assert (both[len(first)].served_at - first[-1].answered_at) // timedelta(hours=1) == 72
    assert learners[0].state.types.argmax() == learners[1].state.types.argmax()


def test_a_profile_counts_first_attempts_and_the_quiz():
    options, quiz = ("I sing", "you fly", "I fly"), {"phase": "quiz", "feedback": "none"}
    rows = [
        row("MC", "mo kanto", "I fly", options=options),
        row("MC", "mo kanto", "I sing", options=options[:2], attempt=2),
        row("TP", "mo kanto", "I sing"),
        row("TP", "mo volebo", "I did fly", **quiz),
        row("MC", "mo kanto", "I sing", options=options, learner="M"),
        row("TP", "mo volebo", "I fly", learner="M", **quiz),
    ]
    profile = profile_of(list(histories(LEXICON, rows).values()))
    expected = {
        "quiz_mean": 0.5,
        "quiz_deviation": 0.5**0.5,
        "zeros": 0.5,
        "mc_accuracy": 0.5,
        "tp_accuracy": 1,
    }
    assert profile.summary() == pytest.approx(expected)
    assert len(side_by_side(profile, {"Simulated": profile}).axes) == 3


def test_a_double_gets_the_real_learners_cards():
    def cards(history):
        return [(e.kind, e.prompt, sorted(e.options)) for e in history if e.attempt == 1 and not e.quiz]

    real = list(histories(LEXICON, log(1)).values())
    real = [[e for e in real[0] if e.kind != MC or not set(e.options) & set(DECK.quiz)]]
    [double] = doubles(starter(DECK), DECK, real, 1)
    assert cards(double) == cards(real[0])


@pytest.mark.slow
def test_the_shipped_simulator_scores_as_its_learners_did(shared):
    deck = bundled_deck("verbs")
    real = list(histories(Lexicon.of(deck), real_attempts(shared / "learners/verbs-log.csv")).values())
    wanted, found = (
        profile_of(each).summary() for each in (real, list(doubles(starter(deck), deck, real, 5)))
    )
    assert found == pytest.approx(wanted, rel=0.14, abs=0.06)


def test_a_bot_traces_over_http_the_very_session_that_the_site_stored(live_server, monkeypatch):
    from knowledge.observations import lexicon_of, observations
    from students.history import session_turns

    store.save_deck(DECK, "small")
    study = make_study(conditions=[condition(deck="small", cipher=4, protocol={"cards": 25})])
    learners = []
    monkeypatch.setattr(
        "studies.bots.person.SimulatedLearner",
        lambda *given: learners.append(SimulatedLearner(*given)) or learners[-1],
    )
    said = io.StringIO()
    call_command("bots", live_server.url + study.join_path, learners=1, batch="b", stdout=said, stderr=said)
    session = study.participants.get().session
    assert said.getvalue().startswith("1 bots of batch b: 1 completed.\n")
    assert facts(learners[-1].history) == facts(
        observations(session.deck, lexicon_of(session.deck), session_turns(session))
    )
    assert Event.objects.filter(phase="quiz").count() == 2


def test_a_bot_finds_a_named_deck_and_says_when_it_knows_none(db, tmp_path):
    card, unknown = SeenCard("MC", "mo kanto", ("I sing", "I fly"), "", 0), []
    for named in ([str(write_deck(tmp_path / "deck.csv", DECK))], []):
        mind = SimulatedMind(likely_decks(named), Random(0), unknown.append)
        assert {mind.respond(card).response for _ in range(40)} == set(card.options)
        assert unknown == ([] if named else ["mo kanto"])
