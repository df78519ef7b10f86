"""The parts of a design that are edited on a page each. A section fills forms from a document, and back."""

from typing import Any

from django.contrib.auth.models import User
from django.http import Http404

from cards import bundled, policies, store
from cards.blocks.citing import is_cite
from cards.protocol import Protocol
from cards.settings import SettingError, fields_of, read, written
from studies.access import visible_studies
from studies.design.corrections import OF_VISITS
from studies.design.faults import Fault, faults
from studies.models import Study
from studies.pages.forms import SettingsForm
from studies.pages.handbacks import handbacks
from studies.platforms import PLATFORMS
from studies.schema import Bonus, ConditionDesign, Design, Endings, Question, Recruiter
from studies.visit_schema import Visit

Document = dict[str, Any]


class Section:
    title = ""
    template = "studies/edit/section.html"

    def __init__(self, study: Study, user: User, key: str, entry: str, data: Any) -> None:
        self.study, self.user, self.key, self.entry, self.data = study, user, key, entry, data
        self.document: Document = study.design.to_document()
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

    def apply(self) -> None:
        """Write the valid forms into `document`."""
        self.document |= self.forms["main"].cleaned_data


class Texts(Section):
    title = "What participants read"

    def draw(self) -> dict[str, SettingsForm]:
        only = ("title", "consent", "instructions", "debrief")
        return {"main": SettingsForm(Design, self.document, self.data, only=only)}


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
            forms[name] = SettingsForm(Visit, visit, self.data, prefix=name, only=OF_VISITS[self.key])
        return forms

    @property
    def visit_forms(self) -> list[tuple[str, SettingsForm]]:
        return [(visit["name"], self.forms[name]) for name, visit in self._visits().items()]

    def apply(self) -> None:
        self.document[self.key] = self.forms["main"].cleaned_data
        for name, visit in self._visits().items():
            visit |= self.forms[name].cleaned_data

    def _visits(self) -> dict[str, Document]:
        """Those whose pay is set here, by their forms' names. A bonus that cites a value is no number."""
        later = {each.name for each in self.study.design.later_visits}
        return {
            f"visit-{each['name']}": each
            for each in self.document["visits"]
            if each["name"] in later and not (self.key == "bonus" and is_cite(each.get("bonus")))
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


class ListSection(Section):
    """One of a list, found by name so that a stale page cannot change its neighbour. No name adds one."""

    part: type

    @property
    def entries(self) -> list[Document]:
        return self.document.setdefault(self.key, [])

    @property
    def position(self) -> int:
        names = [each["name"] for each in self.entries]
        if self.entry and self.entry not in names:
            raise Http404("This part of the design was renamed or removed.")
        return names.index(self.entry) if self.entry else len(names)

    @property
    def current(self) -> Document:
        return self.entries[self.position] if self.entry else {}

    def values(self) -> Document:
        return self.forms["main"].cleaned_data

    def apply(self) -> None:
        self.entries[self.position : self.position + 1] = [written(read(self.part, self.values()))]

    def remove(self) -> None:
        del self.entries[self.position : self.position + 1]

    def move_up(self) -> None:
        if self.entry and (position := self.position):
            self.entries.insert(position - 1, self.entries.pop(position))


class QuestionEntry(ListSection):
    title, part = "Question", Question
    template = "studies/edit/question.html"

    def draw(self) -> dict[str, SettingsForm]:
        return {"main": SettingsForm(Question, self.current, self.data)}

    def values(self) -> Document:
        # The page hides the options of a question that is no list.
        values = super().values()
        return values if values["kind"] == "choice" else values | {"options": []}


class ConditionEntry(ListSection):
    title, part = "Condition", ConditionDesign
    template = "studies/edit/condition.html"

    @property
    def current(self) -> Document:
        # Conditions mostly differ in one setting, so a new one starts as the last.
        return super().current or self.entries[-1] | {"name": ""}

    def draw(self) -> dict[str, SettingsForm]:
        decks = {name: name for name in (*bundled.NAMES, *(each["deck"] for each in self.entries))}
        decks |= {deck.name: f"{deck.name}: {deck.title}" for deck in store.usable_decks(self.user)}
        protocol = self.current.get("protocol", {})
        policy = Protocol.parse(protocol).policy
        choices = {"deck": decks, "policy": {name: name for name in policies.names()}}
        forms = {
            "main": SettingsForm(ConditionDesign, self.current, self.data, choices=choices),
            "protocol": SettingsForm(Protocol, protocol, self.data, prefix="protocol", choices=choices),
        }
        for name, options in _policy_settings().items():
            settings = protocol.get("policy_settings", {}) if name == policy else {}
            is_chosen = self.data is not None and self.data.get("protocol-policy") == name
            forms[name] = SettingsForm(options, settings, self.data if is_chosen else None, prefix=name)
        return forms

    def values(self) -> Document:
        protocol, before = self.forms["protocol"].changes, Protocol.parse(self.current.get("protocol", {}))
        policy = Protocol.parse(protocol).policy
        if policy in _policy_settings():
            settings = self.forms[policy].changes
        else:  # another package's policy has no form, so what a design file gave it is kept
            settings = dict(before.policy_settings) if policy == before.policy else {}
        return super().values() | {"protocol": protocol | ({"policy_settings": settings} if settings else {})}


def _policy_settings() -> dict[str, type]:
    """Of the policies that say which settings they take."""
    parts = {name: policies.find(name).settings_type for name in policies.names()}
    return {name: part for name, part in parts.items() if fields_of(part)}


SECTIONS: dict[str, type[Section]] = {
    "texts": Texts,
    "rules": Rules,
    "recruiter": Recruiting,
    "bonus": Bonuses,
    "conditions": ConditionEntry,
    "screening": QuestionEntry,
    "closing": QuestionEntry,
}
