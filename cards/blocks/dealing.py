"""Factors within a person: dealing items into levels, and the cells that counterbalance people."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import Annotated

from pydantic import Field

from cards.blocks.filters import HELP, ByColumn, Columns, texts
from cards.blocks.parts import Block, Name, every_block
from cards.deck import Deck
from cards.errors import InputError
from cards.settings import Lines, OneOf, Text, check_distinct, setting, settings

ASSIGNMENTS = {"random": "At random for each person", "latin": "By a Latin square, across people"}


@settings
class Factor:
    """Each person's items are dealt equally into its levels, and an item's level becomes a column."""

    name: Name = setting("", "Name", "Also the name of its column.", validate_default=True)
    levels: Lines = setting((), "Levels", "One a line.")
    assign: Annotated[str, OneOf(ASSIGNMENTS)] = Field(default="random", title="Items are dealt")
    items: ByColumn = Field(default_factory=dict, title="Items that are dealt", description=HELP)
    by: Text = setting("", "Keep together those that share this column", "Such as a list or a lemma.")
    match: Text = setting("", "Match the levels on this column", "Such as a frequency or a chapter.")
    sets: ByColumn = Field(
        default_factory=dict, title="Further columns", description="Each with one value for each level."
    )

    def __post_init__(self) -> None:
        if len(self.levels) < 2 or "" in self.levels:
            raise InputError("A factor needs two or more levels, none of them empty.")
        check_distinct("levels", (level.casefold() for level in self.levels))
        for column, values in self.sets.items():
            if len(texts(values)) != len(self.levels):
                raise InputError(f"{column!r} needs a list of {len(self.levels)} values, one for each level.")

    @property
    def columns(self) -> dict[str, Sequence[str]]:
        return {self.name: self.levels, **{column: texts(values) for column, values in self.sets.items()}}


def cell_count(factors: Sequence[Factor], blocks: Iterable[Block]) -> int:
    """Latin factors cross each other and the order of blocks. Blocks that are so ordered share one row."""
    orders = (len(block.blocks) for _, block in every_block(list(blocks)) if block.order == "latin")
    return _dealings(factors) * math.lcm(*orders)


def order_row(factors: Sequence[Factor], cell: int) -> int:
    return cell // _dealings(factors)


def latin_order(size: int, row: int) -> list[int]:
    """Williams's square: where the size is even, each also follows each other equally often."""
    first = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(size)]
    return [(index + row) % size for index in first]


def deal(deck: Deck, factors: Sequence[Factor], cell: int, seed: int) -> dict[str, list[str]]:
    """The columns that one person's items get. Each factor is dealt equally within the levels of the last."""
    dealt: dict[str, list[str]] = {}
    strata: list[tuple[int, ...]] = [()] * len(deck.items)
    # Latin ones first, so that their sets of items are the same for everyone.
    for factor in sorted(factors, key=lambda each: each.assign != "latin"):
        count = len(factor.levels)
        groups = _groups(Columns(deck, dealt), factor, strata, Random(f"{seed}:ties:{factor.name}"))
        if factor.assign == "latin":
            cell, row = divmod(cell, count)
            levels = [(row + place) % count for place in range(sum(map(len, groups)))]
        else:
            levels = _at_random(groups, count, Random(f"{seed}:levels:{factor.name}"))
        units = (unit for group in groups for unit in group)
        level_of = {item: level for unit, level in zip(units, levels, strict=True) for item in unit}
        strata = [(*stratum, level_of.get(item, -1)) for item, stratum in enumerate(strata)]
        for column, values in factor.columns.items():
            dealt[column] = [
                values[level_of[item]] if item in level_of else "" for item in range(len(strata))
            ]
    return dealt


def _dealings(factors: Sequence[Factor]) -> int:
    return math.prod(len(factor.levels) for factor in factors if factor.assign == "latin")


def _groups(
    columns: Columns, factor: Factor, strata: Sequence[tuple[int, ...]], rng: Random
) -> list[list[list[int]]]:
    """For each stratum its units, each some items that share a level. Neighbours are alike in `match`."""
    units: dict[str | int, list[int]] = {}
    for item in columns.matching(range(len(strata)), factor.items):
        units.setdefault((factor.by and columns.text(item, factor.by)) or item, []).append(item)
    groups: dict[tuple[int, ...], list[list[int]]] = {}
    for unit in units.values():
        groups.setdefault(strata[unit[0]], []).append(unit)
    for group in groups.values():
        if factor.assign == "random":
            rng.shuffle(group)
        if factor.match:
            group.sort(key=lambda unit: columns.rank(unit[0], factor.match))
    return list(groups.values())


def _at_random(groups: Sequence[Sequence[object]], count: int, rng: Random) -> list[int]:
    """Each run of neighbours gets every level once. A short run gets those that are behind."""
    levels: list[int] = []
    used: Counter[int] = Counter()
    for group in groups:
        for start in range(0, len(group), count):
            run = sorted(rng.sample(range(count), count), key=used.__getitem__)[: len(group) - start]
            rng.shuffle(run)
            used.update(run)
            levels += run
    return levels
