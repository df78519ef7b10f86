"""Simulated learners on the very cards that real ones had."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

from cards import policies
from cards.blocks.script import quiz_on
from cards.deck import Deck
from cards.policies import Choice, Setup, Turn
from cards.protocol import Protocol
from knowledge.planning.rollout import play_session
from models_pkt.events import KINDS, MC, Observations
from models_pkt.model import Model
from models_pkt.simulation import SimulatedLearner

POLICY = "a real learner’s cards"


def doubles(
    model: Model, deck: Deck, learners: Sequence[Observations], copies: int
) -> Iterator[Observations]:
    """They get the same phrases, kinds, options and quiz questions. Feedback follows their own answers."""
    rng = Random(0)
    item_of = {int(answer): item for item, answer in enumerate(model.deck.answer_of)}
    for history in learners:
        script = [
            Choice(
                e.prompt, KINDS[e.kind], 1, [item_of[o] for o in e.options if e.kind == MC and o != e.answer]
            )
            for e in history
            if e.attempt == 1 and not e.quiz
        ]
        protocol = Protocol(cards=len(script), policy=POLICY)
        policies.register(POLICY, partial(_scripted, script))
        blocks = quiz_on([event.prompt for event in history if event.quiz], protocol, training=True)
        for _ in range(copies):
            yield play_session(
                SimulatedLearner(model, rng), Setup(deck, protocol, rng.getrandbits(53)), blocks
            )


def _scripted(script: list[Choice], setup: Setup, history: Sequence[Turn], rng: Random) -> Choice:
    return script[history[-1].number if history else 0]
