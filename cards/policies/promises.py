"""A sitting that announced its items gets to them all, however many of its cards go to mistakes."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from cards.flipping import suited
from cards.kinds import EX, FLIP, MC, TP, Kind
from cards.policies.base import Choice, Setup
from cards.steps import Turn

_FEWEST_TO_TEACH = 2  # cards: an item is shown, and then asked
_REASON = {"text": "The sitting had just enough cards left for the items that it announced."}


def debts(setup: Setup, turns: Sequence[Turn], cards_to_teach: int = _FEWEST_TO_TEACH) -> dict[int, int]:
    """How many cards each item is still owed, in the pool's order. The last of them is a question."""
    if not setup.plan.promised:
        return {}
    known, had = {*setup.plan.seen, *setup.plan.guessable}, Counter[int]()
    needs = {item: 1 if item in known or _is_flipped(setup, item) else cards_to_teach for item in setup.pool}
    for turn in turns:
        is_first_of_several = not had[turn.item] and needs.get(turn.item, 0) > 1
        had[turn.item] += turn.attempt == 1 and (turn.kind is not EX or is_first_of_several)
    return {item: need - had[item] for item, need in needs.items() if need > had[item]}


def cards_left(setup: Setup, turns: Sequence[Turn]) -> int:
    return setup.protocol.cards - (turns[-1].number if turns else 0)


def owed_card(setup: Setup, turns: Sequence[Turn], rng: Random) -> Choice | None:
    """None while there is a card to spare, and so a policy may choose."""
    owed = debts(setup, turns)
    if not owed or sum(owed.values()) < cards_left(setup, turns):
        return None
    # Examples come first and no item twice running, so that an answer is recalled and not copied.
    most, latest = max(owed.values()), turns[-1].item if turns else None
    items = [item for item in owed if owed[item] == most and item != latest] or list(owed)
    item = rng.choice(items)
    return Choice(item, EX if owed[item] > 1 else _question(setup, item), 1 / len(items), reason=_REASON)


def _question(setup: Setup, position: int) -> Kind:
    item, is_known = setup.deck.items[position], position in (*setup.plan.seen, *setup.plan.guessable)
    has_typing = setup.protocol.kind_mix[2] > 0
    return TP if is_known and has_typing and (item.can_be_typed or item.is_beyond_typing) else MC


def _is_flipped(setup: Setup, item: int) -> bool:
    """A flip both shows an item and asks it."""
    return suited(setup.protocol, setup.deck.items[item], EX) is FLIP
