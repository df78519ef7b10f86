"""Card policies by name. Another package adds one with `register` or a `melil.policies` entry point."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import entry_points
from random import Random
from typing import Any

from cards.errors import InputError
from cards.policies.base import Choice, Plan, Policy, Setup
from cards.policies.paper import PaperPolicy
from cards.policies.simple import ExamplesOnly, RandomOrder
from cards.protocol import Protocol
from cards.steps import Turn

__all__ = ["Choice", "Plan", "Policy", "Setup", "Turn", "find", "names", "register"]

PolicyFunction = Callable[[Setup, Sequence[Turn], Random], Choice]


@cache
def _policies() -> dict[str, type[Policy[Any]]]:
    installed = {entry.name: _as_class(entry.load()) for entry in entry_points(group="melil.policies")}
    return {"paper": PaperPolicy, "random": RandomOrder, "examples": ExamplesOnly} | installed


def _as_class(policy: type[Policy[Any]] | PolicyFunction) -> type[Policy[Any]]:
    if isinstance(policy, type):
        return policy
    function: PolicyFunction = policy

    class FunctionPolicy(Policy[dict[str, Any]]):
        """A function cannot say which settings it takes, so it is given any."""

        @classmethod
        def read_settings(cls, protocol: Protocol) -> dict[str, Any]:
            return protocol.policy_settings

        def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
            return function(self.setup, tuple(turns), rng)

    return FunctionPolicy


def register(name: str, policy: type[Policy[Any]] | PolicyFunction) -> None:
    _policies()[name] = _as_class(policy)


def names() -> list[str]:
    return list(_policies())


def find(name: str) -> type[Policy[Any]]:
    if name not in _policies():
        raise InputError(f"There is no card policy named {name!r}. There are: {', '.join(names())}.")
    return _policies()[name]
