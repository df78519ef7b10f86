"""A block whose cards a policy chooses."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from cards import policies
from cards.blocks.running import Run, Slot
from cards.grading import is_also_right
from cards.kinds import KINDS
from cards.policies import Choice, Policy, Setup
from cards.policies.paper import PaperPolicy
from cards.policies.promises import owed_card
from cards.steps import Turn
from cards.text import normalise

logger = logging.getLogger(__name__)


class PolicyBlock:
    """One passage through such a block. Its policy takes the block for a whole session.

    Attributes:
        setup: The session's, with the block's policy, items and number of cards.
        first: The number of its first card.
        policy: Made at the first choice, so that replaying a finished block costs nothing.
    """

    def __init__(self, setup: Setup, run: Run, slot: Slot, first: int) -> None:
        protocol, plan, name = setup.protocol, setup.plan, slot.block.policy or setup.protocol.policy
        if (name, slot.total) != (protocol.policy, protocol.cards):
            own = protocol.policy_settings if name == protocol.policy else {}
            protocol = replace(protocol, policy=name, policy_settings=own, cards=slot.total)
        if slot.pool:
            plan = plan._replace(pool=slot.pool)
        before = run.past.cards[: len(run.past.cards) - slot.position + 1]
        if met := {card.item for card in before}.intersection(
            plan.pool or setup.deck.training if before else ()
        ):
            plan = plan._replace(seen=sorted(met))
        self.setup, self.first = replace(setup, protocol=protocol, plan=plan), first
        self.policy: Policy[Any] | None = None
        self._is_planned, self._observed = name == setup.protocol.policy, 0

    def choose(
        self, turns: Sequence[Turn], earlier: Callable[[], Sequence[Turn]], rng: Random
    ) -> tuple[str, Choice]:
        """From the block's own turns. Also gives the name of the policy that chose."""
        if self.first > 1:
            turns = [turn._replace(number=turn.number - self.first + 1) for turn in turns]
        name = self.setup.protocol.policy
        try:
            return name, self._choose(turns, earlier, rng)
        except Exception as error:
            # A broken policy must not strand a paid participant. The log says that the paper's stood in.
            logger.exception("The %s policy failed", name)
            reason = {"fallback_from": name, "error": f"{type(error).__name__}: {error}"[:200]}
            stand_in = PaperPolicy(self.setup)
            for turn in turns:
                stand_in.observe(turn)
            return "paper", stand_in.choose(turns, rng)._replace(reason=reason)

    def _choose(self, turns: Sequence[Turn], earlier: Callable[[], Sequence[Turn]], rng: Random) -> Choice:
        if self.policy is None:
            kind = policies.find(self.setup.protocol.policy)
            before = earlier() if kind.looks_back else ()
            if not self._is_planned:
                self.setup = replace(self.setup, plan=kind.plan(self.setup, before))
            self.policy = kind(self.setup, before)
        for turn in turns[self._observed :]:
            self.policy.observe(turn)
            self._observed += 1
        owed = None if self.policy.keeps_promises else owed_card(self.setup, turns, rng)
        choice = owed or self.policy.choose(turns, rng)
        _check(self.setup, choice)
        return choice


def _check(setup: Setup, choice: Choice) -> None:
    deck = setup.deck
    if choice.kind not in KINDS:
        raise ValueError(f"unknown kind of card {choice.kind!r}")
    if any(deck.items[item].quiz for item in (choice.item, *choice.distractors)):
        raise ValueError("a quiz item was chosen for training")
    wrong = {
        normalise(deck.items[other].answer)
        for other in choice.distractors
        if not is_also_right(deck, choice.item, other, setup.protocol.grading)
    }
    if len(wrong) < len(choice.distractors):
        raise ValueError("a distractor is right, or appears twice")
