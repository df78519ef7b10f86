"""What a new study can start from."""

from functools import cache
from typing import NamedTuple

from django import forms

from cards.blocks.trials import Trial
from studies.design import files
from studies.pages.forms import NameForm
from studies.schema import ConditionDesign, Design
from studies.visit_schema import Visit

BLANK = "blank"


class Start(NamedTuple):
    """Its `name`, a `summary`, and its `design`."""

    name: str
    summary: str
    design: Design


@cache
def _starts() -> dict[str, Start]:
    paper = files.template("paper")
    blank = Design(
        title="Learn some words",
        consent=paper.consent,
        screening=paper.screening,
        closing=paper.closing,
        conditions=(ConditionDesign("all"),),
        trials={"study": Trial(respond="none"), "recall": Trial()},
        visits=(Visit("main"),),
    )
    listed = [Start(name, summary, files.template(name)) for name, summary in files.TEMPLATES.items()]
    own = Start(BLANK, "An empty outline to build on, with a study trial and a recall trial", blank)
    return {each.name: each for each in (own, *listed)}


class NewStudyForm(NameForm):
    template = forms.ChoiceField(
        choices=lambda: [(name, name) for name in _starts()], initial="paper", required=False
    )
    file = forms.FileField(
        label="Or from a design file",
        required=False,
        help_text="A TOML file, as a study's Design page gives.",
    )

    @property
    def starts(self) -> dict[str, list[Start]]:
        """Under their headings."""
        return {
            "Start from": [each for each in _starts().values() if not each.design.after],
            "Or from a published experiment": [each for each in _starts().values() if each.design.after],
        }

    def design(self) -> Design:
        if file := self.cleaned_data["file"]:
            return files.from_toml(file, file.name)
        return _starts()[self.cleaned_data["template"] or "paper"].design
