"""Whole sessions played by simulated learners, under the very rules that people meet."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from random import Random

from cards import policies
from cards.blocks.script import Script, quiz_on
from cards.errors import InputError
from cards.play import Play
from cards.policies import Setup
from cards.steps import QUIZ, Card
from knowledge.observations import observations
from models_pkt.events import Observations, kind_id
from models_pkt.model import Model
from models_pkt.simulation import SimulatedLearner


def simulate(
    model: Model, setup: Setup, learners: int, test_after: timedelta | None = None
) -> Iterator[Observations]:
    """`setup.seed` names the crowd: the same seed brings the same people to any protocol.

    With `test_after`, each comes back so much later for the same quiz, which ends their history.
    """
    setup = replace(setup, plan=policies.find(setup.protocol.policy).plan(setup, ()))
    for number in range(learners):
        rng = Random(f"{setup.seed}:learner:{number}")
        learner, own = SimulatedLearner(model, rng), replace(setup, seed=rng.getrandbits(53))
        asked = [event.prompt for event in play_session(learner, own) if event.quiz]
        if test_after:
            learner.wait(test_after)
            play_session(
                learner, replace(own, seed=own.seed + 1), quiz_on(asked, own.protocol, training=False)
            )
        yield learner.history


def play_session(learner: SimulatedLearner, setup: Setup, script: Script | None = None) -> Observations:
    play = Play(setup, script=script)
    card = play.next_card()
    while card:
        # A stand-in policy's scores must not pass for those of the one that was asked for.
        if card.reason and "fallback_from" in card.reason:
            raise InputError(f"The {setup.protocol.policy} policy failed: {card.reason['error']}")
        served_at, answered_at, seconds = learner.times
        typed, client_ms = _response(learner, card), round(1000 * seconds)
        card = play.answer(card, typed, served_at=served_at, answered_at=answered_at, client_ms=client_ms)
        for event in observations(setup.deck, learner.deck, play.turns[-1:]):
            learner.learn(event)
    return learner.history


def _response(learner: SimulatedLearner, card: Card) -> str:
    if not card.kind.asks:
        return ""
    deck = learner.deck
    options = deck.answer_of[list(card.options)] if card.options else deck.every_answer
    answer = learner.respond(card.item, kind_id(card.kind), options, quiz=card.phase == QUIZ)
    return deck.answers[answer] if answer >= 0 else ""
