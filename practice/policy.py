"""The card policy for coming back: ask every due item, teach the new ones, and return to mistakes.

The paper's policy draws with replacement, so it may leave a due item out, or show its answer before asking.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from random import Random

from cards.attempt import EX, MC, TP
from cards.deck import Item
from cards.policies import Choice, Setup, Turn
from cards.protocol import Protocol

NAME = "review"
LONGEST_TYPED = 40  # characters; nobody types a longer answer to the letter
_GAP = 3  # other items between two cards on one item, where the pool allows
_MOST_OPEN = 4  # items begun and not yet answered right, before another is begun


def cards_to_teach(typing: bool) -> int:
    """An item is shown, chosen and typed. None is begun without room for all that."""
    return 3 if typing else 2


def has_typing(protocol: Protocol) -> bool:
    return protocol.kind_mix[2] > 0


def is_typed(item: Item, protocol: Protocol) -> bool:
    is_short = min(map(len, item.answers)) <= LONGEST_TYPED
    return has_typing(protocol) and is_short and not item.is_label(item.answer)


def choose(setup: Setup, history: Sequence[Turn], rng: Random) -> Choice:
    last = {turn.item: turn for turn in history}
    seen = {*setup.plan.get("seen", ()), *setup.plan.get("guessable", ())}
    cards_left = setup.protocol.cards - (history[-1].number if history else 0)
    untouched = list(islice((item for item in setup.pool if item not in last), cards_left))
    reviews = [item for item in untouched if item in seen]
    recent = [turn.item for turn in history[-_GAP:]]
    by_age = sorted(last, key=lambda item: last[item].number)
    unsettled = [item for item in by_age if not _is_settled(setup, last[item])]
    ready = [item for item in unsettled if item not in recent]
    has_room = not last or cards_left >= cards_to_teach(has_typing(setup.protocol)) + len(unsettled)

    if len(reviews) >= cards_left:  # there is only just room for them
        candidates = reviews
    elif ready and (len(unsettled) >= _MOST_OPEN or not reviews):
        candidates = ready[:2]
    elif reviews or (untouched and has_room):
        candidates = reviews or untouched[:1]
    elif cards_left <= 2 * len(unsettled):  # no room to wait out the gap
        candidates = unsettled[:1]
    else:
        candidates = _worth_repeating(history, [item for item in by_age if item not in recent] or by_age[:1])
    item = rng.choice(candidates)
    return Choice(item, _kind(setup, item, last.get(item), item in seen), 1 / len(candidates))


def _final_kind(setup: Setup, item: int) -> str:
    return TP if is_typed(setup.deck.items[item], setup.protocol) else MC


def _is_settled(setup: Setup, turn: Turn) -> bool:
    return bool(turn.correct) and turn.kind in (TP, _final_kind(setup, turn.item))


def _kind(setup: Setup, item: int, last: Turn | None, seen: bool) -> str:
    """A new item is shown, then chosen, then typed. A known or guessable one is asked outright."""
    if last is None and not seen:
        return EX
    if last is not None and (last.kind == EX or (last.kind == MC and not last.correct)):
        return MC
    return _final_kind(setup, item)


def _worth_repeating(history: Sequence[Turn], items: list[int]) -> list[int]:
    """Those with the worst record in this sitting."""
    record: Counter[int] = Counter()
    for turn in history:
        record[turn.item] += {True: 1, False: -1, None: 0}[turn.correct]
    worst = min(record[item] for item in items)
    return [item for item in items if record[item] == worst]
