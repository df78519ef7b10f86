"""From what is left of a pupil's homework to the blocks of their next sitting."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from cards.blocks import parts
from cards.blocks.past import Met
from cards.blocks.script import Script
from cards.blocks.trials import Trial
from cards.deck import Deck
from cards.ids import ID_COLUMN
from cards.kinds import recall_kind
from cards.outcomes import Outcome
from cards.settings import read
from practice.assignments.goals import HomeworkGoal
from practice.assignments.progress import HomeworkProgress

# All these were chosen by judgement.
_ROOM = 30  # answers that a sitting plans for
_COST_OF_NEW = 2  # its example, and a likely miss
_SPARE_ROUNDS = 3  # for what is missed
_MOST_CARDS = 60  # of a block, however badly it goes
_SECONDS_A_CARD = 9

_SHOW, _CONTRAST, _TYPE, _CHOOSE, _SYNONYM, FLIP = "show", "contrast", "type", "choose", "synonym", "flip"
_TRIALS = {name: read(Trial, {"respond": name}) for name in (_TYPE, _CHOOSE, FLIP)} | {
    _SHOW: read(Trial, {"respond": "none"}),
    _CONTRAST: read(Trial, {"respond": "choose", "choices": 2}),
    _SYNONYM: read(Trial, {"respond": "synonym"}),
}


def trial_of(deck: Deck, item: int) -> str:
    """The most demanding that its answer allows. A flip rests on the pupil's word, so it comes last."""
    if recall_kind(deck).is_scored_later:
        return _SYNONYM
    if deck.items[item].can_be_typed:
        return _TYPE
    return _CHOOSE if deck.items[item].can_be_offered and len(deck.item_showing) > 1 else FLIP


def cost_of(goal: HomeworkGoal, lacks: int, is_new: bool) -> int:
    """In cards."""
    return lacks + _COST_OF_NEW * (is_new and not goal.is_test)


def sittings_for(cost: int) -> int:
    return math.ceil(cost / _ROOM)


def minutes_for(cost: int) -> int:
    return math.ceil(cost * _SECONDS_A_CARD / 60)


def next_items(progress: HomeworkProgress, met: Collection[int]) -> list[int]:
    """What is left is split evenly, so that no sitting is a stub. A drill is short, and is never split."""
    if progress.goal.contrasts:
        return progress.to_ask
    costs = {item: cost_of(progress.goal, progress.lacks(item), item not in met) for item in progress.to_ask}
    total, chosen = sum(costs.values()), list[int]()
    room = total / sittings_for(total)
    for item, cost in costs.items():
        if room > 0:
            chosen.append(item)
            room -= cost
    return chosen


def script_for(progress: HomeworkProgress, met: Collection[int]) -> Script:
    """`met` are the items that the pupil needs no example of."""
    deck, items = progress.homework.deck, next_items(progress, met)
    pairs = [[deck.position_of.get(each) for each in pair] for pair in progress.homework.assignment.contrasts]
    contrasts = [[a, b] for a, b in pairs if a is not None and b is not None]
    if progress.goal.is_test:
        notice = "A test: you have one try at each, and see the answers at the end."
        blocks = list(_asking(deck, items, role=parts.TEST, notice=notice))
    else:
        blocks = list(_learning(progress, items, met, {item for pair in contrasts for item in pair}))
    # The criterion counts the right answers of earlier sittings too.
    past = [
        Met("earlier", "", "", item, Outcome.RIGHT)
        for item in items
        for _ in range(progress.goal.rights - progress.lacks(item))
    ]
    trials = {block.trial: _TRIALS[block.trial] for block in blocks}
    examples = 0 if progress.goal.is_test else sum(item not in met for item in items)
    # What is scored later is asked once in a sitting.
    asked = len(items) if recall_kind(deck).is_scored_later else sum(map(progress.lacks, items))
    return Script(blocks, trials, past=past, contrasts=contrasts, fewest_cards=examples + asked)


def _learning(
    progress: HomeworkProgress, items: Sequence[int], met: Collection[int], paired: Collection[int]
) -> Iterator[parts.Block]:
    deck, rights = progress.homework.deck, progress.goal.rights
    if new := [item for item in items if item not in met]:
        yield _block(deck, _SHOW, new, order="listed")
    if unsure := [item for item in items if item in paired and progress.lacks(item) == rights]:
        notice = "These are easily confused. Which is it?"
        yield _block(deck, _CONTRAST, unsure, notice=notice, **_until(1, rounds=2))
    # No card may depend on a score, so a miss waits for the next sitting.
    if recall_kind(deck).is_scored_later:
        yield from _asking(deck, items)
    else:
        notice = (
            f"Now from memory. Each comes round until it is right{' twice' * (rights > 1 and not paired)}."
        )
        yield from _asking(deck, items, notice=notice, **_until(rights, rounds=rights + _SPARE_ROUNDS))


def _until(rights: int, rounds: int) -> dict[str, Any]:
    return {
        "until": rights,
        "drop_after": rights,
        "rounds": rounds,
        "count_from": "study",
        "cap": _MOST_CARDS,
    }


def _asking(deck: Deck, items: Sequence[int], notice: str = "", **settings: Any) -> Iterator[parts.Block]:
    trials = {item: trial_of(deck, item) for item in items}
    for number, trial in enumerate(dict.fromkeys(trials.values())):
        own = [item for item in items if trials[item] == trial]
        yield _block(deck, trial, own, notice="" if number else notice, **settings)


def _block(deck: Deck, trial: str, items: Sequence[int], **settings: Any) -> parts.Block:
    # An item that has since been kept for the quiz is still owed.
    wanted = {ID_COLUMN: [deck.items[item].id for item in items], "quiz": [True, False]}
    return read(parts.Block, {"name": trial, "trial": trial, "items": wanted, **settings})
