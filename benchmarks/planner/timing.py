"""What one choice costs."""

import time
from collections.abc import Sequence
from functools import partial
from random import Random

import numpy as np

from cards import policies
from cards.deck import Deck
from cards.policies import Choice, Setup, Turn
from cards.protocol import Protocol
from knowledge.planning import policy
from knowledge.planning.rollout import simulate
from knowledge.planning.versions import version_name
from models_pkt.personal import starter

SESSIONS = 12


def choice_times(deck: Deck) -> dict[str, float]:
    """CPU milliseconds of the policy as sessions call it, taking in the last answer included."""
    seconds: list[float] = []
    policies.register("timed", partial(_timed, seconds))
    setup = Setup(
        deck, Protocol(policy="timed", closed_vocabulary=False), 0, {"model": version_name(0, deck)}
    )
    list(simulate(starter(deck), setup, SESSIONS))
    median, high = np.quantile(seconds, [0.5, 0.99])
    return {"median": round(1000 * median, 2), "p99": round(1000 * high, 2)}


def _timed(seconds: list[float], setup: Setup, history: Sequence[Turn], rng: Random) -> Choice:
    start = time.process_time()
    choice = policy.choose(setup, history, rng)
    seconds.append(time.process_time() - start)
    return choice
