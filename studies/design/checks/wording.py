"""Cites that participants would read as they stand. In a text, other braces are only braces."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches

from cards.blocks.citing import cited
from cards.blocks.filters import Columns
from studies.design.checks.finding import Finding, located, visit_place
from studies.itinerary import Occasion
from studies.schema import Design

_LIKENESS = 0.65  # which two swapped letters in a name of three still reach


def of_study(design: Design) -> Iterator[Finding]:
    """These texts are never filled in."""
    values = {name for each in design.conditions for name in each.values}
    texts = [
        *(
            (("texts", name), f"the study’s {name}", getattr(design, name))
            for name in ("title", "consent", "instructions", "debrief")
        ),
        *(
            (("conditions", index, "instructions"), f"the instructions of {each.name}", each.instructions)
            for index, each in enumerate(design.conditions)
        ),
    ]
    for place, title, text in texts:
        if name := _meant(text, values):
            advice = "Write it out, or cite it in a visit’s instructions or on a page."
            yield Finding(place, f"{{{name}}} would be shown as it is in {title}. {advice}")


def findings(design: Design, occasion: Occasion, columns: Columns) -> Iterator[Finding]:
    """`occasion` has its condition's values filled in already."""
    values = {name for each in design.conditions for name in each.values}
    known = {*values, *columns.deck.columns, *columns.dealt}
    texts = [
        (
            (*visit_place(design, occasion), "instructions"),
            f"The visit {occasion.visit.name}",
            occasion.visit.instructions,
        ),
        *(
            ((*each.place, name), each.title, getattr(each.block, name))
            for each in located(design, occasion)
            for name in ("text", "notice", "questions")
        ),
    ]
    for place, title, text in texts:
        if name := _meant(text, known):
            yield Finding(place, f"{title} would show {{{name}}} as it is: the condition has no such value.")
    for trial_name, trial in occasion.trials.items():
        unfilled = [f"{{{name}}}" for name in cited((trial.task, trial.rating)) if name not in columns]
        if name := _meant(unfilled, known):
            text = f"would show {{{name}}} as it is: it is no condition's value or item's column."
            yield Finding(("trials", trial_name), f"The trial {trial_name} {text}")


def _meant(text: object, known: Collection[str]) -> str:
    """The first cite that is a name of the design's, or a slip for one."""
    return next((name for name in cited(text) if get_close_matches(name, known, 1, _LIKENESS)), "")
