"""The parts of a design that are edited on a page each. A section fills forms from a document, and back."""

from typing import Any

from django.contrib.auth.models import User

from cards.blocks.citing import is_cite
from cards.settings import SettingError
from studies.access import visible_studies
from studies.design.corrections import OF_VISITS
from studies.design.faults import Fault, faults
from studies.design.outline import Outline
from studies.models import Study
from studies.pages.forms import SettingsForm
from studies.pages.handbacks import handbacks
from studies.platforms import PLATFORMS
from studies.schema import Bonus, Design, Endings, Recruiter
from studies.visit_schema import Visit

Document = dict[str, Any]


class Section:
    title = ""
    template = "studies/edit/section.html"

    def __init__(self, study: Study, outline: Outline, user: User, key: str, data: Any) -> None:
        self.study, self.outline, self.user, self.key, self.data = study, outline, user, key, data
        self.document: Document = outline.root.settings
        self.forms = self.draw()

    @property
    def faults(self) -> list[Fault]:
        return [each for each in faults(self.study) if each.section == self.key]

    def draw(self) -> dict[str, SettingsForm]:
        raise NotImplementedError

    def mark(self, error: SettingError) -> str:
        """Puts the cause beside its field, and returns it with the field's label for the file's key."""
        *tables, name = error.place or [""]
        having = [form for form in self.forms.values() if form.is_bound and name in form.fields]
        if not having:
            return error.cause
        form = next((form for form in having if form.prefix in tables), having[0])
        form.add_error(str(name), error.cause)
        return f"“{form[str(name)].label}”: {error.cause}"

    @property
    def summary(self) -> str:
        """Of the change, once it is applied."""
        return f"Changed “{self.title}”."

    def apply(self) -> None:
        """Write the valid forms into `document`."""
        self.document |= self.forms["main"].cleaned_data


class Texts(Section):
    title = "What participants read"

    def draw(self) -> dict[str, SettingsForm]:
        only = ("title", "consent", "instructions", "debrief")
        return {"main": SettingsForm(Design, self.document, self.data, only=only)}


class Source(Section):
    title = "The paper that it follows"

    def draw(self) -> dict[str, SettingsForm]:
        return {"main": SettingsForm(Design, self.document, self.data, only=("after", "departures"))}


class Rules(Section):
    title = "Who takes part"

    def draw(self) -> dict[str, SettingsForm]:
        others = visible_studies(self.user).exclude(pk=self.study.pk).values_list("name", flat=True)
        names = {name: name for name in (*self.study.design.exclude_studies, *others)}
        only = ["abandon_minutes", "attention_failures_allowed", *(["exclude_studies"] if names else [])]
        only = only if self.study.is_draft else ["attention_failures_allowed"]
        return {
            "main": SettingsForm(
                Design, self.document, self.data, only=only, choices={"exclude_studies": names}
            )
        }


class TableSection(Section):
    part: type

    def draw(self) -> dict[str, SettingsForm]:
        forms = {"main": SettingsForm(self.part, self.document.get(self.key, {}), self.data)}
        for name, visit in self._visits().items():
            # A visit that was added after the page was opened is not in what it posts.
            data = self.data if any(each.startswith(f"{name}-") for each in self.data or ()) else None
            forms[name] = SettingsForm(Visit, visit, data, prefix=name, only=OF_VISITS[self.key])
        return forms

    @property
    def visit_forms(self) -> list[tuple[str, SettingsForm]]:
        return [(visit["name"], self.forms[name]) for name, visit in self._visits().items()]

    def apply(self) -> None:
        self.document[self.key] = self.forms["main"].cleaned_data
        for name, visit in self._visits().items():
            if self.forms[name].is_bound:
                visit |= self.forms[name].cleaned_data

    def _visits(self) -> dict[str, Document]:
        """Those whose pay is set here, by their forms' names. A bonus that cites a value is no number."""
        later = {each.name for each in self.study.design.later_visits if self.key in OF_VISITS}
        return {
            f"visit-{each.id}": each.settings
            for each in self.outline.root.lists["visits"]
            if each.name in later and not (self.key == "bonus" and is_cite(each.settings.get("bonus")))
        }


class Bonuses(TableSection):
    title, part = "Bonuses", Bonus


class Recruiting(TableSection):
    title, part = "Recruiting", Recruiter
    template = "studies/edit/recruiter.html"

    @property
    def handbacks(self) -> list[Document]:
        return handbacks(self.study)

    def draw(self) -> dict[str, SettingsForm]:
        recruiter = self.study.design.recruiter
        forms = super().draw() | {
            name: SettingsForm(Endings, vars(getattr(recruiter, name)), self.data, prefix=name)
            for name in ("codes", "redirects")
        }
        forms["main"].fields["platform"].disabled = not self.study.is_draft
        return forms

    def apply(self) -> None:
        super().apply()
        chosen = self.document[self.key]
        chosen |= {name: self.forms[name].cleaned_data for name in ("codes", "redirects")}
        # The page hides this field where it would turn everyone away.
        if not PLATFORMS[chosen["platform"]].renames_id:
            chosen["id_parameter"] = ""


# A new table of the design needs a `TableSection`, a line here, and a panel in design.html.
SECTIONS: dict[str, type[Section]] = {
    "texts": Texts,
    "source": Source,
    "rules": Rules,
    "recruiter": Recruiting,
    "bonus": Bonuses,
}
