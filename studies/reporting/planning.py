"""The analysis's form. On a draft it changes the design, and later what is explored beside the frozen one."""

from dataclasses import replace
from hashlib import sha256
from itertools import count
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from cards.errors import InputError
from cards.settings import Place, SettingError, read, written
from students.access import UserRequest, staff_required
from students.models import AuditRecord
from studies.access import get_study
from studies.analysis.plans import AnalysisPlan
from studies.analysis.vocabulary import PLACE, VISIT, Vocabulary
from studies.analysis_schema import Analysis, ExclusionRule, PlannedContrast, PlannedOutcome
from studies.design import revising
from studies.models import Study
from studies.pages.forms import SettingsForm
from studies.pages.tables import FilterField
from studies.results.reading import decks_of

_PARTS = {"outcomes": PlannedOutcome, "contrasts": PlannedContrast, "exclude": ExclusionRule}
_CHANGED = (
    "The analysis was changed after you opened this page. Save again to replace that with what is here."
)


class EntryForm(SettingsForm):
    """An outcome, a contrast or a rule. The page is saved as a whole, so no field looks at what is stored."""

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data

    @property
    def was(self) -> str:
        """Its name when the page was opened, by which other entries still know it."""
        return self.data.get(self.add_prefix("was"), self.initial.get("name", ""))

    @property
    def is_removed(self) -> bool:
        return self.add_prefix("remove") in self.data

    def is_kept(self) -> bool:
        is_kept = not self.is_removed and (not self.is_valid() or bool(self.changes))
        if not is_kept:
            self.errors.clear()
        return is_kept


class AnalysisForms:
    """A form for each entry of each list, and a blank one that adds another. `data` is what was posted."""

    def __init__(self, study: Study, words: Vocabulary, data: Any = None) -> None:
        analysis = study.analysis
        self.study, self.words, self.data = study, words, data
        self.version = sha256(repr(analysis).encode()).hexdigest()[:16]
        # Spelled out, since the page has no main outcome.
        plan, self.entries = AnalysisPlan(analysis, words), written(analysis)
        main = analysis.outcome or next((each.name for each in analysis.outcomes), "")
        named = {each.name for each in analysis.outcomes}
        implied = [each.outcome for name, each in plan.outcomes.items() if name not in named]
        self.entries["outcomes"] = written((*analysis.outcomes, *implied))
        for each in self.entries.get("contrasts", ()):
            each.setdefault("outcome", main or next(iter(plan.outcomes), ""))
        self.faults = [text for _, text in plan.faults]
        self.lists = {key: [self._form(key, place) for place in range(self._length(key))] for key in _PARTS}

    def _length(self, key: str) -> int:
        if self.data is None:
            return len(self.entries.get(key, ())) + 1
        return next(place for place in count() if f"{key}{place}-name" not in self.data)

    def _form(self, key: str, place: int) -> EntryForm:
        stored, prefix = self.entries.get(key, []), f"{key}{place}"
        current = stored[place] if place < len(stored) and self.data is None else {}
        held = current if self.data is None else {n: self.data.get(f"{prefix}-{n}", "") for n in self._menus}
        choices = {
            name: menu | ({held[name]: held[name]} if held.get(name) and held[name] not in menu else {})
            for name, menu in self._menus.items()
        }
        tables = {"items": lambda label: FilterField(self.words.columns, label=label)}
        return EntryForm(_PARTS[key], current, self.data, prefix=prefix, choices=choices, tables=tables)

    @property
    def names(self) -> list[str]:
        return [
            *self.words.conditions,
            *(level for each in self.words.design.within for level in each.levels),
        ]

    @property
    def _menus(self) -> dict[str, dict[str, str]]:
        spots = self.words.spots
        places = [name for each in spots for name in (each.facts[VISIT], each.facts[PLACE])]
        return {
            "block": {"": "The tests"} | {name: name for name in places},
            "outcome": {"": "—"} | {each["name"]: each["name"] for each in self.entries["outcomes"]},
            "question": {"": "None"} | {each.name: each.name for each in self.words.design.questions},
        }

    def analysis(self) -> Analysis:
        """Raises `InputError` if it is at fault, after marking the field."""
        kept = {key: list(filter(EntryForm.is_kept, forms)) for key, forms in self.lists.items()}
        if any(form.errors for forms in kept.values() for form in forms):
            raise InputError("Please look at the fields marked below.")
        document = {key: [form.changes for form in forms] for key, forms in kept.items()}
        renamed = {form.was: form.cleaned_data["name"] for form in kept["outcomes"]}
        for entry in (*document["contrasts"], *document["exclude"]):
            if "outcome" in entry:
                entry["outcome"] = renamed.get(entry["outcome"], entry["outcome"])
        try:
            analysis = read(Analysis, document)
        except SettingError as error:
            raise _marked(kept, error.place, error.cause) from None
        for place, text in AnalysisPlan(analysis, self.words).faults:
            raise _marked(kept, place[1:], text)
        return analysis


def _marked(kept: dict[str, list[EntryForm]], place: Place, cause: str) -> InputError:
    if len(place) > 1:
        form = kept[str(place[0])][int(place[1])]
        form.add_error(str(place[2]) if len(place) > 2 and place[2] in form.fields else None, cause)
    return InputError(cause)


@staff_required
def edit(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    try:
        words = Vocabulary(study.design, decks_of(study))
    except InputError as fault:
        messages.error(request, f"First mend the design: {fault}")
        return redirect("studies:design", pk)
    if request.method != "POST":
        return render(
            request, "reporting/analysis.html", {"study": study, "forms": AnalysisForms(study, words)}
        )
    try:
        with transaction.atomic():
            study = Study.lock(pk)
            forms = AnalysisForms(study, words, request.POST)
            if "restore" in request.GET:
                _save(study, study.design.analysis, request.user)
            elif request.POST.get("version") != forms.version:
                raise InputError(_CHANGED)
            else:
                _save(study, forms.analysis(), request.user)
    except InputError as error:
        context = {"study": get_study(request.user, pk), "forms": forms, "error": error}
        return render(request, "reporting/analysis.html", context, status=400)
    messages.success(request, "The analysis is saved.")
    if "stay" in request.GET:
        return redirect("reporting:analysis", pk)
    if study.is_draft:
        return redirect(reverse("studies:design", args=[pk]) + "#analysis")
    return redirect("reporting:results", pk)


def _save(study: Study, analysis: Analysis, user: User) -> None:
    if study.is_draft:
        outline = revising.outline_of(study, replace(study.design, analysis=analysis))
        revising.save(study, outline, "Changed the analysis.", user)
    elif analysis != study.analysis:
        study.exploration = {"format": Study.EXPLORATION_FORMAT, **written(analysis)}
        study.save(update_fields=["exploration"])
        AuditRecord.objects.create(
            actor=user.username, action="explore", cohort=study.cohort, detail=study.exploration
        )
