"""The ways in which a learner may have their cards picked and asked."""

from typing import NamedTuple

from django.db.models import QuerySet

from cards import policies
from cards.protocol import ALWAYS, Protocol
from knowledge.planning import policy as planner
from practice import policy
from students.models import Session

POLICIES = {
    policy.NAME: "In turn: every due card, then new ones step by step",
    planner.NAME: "By the planner: the card expected to teach you most",
    "paper": "By chance: favouring what is new and what you got wrong",
}


def offered_policies() -> dict[str, str]:
    return {name: label for name, label in POLICIES.items() if name in policies.names()}


class Style(NamedTuple):
    policy: str = policy.NAME
    typing: bool = True
    flips: bool = False  # on every card, and not only where an answer calls for it

    @property
    def teaches_by_typing(self) -> bool:
        return self.typing and not self.flips


def style_of(sessions: QuerySet[Session]) -> Style:
    """That of the last of these sittings, so that a learner need choose only once."""
    last = sessions.filter(protocol__explain_errors=True, is_scripted=False).order_by("pk").last()
    if last is None or last.protocol["policy"] not in offered_policies():
        return Style()
    protocol = Protocol(**last.protocol)
    return Style(protocol.policy, policy.has_typing(protocol), protocol.flips == ALWAYS)
