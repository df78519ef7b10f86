"""Reading a contrast such as `(spaced - massed) * (a - b)` into weights."""

import re
from collections import defaultdict, deque
from fractions import Fraction
from typing import NamedTuple

from cards.errors import InputError

DEEPEST, MOST_TERMS = 10, 256  # each far above what a contrast needs
# A hyphen inside a word is part of it, as in week-2.
_TOKEN = re.compile(
    r"""'(?P<single>[^']*)'|"(?P<double>[^"]*)"|[‘“](?P<curly>[^’”]*)[’”]"""
    r"|(?P<mark>[-−–+*×/()=])|(?P<bare>(?!\s)(?:[^-−–+*×/()=\s]|(?<=\w)-(?=\w)|(?<=\S) +(?=\w))+)"
)
_SPELLINGS = str.maketrans("−–×", "--*")
_NUMBER = re.compile(r"\d{1,9}(\.\d{1,9})?", re.ASCII)


class Mention(NamedTuple):
    """A `value`, and the `column` that it is of where the formula says so."""

    column: str
    value: str


# From the things that hold together, such as a condition and a level, to their weight.
Weights = dict[tuple[Mention, ...], Fraction]


def weights_of(formula: str) -> Weights:
    tokens = deque((str(match.lastgroup), match[str(match.lastgroup)]) for match in _TOKEN.finditer(formula))
    found = _sum(tokens, 0)
    if tokens:
        raise InputError(f"It needs +, - or * before “{tokens[0][1]}”, or a bracket is missing.")
    if () in found:
        raise InputError(
            "A number can only multiply or divide. Put a name that is a number in quotes, as in '7' - '1'."
        )
    return found


def _take(tokens: deque[tuple[str, str]], marks: str) -> str:
    if tokens and tokens[0][0] == "mark" and tokens[0][1].translate(_SPELLINGS) in marks:
        return tokens.popleft()[1].translate(_SPELLINGS)
    return ""


def _sum(tokens: deque[tuple[str, str]], depth: int) -> Weights:
    total: Weights = defaultdict(Fraction)
    sign = _take(tokens, "+-") or "+"
    while sign:
        for term, weight in _product(tokens, depth).items():
            total[term] += weight if sign == "+" else -weight
        sign = _take(tokens, "+-")
    return total


def _product(tokens: deque[tuple[str, str]], depth: int) -> Weights:
    left = _operand(tokens, depth)
    while mark := _take(tokens, "*/"):
        right = _operand(tokens, depth)
        if mark == "/":
            if set(right) != {()} or not right[()]:
                raise InputError("It can only be divided by a number other than 0.")
            right = {(): 1 / right[()]}
        if len(left) * len(right) > MOST_TERMS:
            raise InputError(f"It multiplies out to more than {MOST_TERMS} means.")
        crossed: Weights = defaultdict(Fraction)
        for one, weight in left.items():
            for other, by in right.items():
                crossed[one + other] += weight * by
        left = crossed
    return left


def _operand(tokens: deque[tuple[str, str]], depth: int) -> Weights:
    if _take(tokens, "("):
        if depth == DEEPEST:
            raise InputError(f"Brackets can be nested {DEEPEST} deep.")
        inner = _sum(tokens, depth + 1)
        if not _take(tokens, ")"):
            raise InputError("A bracket is not closed.")
        return inner
    is_bare = bool(tokens) and tokens[0][0] == "bare"
    name = _name(tokens)
    if _take(tokens, "="):
        return {(Mention(name, _name(tokens)),): Fraction(1)}
    return (
        {(): Fraction(name)} if is_bare and _NUMBER.fullmatch(name) else {(Mention("", name),): Fraction(1)}
    )


def _name(tokens: deque[tuple[str, str]]) -> str:
    if not tokens or tokens[0][0] == "mark":
        raise InputError(f"A name is missing {f'before “{tokens[0][1]}”' if tokens else 'at its end'}.")
    return tokens.popleft()[1]
