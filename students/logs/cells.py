"""Values as people and spreadsheets spell them. A ValueError says what the cell should have been."""

import json
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from sys import intern
from typing import Any

from cards.text import UNSTORABLE, truth

LONGEST_LABEL = 200  # the width of a label's column
DEEPEST_REASON = 20  # chosen by judgement

_ROUND = re.compile(r"\d(?:\.\d+)?[eE]\+0\d")  # R writes 100000 as 1e+05
_WHOLE = re.compile(r"\+?(\d{1,18}|[1-9]\d{0,2}(?:[,.'’\s]\d{3}){1,4})(?:[.,]0{1,2})?")
_FRACTION = re.compile(r"\d{3}\.\d{3}")
_DECIMAL = re.compile(r"(.{1,24})[.,](\d{1,30})")
# Unix time from 2001 to 2286, in seconds, milliseconds, microseconds or nanoseconds. No two have one length.
_EPOCH = re.compile(r"([1-9]\d{9})((?:\d{3}){0,3})(?:[.,](\d{1,9}))?")
_ONLY_A_NUMBER = re.compile(r"(?!(?:19|20)\d{6}(?:\d{6})?$)[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")


def label(cell: str, longest: int = LONGEST_LABEL) -> str:
    if len(cell) > longest:
        raise ValueError(f"text of at most {longest} characters")
    return intern(cell)  # labels repeat on every row


def text(cell: str) -> str:
    return intern(cell)


def one_of(choices: Sequence[str]) -> Callable[[str], str]:
    by_case = {choice.lower(): choice for choice in choices}

    def choose(cell: str) -> str:
        if cell.lower() not in by_case:
            raise ValueError(f"{', '.join(choices[:-1])} or {choices[-1]}")
        return by_case[cell.lower()]

    return choose


def boolean(cell: str) -> bool:
    if (value := truth(cell)) is None:
        raise ValueError("true or false")
    return value


def whole(cell: str) -> int:
    if cell.isdecimal() and len(cell) <= 18:
        return int(cell)
    if _ROUND.fullmatch(cell) and Decimal(cell) % 1 == 0:
        return int(Decimal(cell))
    if not (match := _WHOLE.fullmatch(cell)):
        raise ValueError("a whole number")
    return int(match[1] if match[1].isdigit() else re.sub(r"\D", "", match[1]))


def milliseconds(cell: str) -> int:
    """Browsers measure fractions, such as 873.125. Nobody answers in 1.234, so that is over a thousand."""
    if not _FRACTION.fullmatch(cell):
        with suppress(ValueError):
            return whole(cell)
    if not (match := _DECIMAL.fullmatch(cell)):
        raise ValueError("a number of milliseconds")
    return whole(match[1]) + (match[2] >= "5")


def position(cell: str, last: int = 1_000_000) -> int:
    with suppress(ValueError):
        if 1 <= (number := whole(cell)) <= last:
            return number
    raise ValueError(f"a whole number from 1 to {last:,}")


def count(cell: str, most: int = 2**31 - 1) -> int:
    with suppress(ValueError):
        if (number := whole(cell)) <= most:
            return number
    raise ValueError(f"a whole number from 0 to {most:,}")


def probability(cell: str) -> float:
    with suppress(ValueError):
        value = float(cell.replace(",", ".").removesuffix("%")) / (100 if cell.endswith("%") else 1)
        if 0 <= round(value, 6) <= 1:
            return value
    raise ValueError("a number from 0 to 1")


def moment(cell: str) -> datetime:
    """A time with no zone is in UTC."""
    may_be_number = ":" not in cell
    if may_be_number and (epoch := _EPOCH.fullmatch(cell)):
        fraction = float(f"0.{epoch[2]}{epoch[3] or 0}")
        return datetime.fromtimestamp(int(epoch[1]), UTC) + timedelta(seconds=fraction)
    if may_be_number and _ONLY_A_NUMBER.fullmatch(cell):  # a spreadsheet's day, or a rounded Unix time
        raise ValueError("a time such as 2025-03-14T09:30:00Z, or a Unix time with all its digits")
    try:
        value = datetime.fromisoformat(cell)
    except ValueError:
        value = _spelled_out(cell)
    try:
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("a time in the years 1 to 9999") from None


def _spelled_out(cell: str) -> datetime:
    from dateutil import parser

    example = "such as 2025-03-14T09:30:00Z"
    year_first, dotted = re.match(r"\d{4}", cell), re.match(r"\d\d?\.\d\d?\.", cell)
    orders = [False] if year_first else [True] if dotted else [False, True]
    try:
        with warnings.catch_warnings(action="error"):  # an unknown zone is only a warning
            # With two defaults, a missing year, month or day gives two readings.
            readings = {
                parser.parse(label(cell), default=default, dayfirst=day_first)
                for day_first in orders
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            }
    except (ValueError, ArithmeticError, Warning):
        raise ValueError(f"a time {example}") from None
    if len(readings) > 1:
        raise ValueError(f"a time that can be read only one way, {example}")
    return readings.pop()


def json_value(cell: str) -> Any:
    try:
        value = json.loads(cell)
        _check_storable(value, DEEPEST_REASON)
    except (ValueError, RecursionError):
        raise ValueError(f"JSON, nested at most {DEEPEST_REASON} deep") from None
    return value


def _check_storable(value: Any, levels: int) -> None:
    if levels < 0 or (isinstance(value, str) and UNSTORABLE.search(value)):
        raise ValueError
    if isinstance(value, float):
        json.dumps(value, allow_nan=False)
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(part, levels - 1)
