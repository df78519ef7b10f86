"""Cells as other tools write them: HTML, JSON and Python's lists. A ValueError says what was wanted."""

import ast
import json
import re
import unicodedata
import warnings
from collections.abc import Container, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from cards.importing.markup import html_cell, tidy
from cards.text import UNSTORABLE, split_cell
from students.logs import cells

_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|&#?\w+;")
_SOURCE = re.compile(r"""\bsrc\s*=\s*["']?([^"'\s>]+)""")
_DECIMAL = re.compile(r"\d{1,12}(?:[.,]\d+)?(?:[eE](?:-\d\d?|\+?0?\d))?")
_THOUSANDS = re.compile(r"[1-9]\d?([.,])\d{3}")  # or a fraction. With three digits first, only that
_UNREADABLE = ValueError, SyntaxError, TypeError, RecursionError, MemoryError
_LONGEST_LIST = 10_000  # characters; chosen by judgement


@lru_cache(maxsize=4096)
def shown(cell: str) -> str:
    """A stimulus's words, or else the name of its picture or sound."""
    if _MARKUP.search(cell):
        cell = html_cell(cell).text or " ".join(_SOURCE.findall(cell))
    return unicodedata.normalize("NFC", tidy(cell))


def parts(cell: str) -> list[str]:
    """The values of a list or of a survey's answers, or else the cell itself."""
    held = _parsed(cell)
    if not isinstance(held, list | dict):
        return [cell]
    values = held.values() if isinstance(held, dict) else held
    return ["" if each is None else UNSTORABLE.sub("\ufffd", str(each)).strip() for each in values]


def options(filled: list[str]) -> list[str]:
    """From one cell that lists them, or a cell for each."""
    if len(filled) == 1:
        filled = parts(filled[0]) if _parsed(filled[0]) else split_cell(filled[0])
    return [shown(each) for each in filled]


def milliseconds(cell: str, unit: str, decimal_marks: Container[str]) -> str:
    """Of several, the last. 12.345 ms is over twelve thousand, unless its point is among `decimal_marks`."""
    if not (time := (parts(cell) or [""])[-1]):
        return ""
    if unit == "s" and not _DECIMAL.fullmatch(time):
        raise ValueError("a number of seconds")
    may_group = (match := _THOUSANDS.fullmatch(time)) and match[1] not in decimal_marks
    if unit == "s" or (_DECIMAL.fullmatch(time) and not may_group):
        return str(round(float(time.replace(",", ".")) * (1000 if unit == "s" else 1)))
    return str(cells.milliseconds(time))


def decimal_marks(times: Iterable[str]) -> set[str]:
    """Those that some of these use where thousands could not be meant."""
    clear = (each for each in times if _DECIMAL.fullmatch(each) and not _THOUSANDS.fullmatch(each))
    return {mark for each in clear for mark in ".," if mark in each}


def looks_like_seconds(cell: str) -> bool:
    return bool(_DECIMAL.fullmatch(cell)) and float(cell.replace(",", ".")) < 60


def verdict(cell: str) -> bool:
    words = {"correct": True, "incorrect": False, "right": True, "wrong": False, "1.0": True, "0.0": False}
    return words[cell.lower()] if cell.lower() in words else cells.boolean(cell)


def position(cell: str) -> float | None:
    with suppress(ValueError):
        return cells.whole(cell) if not _DECIMAL.fullmatch(cell) else float(cell.replace(",", "."))
    return None


def _parsed(cell: str) -> Any:
    if cell[:1] in ("[", "{") and len(cell) < _LONGEST_LIST:
        for parse in (json.loads, ast.literal_eval):
            with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):
                return parse(cell)
    return None
