"""The order of a block's items."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, cycle, groupby, zip_longest
from random import Random

from cards.blocks.filters import Columns
from cards.blocks.parts import Block


def arranged(block: Block, items: Sequence[int], columns: Columns, rng: Random) -> list[int]:
    ordered = list(items)
    if block.order == "listed":
        return ordered
    rng.shuffle(ordered)
    if block.order not in ("sorted", "alternating"):
        return ordered

    def rank(item: int) -> tuple[float, str]:
        return columns.rank(item, block.by)

    ordered.sort(key=rank)
    if block.order == "sorted":
        return ordered
    turns = zip_longest(*(list(alike) for _, alike in groupby(ordered, rank)))
    return [item for turn in turns for item in turn if item is not None]


def at_lags(
    items: Sequence[int],
    offsets: Callable[[int], Sequence[int]],
    is_wanted: Callable[[int], bool],
    fillers: Sequence[int],
) -> Iterator[tuple[int, int]]:
    """Each item with its round, or a filler with round 0.

    An item begins at the first place from which all its `offsets` are free, and gives them back if it stops
    being wanted. An empty place takes a filler. Without fillers it is passed over, which shortens some lag.
    """
    waiting, booked, spare = list(items), dict[int, tuple[int, int]](), cycle(fillers)
    for place in count():
        booked = {later: card for later, card in booked.items() if is_wanted(card[0])}
        if place not in booked:
            waiting = [item for item in waiting if offsets(item) and is_wanted(item)]
            fitting = (item for item in waiting if not any(place + step in booked for step in offsets(item)))
            if (item := next(fitting, None)) is not None:
                waiting.remove(item)
                booked |= {place + step: (item, number) for number, step in enumerate(offsets(item), 1)}
        if place in booked:
            yield booked.pop(place)
        elif not booked:
            return
        elif fillers:
            yield next(spare), 0
