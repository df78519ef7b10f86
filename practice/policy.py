"""The card policy for coming back: ask every due item, teach the new ones, and return to mistakes.

The paper's policy draws with replacement, so it may leave a due item out, or show its answer before asking.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from random import Random

from pydantic import Field

from cards.flipping import suited
from cards.kinds import EX, FLIP, MC, TP, Kind
from cards.policies import Choice, Policy, Turn, promises
from cards.protocol import Protocol
from cards.settings import Switch, settings

NAME = "review"
_GAP = 3  # other items between two cards on one item, where the pool allows
_MOST_OPEN = 4  # items begun and not yet answered right, before another is begun
_MOST_MISSES = 2  # in a row. The item then gets only spare cards, or a few such would take every sitting
_FLIP_WORTH = {"good": 3, "easy": 5}  # in right answers. Good is just above a choice and a typed answer


def cards_to_teach(typing: bool) -> int:
    """An item is shown, chosen and typed. None is begun without room for all that."""
    return 3 if typing else 2


def has_typing(protocol: Protocol) -> bool:
    return protocol.kind_mix[2] > 0


@settings
class ReviewSettings:
    """This policy's `policy_settings`."""

    moves_on: Switch = Field(
        default=False,
        title="Move on from an item that keeps being missed",
        description="After two misses running it gets only spare cards, as in practice.",
    )


class ReviewPolicy(Policy[ReviewSettings]):
    """A sitting is some forty cards at most, so each choice may read them all."""

    settings_type = ReviewSettings
    keeps_promises = True

    def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
        setup, last = self.setup, {turn.item: turn for turn in turns}
        seen = {*setup.plan.seen, *setup.plan.guessable}
        cards_left = promises.cards_left(setup, turns)
        untouched = list(islice((item for item in setup.pool if item not in last), cards_left))
        reviews = [item for item in untouched if item in seen]
        recent = [turn.item for turn in turns[-_GAP:]]
        by_age = sorted(last, key=lambda item: last[item].number)
        stuck = _stuck(turns) if self.settings.moves_on else set()
        unsettled = [item for item in by_age if not (self._is_settled(last[item]) or item in stuck)]
        owed = promises.debts(setup, turns, cards_to_teach(has_typing(setup.protocol)))
        if sum(owed.values()) >= cards_left:  # mistakes have had all the spare cards
            unsettled = [item for item in by_age if item in owed]
        ready = [item for item in unsettled if item not in recent]
        has_room = not last or cards_left >= self._cards_for(untouched[:1]) + len(unsettled)

        if len(reviews) >= cards_left:  # there is only just room for them
            candidates = reviews
        elif ready and (len(unsettled) >= _MOST_OPEN or not reviews):
            candidates = ready[:2]
        elif reviews or (untouched and (has_room or owed)):
            candidates = reviews or untouched[:1]
        elif cards_left <= 2 * len(unsettled):  # no room to wait out the gap
            candidates = unsettled[:1]
        else:
            candidates = _worth_repeating(
                turns, [item for item in by_age if item not in recent] or by_age[:1]
            )
        item = rng.choice(candidates)
        return Choice(item, self._kind(item, last.get(item), item in seen), 1 / len(candidates))

    def _cards_for(self, new: list[int]) -> int:
        """A flip both shows an item and asks it."""
        protocol, items = self.setup.protocol, self.setup.deck.items
        is_flipped = any(suited(protocol, items[item], EX) is FLIP for item in new)
        return 1 if is_flipped else cards_to_teach(has_typing(protocol))

    def _final_kind(self, position: int) -> Kind:
        protocol, item = self.setup.protocol, self.setup.deck.items[position]
        kind = suited(protocol, item, TP if has_typing(protocol) else MC)
        return MC if kind.is_typed and not item.can_be_typed else kind

    def _is_settled(self, turn: Turn) -> bool:
        return turn.outcome.is_right and (not turn.options or self._final_kind(turn.item).has_options)

    def _kind(self, item: int, last: Turn | None, seen: bool) -> Kind:
        """A new item is shown, then chosen, then typed. A known or guessable one is asked outright."""
        if last is None:
            return self._final_kind(item) if seen else EX
        needs_options = not last.outcome.is_judged or (last.options and last.outcome.is_miss)
        return MC if needs_options else self._final_kind(item)


def _stuck(turns: Sequence[Turn]) -> set[int]:
    misses: Counter[int] = Counter()
    for turn in turns:
        misses[turn.item] = misses[turn.item] + 1 if turn.outcome.is_miss else 0
    return {item for item, count in misses.items() if count >= _MOST_MISSES}


def _worth_repeating(turns: Sequence[Turn], items: list[int]) -> list[int]:
    """Those with the worst record in this sitting."""
    record: Counter[int] = Counter()
    for turn in turns:
        worth = _FLIP_WORTH.get(turn.response, 1) if turn.kind is FLIP else 1
        record[turn.item] += worth * turn.outcome.is_right - turn.outcome.is_miss
    worst = min(record[item] for item in items)
    return [item for item in items if record[item] == worst]
