"""Policies against each other, on the same simulated people."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cards.deck import Deck
from cards.policies import Setup
from cards.protocol import Protocol
from knowledge.planning.rollout import simulate
from models_pkt.events import Observations
from models_pkt.model import Model
from models_pkt.simulation.profile import profile_of, quiz_score

SEED = 7
RESAMPLES = 2000


def play(judge: Model, deck: Deck, protocol: Protocol, learners: int) -> list[Observations]:
    return list(simulate(judge, Setup(deck, protocol, SEED), learners))


def mix_of(sessions: Sequence[Observations]) -> tuple[float, ...]:
    asked = profile_of(sessions).asked.sum(axis=1)
    return tuple((asked / asked.sum()).round(3).tolist())


def standings(sessions: Mapping[str, Sequence[Observations]], control: str) -> dict[str, Any]:
    """Each policy's mean quiz score, and its ratio to the control's. 95% intervals resample people."""
    scores = {name: np.array([quiz_score(each) for each in group]) for name, group in sessions.items()}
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
        float(
            np.mean(
                [quiz_score(each) for each in play(judge, deck, replace(protocol, cards=cards), learners)]
            )
        )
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
