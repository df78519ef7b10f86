"""The planner, as a session's card policy."""

from collections.abc import Sequence
from random import Random

from cards.policies import Choice, Setup, Turn
from knowledge.planning.versions import model_named

NAME = "planner"


def choose(setup: Setup, history: Sequence[Turn], rng: Random) -> Choice:
    from knowledge.planning.choosing import plan_card  # loads NumPy

    version = setup.plan["model"]
    choice = plan_card(model_named(version, setup.deck), setup, history, rng)
    return choice._replace(reason={**(choice.reason or {}), "model": version})
