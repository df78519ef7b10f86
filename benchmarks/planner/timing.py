"""What one choice costs."""

import time
from collections.abc import Sequence
from random import Random

import numpy as np

from cards import policies
from cards.deck import Deck
from cards.policies import Choice, Setup, Turn
from cards.protocol import Protocol
from knowledge.planning.policy import Planner
from knowledge.planning.rollout import simulate
from models_pkt.personal import starter

SESSIONS = 12


def choice_times(deck: Deck) -> dict[str, float]:
    """CPU milliseconds of the policy as sessions call it, taking in the last answer included."""
    seconds: list[float] = []

    class Timed(Planner):
        def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
            start = time.process_time()
            choice = super().choose(turns, rng)
            if turns:
                seconds.append(time.process_time() - start)
            return choice

    policies.register("timed", Timed)
    setup = Setup(deck, Protocol(policy="timed", closed_vocabulary=False), 0)
    list(simulate(starter(deck), setup, SESSIONS))
    median, high = np.quantile(seconds, [0.5, 0.99])
    return {"median": round(1000 * float(median), 2), "p99": round(1000 * float(high), 2)}
