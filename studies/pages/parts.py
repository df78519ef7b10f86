"""The page of each kind of part. A setting that is not named here still gets its field, folded away."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any, ClassVar

from django import forms
from django.contrib.auth.models import User

from cards.blocks.dealing import Factor
from cards.blocks.trials import Step, Trial
from cards.errors import InputError
from cards.questions import Question
from cards.settings import fields_of, read
from studies.design import arranging, corrections, references
from studies.design.outline import Outline, Part
from studies.models import Study
from studies.pages.forms import SettingsForm
from studies.pages.offers import Offers
from studies.pages.part_forms import Need, PartForm
from studies.pages.sections import Document, Section
from studies.pages.tables import FilterField, LevelsField
from studies.visit_schema import Visit

_ASKING = "flip type choose synonym auto"


class PartSection(Section):
    """One part of the outline, old or new.

    Attributes:
        schema, list_key: Its settings' class, and the list that holds it.
        about: What it is, for somebody who has not read the manual.
        common, needs, by_item: As `PartForm` has them.
        part, holder: None where it is new or has been removed.
        is_gone: Whether it was removed after its page was opened.
    """

    template = "studies/edit/part.html"
    schema: ClassVar[type]
    list_key: ClassVar[str] = ""
    about = ""
    common: tuple[str, ...] = ()
    needs: ClassVar[Mapping[str, Need]] = {}
    by_item: ClassVar[Collection[str]] = ()

    def __init__(
        self, study: Study, outline: Outline, user: User, key: str, data: Any, asked: Mapping[str, Any]
    ) -> None:
        self.part, self.offers = outline.find(asked.get("part", "")), Offers(study)
        self.holder = self.part.parent if self.part else outline.find(asked.get("in") or outline.root.id)
        self.is_gone = not self.holder or ("part" in asked and not self.part)
        if self.is_gone and data:  # nothing is stored for a field to keep
            data = data.copy()
            for name in [name for name in data if name.endswith("shown")]:
                del data[name]
        super().__init__(study, outline, user, key, data)
        self.title = self.title.format(name=self.part.name if self.part else "").strip()

    @property
    def start(self) -> Document:
        """What a new one has, with the parts inside it."""
        return {}

    @property
    def current(self) -> Document:
        return self.part.settings if self.part else self.start

    @property
    def only(self) -> Collection[str] | None:
        return None

    def choices(self) -> dict[str, Mapping[str, str]]:
        return {}

    def draw(self) -> dict[str, SettingsForm]:
        columns = partial(FilterField, list(self.offers.columns))
        layout: Document = {
            "common": self.common,
            "needs": self.needs,
            "by_item": self.by_item,
            "only": self.only,
        }
        tables = {"items": columns, "fillers": columns, "sets": LevelsField}
        form = PartForm(
            self.schema, self.current, self.data, self.offers, choices=self.choices(), tables=tables, **layout
        )
        return {"main": form}

    def values(self) -> Document:
        form = self.forms["main"]
        return self.current | {name: form.cleaned_data[name] for name in form.defaults}

    def apply(self) -> None:
        if not self.study.is_draft:
            raise InputError(corrections.FROZEN)
        if self.part:
            references.change(self.outline, self.part, self.values())
            self._verb = "Changed"
            return
        key = self.list_key or self.key
        if not (self.holder and key in self.holder.lists):
            raise InputError(
                "What this belongs to has been removed. Undo that in another tab, and save again."
            )
        if self.is_gone and "again" not in self.data:
            raise InputError(
                "This was removed after you opened the page. Save again to add it as it is here. "
                "To get back what was inside it too, first undo the removal in another tab."
            )
        self.part, self._verb = Part.read(key, self.values()), "Added"
        self.holder.add(self.part)

    @property
    def summary(self) -> str:
        return f"{self._verb} the {arranging.title(self.part)}." if self.part else ""

    def among(self, name: str, offered: Iterable[str] | Mapping[str, str], empty: str = "") -> dict[str, str]:
        """A setting's choices, with whatever it holds now even if that is at fault."""
        labels = dict(offered) if isinstance(offered, Mapping) else {each: each for each in offered}
        held = self.current.get(name, fields_of(self.schema)[name].default)
        if isinstance(held, list | tuple):
            return {each: each for each in held} | labels
        lacking = {held: held} if held and held not in labels and "{" not in held else {}
        return ({"": empty} if empty else {}) | labels | lacking


class VisitSection(PartSection):
    title, schema = "Visit {name}", Visit
    about = "One time that a participant comes. Add its blocks in the outline."

    @property
    def _earlier(self) -> list[Part]:
        visits = self.outline.root.lists["visits"]
        return visits[: visits.index(self.part)] if self.part else visits

    @property
    def start(self) -> Document:
        return {"after_days": 1.0}

    def draw(self) -> dict[str, SettingsForm]:
        timing = ("after_days", "since", "window_days") if self._earlier else ()  # the first is on arrival
        self.common = ("name", *timing, "instructions")
        return super().draw()

    def choices(self) -> dict[str, Mapping[str, str]]:
        return {"since": self.among("since", (each.name for each in self._earlier), "The visit before")}


class TrialSection(PartSection):
    title, schema, by_item = "Trial {name}", Trial, fields_of(Trial)
    about = "What one card shows, and what it takes in response. Add timed steps before it in the outline."
    common = ("name", "respond", "direction", "options", "choices", "seconds", "feedback", "rating", "scale")
    needs = {
        **dict.fromkeys(("options", "choices"), Need("respond", "choose")),
        **dict.fromkeys(("feedback", "feedback_seconds"), Need("respond", _ASKING)),
        "closed_vocabulary": Need("respond", "type auto"),
        "context": Need("respond", "synonym auto none"),
        "scale": Need("rating"),
    }

    def choices(self) -> dict[str, Mapping[str, str]]:
        empty = {"prompt": "", "answer": "None", "options": "None", "show": "", "after": ""}
        return {name: self.among(name, list(self.offers.columns), label) for name, label in empty.items()}

    def draw(self) -> dict[str, SettingsForm]:
        drawn = super().draw()
        drawn["main"].add_setting("name", forms.CharField(help_text="In the log. Participants never see it."))
        return drawn


class StepSection(PartSection):
    title, schema, by_item, common = "Step", Step, fields_of(Step), ("show", "text", "seconds")
    about = "Shown for a fixed time before the card itself. With nothing in it, it is a blank."

    def choices(self) -> dict[str, Mapping[str, str]]:
        return {"show": self.among("show", list(self.offers.columns))}


class FactorSection(PartSection):
    title, schema, common = "Factor {name}", Factor, ("name", "levels", "assign")
    template = "studies/edit/factor.html"
    about = (
        "Each person’s items are dealt equally into its levels. Blocks can then filter on it, like a column."
    )

    def choices(self) -> dict[str, Mapping[str, str]]:
        return {name: self.among(name, list(self.offers.columns), "None") for name in ("by", "match")}


class QuestionSection(PartSection):
    title, schema, common = "Question {name}", Question, tuple(fields_of(Question))
    needs = {"options": Need("kind", "choice")}

    @property
    def only(self) -> Collection[str]:
        can_be_failed = self.key in ("screening", "closing")
        return fields_of(Question).keys() - (() if can_be_failed else {"accept", "attention"})

    def values(self) -> Document:
        values = super().values()
        return values if values["kind"] == "choice" else values | {"options": []}


class ScreeningSection(QuestionSection):
    about = "An answer that does not pass screens the person out. A failed attention check is only counted."


class ClosingSection(QuestionSection):
    about = "Here only an attention check can be failed."


class SurveySection(QuestionSection):
    """A new page, which begins with one question."""

    list_key = "blocks"
    about = "This makes a page with one question. You can add more to it in the outline."

    def values(self) -> Document:
        question = super().values()
        read(Question, question)  # so that a bad name is the question's fault
        return {"name": question["name"], "questions": [question]}
