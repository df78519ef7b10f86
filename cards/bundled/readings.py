from collections.abc import Iterable
from dataclasses import replace

from cards.item import Item


def merge_readings(readings: Iterable[Item]) -> tuple[Item, ...]:
    """A form that fills several cells is one item. It has the first cell's tags, and every meaning."""
    items: dict[str, Item] = {}
    for reading in readings:
        first = items.get(reading.prompt, reading)
        items[reading.prompt] = replace(first, answers=tuple(dict.fromkeys(first.answers + reading.answers)))
    return tuple(items.values())
