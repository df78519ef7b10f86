from typing import NamedTuple

MOST_REFERENCES = 10  # later ones still earn full credit when typed, but add no features; chosen by judgement


class Pair(NamedTuple):
    """A rare `target` word and a learner's `response`, with what the deck says of the target."""

    target: str
    response: str
    references: tuple[str, ...] = ()  # commoner words that sum up the target
    definition: str = ""


class Labelled(NamedTuple):
    """A `pair` with the `level` that a `rater` gave it."""

    pair: Pair
    level: int
    opposite: bool | None = None  # None where nobody said
    rater: str = ""
