"""Questions that are put to a person and have no item: before, among or after the cards."""

import math
from typing import Annotated

from pydantic import Field

from cards.errors import InputError
from cards.settings import NAME, Lines, OneOf, Switch, Text, check_distinct, setting, settings


@settings
class Question:
    """One question, and the answers that it takes."""

    text: Text = setting("", "Question", max_length=2000)
    name: Text = setting("", "Name in exports", "Letters, digits and _, such as first_language.")
    kind: Annotated[str, OneOf({"choice": "One of a list", "number": "A number", "text": "Text"})] = Field(
        default="choice", title="Kind"
    )
    options: Lines = setting((), "Options", "One a line, for a list.")
    required: Switch = setting(True, "Needs an answer")
    accept: Lines = setting(
        (), "Answers that pass", "One a line; for a number, a range such as 18..65 or 18.. Empty: any."
    )
    attention: Switch = setting(False, "This is an attention check")

    def __post_init__(self) -> None:
        if not self.text:
            raise InputError("A question needs its text.")
        if not NAME.fullmatch(self.name):
            raise InputError("A question's name is a letter, then up to 39 letters, digits or _.")
        if self.kind == "choice":
            self._check_options()
        elif self.options:
            raise InputError("Only a question that offers a list has options.")
        if self.kind == "number":
            for each in self.accept:
                span(each)
        if self.attention and not self.accept:
            raise InputError("An attention check needs the answers that pass it.")
        if self.accept and not self.required:
            raise InputError("A question that can be failed must need an answer.")

    def _check_options(self) -> None:
        if len(self.options) < 2 or "" in self.options:
            raise InputError("A list needs two or more options, none of them empty.")
        check_distinct("options", self.options)
        for each in set(self.accept) - set(self.options):
            raise InputError(f"{each!r} is listed as passing, but is not one of the options.")

    @property
    def can_be_failed(self) -> bool:
        return bool(self.accept) and not (self.options and set(self.options) <= set(self.accept))

    def passes(self, answer: str | float) -> bool:
        if not self.accept:
            return True
        if self.kind == "number":
            return any(low <= float(answer) <= high for low, high in map(span, self.accept))
        same = str if self.kind == "choice" else str.casefold
        return same(str(answer)) in map(same, self.accept)

    def objection(self, answer: str) -> str:
        """Why this is no answer to it, if it is none."""
        if not answer:
            return "Please answer the question." if self.required else ""
        if self.kind == "choice" and answer not in self.options:
            return "That is not one of the options."
        return (
            "Please give a number, such as 12 or 2.5."
            if self.kind == "number" and number_in(answer) is None
            else ""
        )


def number_in(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def span(written: str) -> tuple[float, float]:
    low, dots, high = (part.strip() for part in written.partition(".."))
    try:
        span = float(low or "-inf"), float((high if dots else low) or "inf")
        if (low or high) and span[0] <= span[1]:
            return span
    except ValueError:
        pass
    raise InputError(f"{written!r} is not a number or a range, such as 18..65 or 18..")
