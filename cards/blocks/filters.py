"""Choosing items by their columns."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator

from cards.blocks.citing import as_text
from cards.blocks.relations import RELATIONS
from cards.deck import Deck
from cards.errors import InputError
from cards.ids import ID_COLUMN
from cards.questions import number_in, span
from cards.settings import LONGEST_LINE, MOST_LINES
from cards.text import UNSTORABLE

HELP = "A column and its value, or a list of values. !x is any but x, and 1..3 a range."
PLACE = "melil_place"  # in the deck as it is listed, from 1


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    def text(value: Any) -> Any:
        if not isinstance(value, str | int | float) or (
            isinstance(value, float) and not math.isfinite(value)
        ):
            raise InputError("A column's value is a text, a number, or a list of those.")
        if len(written := as_text(value)) > LONGEST_LINE or UNSTORABLE.search(written):
            raise InputError(f"A column's name or value is plain text of up to {LONGEST_LINE} characters.")
        return value

    if sum(len(each) if isinstance(each, list | tuple) else 1 for each in given.values()) > MOST_LINES:
        raise InputError(f"There can be at most {MOST_LINES} values here.")
    return {
        text(column): tuple(map(text, value)) if isinstance(value, list | tuple) else text(value)
        for column, value in given.items()
    }


# From a column to a value or a tuple of them.
ByColumn = Annotated[dict[str, Any], AfterValidator(_checked)]


def texts(values: object) -> list[str]:
    return [as_text(each) for each in values] if isinstance(values, tuple) else [as_text(values)]


class Columns:
    """A deck's columns, with those that were dealt to one person."""

    def __init__(self, deck: Deck, dealt: Mapping[str, Sequence[str]]) -> None:
        self.deck, self.dealt = deck, dealt

    def __contains__(self, column: str) -> bool:
        return column in self.dealt or column in self.deck.columns or column == "quiz"

    def text(self, item: int, column: str) -> str:
        return self.dealt[column][item] if column in self.dealt else self.deck.items[item].cell(column).text

    def values(self, item: int, names: Iterable[str]) -> dict[str, str]:
        return {name: self.text(item, name) for name in names if name in self}

    def matching(self, items: Sequence[int], wanted: ByColumn) -> Sequence[int]:
        for column, values in wanted.items():
            items = list(filter(self._test(column, texts(values)), items))
        return items

    def _test(self, key: str, values: list[str]) -> Callable[[int], bool]:
        """A key is a column, a column and a relation, `ID_COLUMN` or `PLACE`."""
        column, _, relation = key.rpartition(" ")
        position_of, wanted = self.deck.position_of, set(values)
        if key in self or not (relation in RELATIONS or key in (ID_COLUMN, PLACE)):
            fits = _test(values, is_list=key == "tags")
            return lambda item: fits(self.text(item, key))
        if key == ID_COLUMN:
            return {position_of[each] for each in values if each in position_of}.__contains__
        if key == PLACE:
            spans, places = list(map(span, values)), enumerate(position_of.values(), 1)
            return {item for at, item in places if any(low <= at <= high for low, high in spans)}.__contains__
        relates = cache(lambda cell: not wanted.isdisjoint(RELATIONS[relation](cell)))
        return lambda item: relates(self.text(item, column))

    def rank(self, item: int, column: str) -> tuple[float, str]:
        """For sorting: numbers by size, and then texts."""
        number = number_in(text := self.text(item, column))
        return (float("inf"), text.casefold()) if number is None else (number, "")


def fitting(cells: Iterable[str], column: str, values: object) -> list[str]:
    """Those of a column's cells that a filter's values let through."""
    return list(filter(_test(texts(values), is_list=column == "tags"), cells))


def _test(values: Sequence[str], *, is_list: bool) -> Callable[[str], bool]:
    wanted = [_equals(value) for value in values if not value.startswith("!")]
    unwanted = [_equals(value[1:]) for value in values if value.startswith("!")]

    def fits(cell: str) -> bool:
        parts = cell.split(";") if is_list else [cell]
        is_wanted = not wanted or any(equals(part) for equals in wanted for part in parts)
        return is_wanted and not any(equals(part) for equals in unwanted for part in parts)

    return fits


def _equals(value: str) -> Callable[[str], bool]:
    with suppress(InputError):
        low, high = span(value)
        return lambda cell: (number := number_in(cell)) is not None and low <= number <= high
    folded = value.casefold()
    return lambda cell: cell.casefold() == folded
