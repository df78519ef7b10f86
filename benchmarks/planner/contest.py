"""Policies against each other, on the same simulated people."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from cards.deck import Deck
from cards.policies import Setup
from cards.protocol import PAPER, Protocol
from knowledge.planning.rollout import play_session
from models_pkt.model import Model
from models_pkt.simulation import SimulatedLearner
from models_pkt.simulation.profile import profile_of

SEED = 7
RESAMPLES = 2000


class Contestant(SimulatedLearner):
    """Has the same luck at the same card under any policy, which makes differences far less noisy.

    Attributes:
        score: The sum of their chances at the quiz's questions: the mean of their score, with less noise.
    """

    def __init__(self, judge: Model, number: int) -> None:
        super().__init__(judge, Random(f"{SEED}:learner:{number}"))
        self.number, self.score = number, 0.0

    def respond(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> int:
        cards = sum(event.attempt == 1 for event in self.history)
        self.rng = Random(f"{SEED}:{self.number}:{cards}:{min(len(options), PAPER.options)}")
        if quiz:
            self.score += self.state.chance(prompt, kind, options, quiz=True)
        return super().respond(prompt, kind, options, quiz=quiz)


def play(
    judge: Model,
    deck: Deck,
    protocol: Protocol,
    learners: int,
    before: Callable[[Contestant], object] = lambda learner: None,
) -> list[Contestant]:
    crowd = [Contestant(judge, number) for number in range(learners)]
    for learner in crowd:
        before(learner)
        play_session(learner, Setup(deck, protocol, learner.rng.getrandbits(53)))
    return crowd


def mix_of(crowd: Sequence[Contestant]) -> tuple[float, ...]:
    asked = profile_of([each.history for each in crowd]).asked.sum(axis=1)
    return tuple((asked / asked.sum()).round(3).tolist())


def standings(sessions: Mapping[str, Sequence[Contestant]], control: str) -> dict[str, Any]:
    """Each policy's mean quiz score, and its ratio to the control's. 95% intervals resample people."""
    scores = {name: np.array([each.score for each in group]) for name, group in sessions.items()}
    count = len(scores[control])
    draws = np.random.default_rng(SEED).integers(count, size=(RESAMPLES, count))
    means = {name: np.append(own.mean(), own[draws].mean(axis=1)) for name, own in scores.items()}
    return {
        name: {"quiz": _estimate(own), "gain": _estimate(own / means[control]), "mix": mix_of(sessions[name])}
        for name, own in means.items()
    }


def cards_to_reach(
    score: float, judge: Model, deck: Deck, protocol: Protocol, lengths: Sequence[int], learners: int
) -> dict[str, Any]:
    """Interpolated between sessions of these lengths. None when the score lies outside theirs."""
    means = [
        float(np.mean([each.score for each in play(judge, deck, replace(protocol, cards=cards), learners)]))
        for cards in lengths
    ]
    within = means[0] <= score <= max(means)
    return {
        "cards": round(float(np.interp(score, np.maximum.accumulate(means), lengths)), 1) if within else None,
        "quiz_by_cards": {cards: round(mean, 2) for cards, mean in zip(lengths, means, strict=True)},
    }


def _estimate(values: np.ndarray) -> list[float]:
    """The first is the sample's own. Returns it, then its interval."""
    return [round(float(each), 2) for each in (values[0], *np.quantile(values[1:], [0.025, 0.975]))]
