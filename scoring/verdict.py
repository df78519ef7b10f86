from enum import StrEnum
from typing import NamedTuple

LEVEL_NAMES = {1: "Unrelated", 2: "Weakly related", 3: "Strongly related", 4: "Best fit"}
LEVELS = tuple(LEVEL_NAMES)
ACCEPTED = 3  # this level and above count as knowing the word
DOUBT = 0.2  # so near to an even chance of that, a learner is told that the scorer is unsure; by judgement


class Note(StrEnum):
    """Why a response got no credit, where there is more to say than that it is unrelated."""

    NONE = ""
    OPPOSITE = "opposite"
    TARGET = "target"  # the word itself, or a form of it
    EMPTY = "empty"
    UNRECOGNISED = "unrecognised"  # no English word could be made of it


class Verdict(NamedTuple):
    """The score of one response, and the name of the `model` that gave it."""

    probabilities: tuple[float, ...]  # of levels 1 to 4
    model: str
    note: Note = Note.NONE
    read_as: str = ""  # the response with its spelling corrected, where that differs

    @property
    def level(self) -> int:
        return 1 + self.probabilities.index(self.confidence)

    @property
    def confidence(self) -> float:
        """The probability of the level given."""
        return max(self.probabilities)


def is_doubtful(chance_accepted: float) -> bool:
    """Whether a response might well have been counted the other way. Between 3 and 4 is no such doubt."""
    return abs(chance_accepted - 0.5) < DOUBT
