"""Items that a learner has set aside in the middle of a sitting. It goes on as if it had never held them."""

from collections.abc import Sequence
from dataclasses import replace

from cards.blocks.parts import TEST
from cards.blocks.running import Slot
from cards.policies import Setup
from cards.policies.promises import debts
from cards.steps import Turn


def gone_by(setup: Setup, card: int) -> set[int]:
    """The items that were set aside before this card was drawn."""
    return {aside.item for aside in setup.asides if aside.card <= card}


def narrowed(slot: Slot, setup: Setup, card: int) -> Slot | None:
    """That card's slot without them, or None if it falls away. A test asks all that it was going to."""
    if slot.role == TEST or not (gone := gone_by(setup, card)):
        return slot
    if slot.item is not None:
        return None if slot.item in gone else slot
    kept = [item for item in slot.pool or setup.pool if item not in gone]
    total = slot.total - sum(each.spared for each in setup.asides if 0 <= card - each.card < slot.position)
    return slot._replace(pool=kept, total=total) if kept and slot.position <= total else None


def cards_spared(slot: Slot, setup: Setup, turns: Sequence[Turn], item: int) -> int:
    """How many fewer a policy has from this slot on, lest it ask what is left over and over.

    They are those that the item was still owed, and its share of the spare ones.
    """
    if slot.item is not None or item not in (pool := slot.pool or setup.pool):
        return 0
    cards_to_teach = 3 if setup.protocol.kind_mix[2] else 2  # shown, chosen and perhaps typed
    owed = debts(replace(setup, plan=setup.plan._replace(pool=pool)), turns, cards_to_teach)
    spare = slot.total - slot.position + 1 - sum(owed.values())
    return max(owed.get(item, 0) + (round(spare / len(pool)) if spare > 0 else spare), 0)
