"""The planner's own settings. Its shares of card kinds are the protocol's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from cards.errors import InputError

MOST_FIT_NUMBER = 2**31 - 1


@dataclass(frozen=True)
class Options:
    """A protocol's `policy_settings`."""

    exploration: float = field(
        default=0.1,
        metadata={
            "label": "Share of cards drawn at random",
            "help": "They let the logs judge other policies later.",
            "range": (0, 1),
        },
    )
    free_choice: bool = field(
        default=False,
        metadata={
            "label": "Choose kinds of card freely",
            "help": "Otherwise the planner keeps to the shares of EX, MC and TP cards.",
        },
    )
    fit: int = field(
        default=0,
        metadata={
            "label": "Number of the fit to plan with",
            "help": "A personal model of this deck, from the Models page. 0: the shipped parameters.",
            "range": (0, MOST_FIT_NUMBER),
        },
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Options":
        names = [setting.name for setting in fields(cls)]
        if unknown := [name for name in given if name not in names]:
            raise InputError(f"The planner has no setting {unknown[0][:40]!r}. It has: {', '.join(names)}.")
        options = cls(**given)
        if type(options.exploration) not in (int, float) or not 0 <= options.exploration <= 1:
            raise InputError("The policy setting exploration must be a number from 0 to 1.")
        if not isinstance(options.free_choice, bool):
            raise InputError("The policy setting free_choice must be true or false.")
        if type(options.fit) is not int or not 0 <= options.fit <= MOST_FIT_NUMBER:
            raise InputError("The policy setting fit must be a fit's number, or 0.")
        return options
