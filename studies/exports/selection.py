"""Which data an export holds. The pages, the API and the command all ask through this one form."""

from collections.abc import Mapping
from datetime import date
from functools import cached_property
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce, TruncDate
from django.http import Http404

from cards.errors import InputError
from cards.text import truth
from students.access import sessions_in, visible_cohorts, visible_sessions
from students.models import AuditRecord, Cohort, Learner, Session
from studies.enrolment.places import release_abandoned
from studies.models import Condition, Participant, Study
from studies.results import samples
from studies.results.rulings import apply_rules

Status = Participant.Status


class Checkbox(forms.CheckboxInput):
    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        return data.get(name)


class Switch(forms.BooleanField):
    """A checkbox that a script may also set: `0` and `no` must never be taken for yes."""

    widget = Checkbox

    def to_python(self, value: Any) -> bool:
        said = truth(str(value or "false"))
        if said is None:
            raise forms.ValidationError("Enter true or false.")
        return said


def _day(label: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"})
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=widget,
        error_messages={"invalid": "Enter a date such as 2025-03-14."},
    )


def choices_of(field: forms.Field) -> list[str] | None:
    return [value for value, _ in getattr(field, "choices", ()) if value] or None


class FilterForm(forms.Form):
    study = forms.CharField(label="Name of a study, class or import", required=False, max_length=200)
    cohort = forms.IntegerField(
        label="Its id, as the Logs page links to it", required=False, min_value=1, max_value=2**31
    )
    condition = forms.CharField(label="Condition", required=False, max_length=200)
    sample = forms.ChoiceField(
        label="Sample", required=False, choices=[("", "Everyone"), *samples.Sample.choices]
    )
    status = forms.ChoiceField(label="Status", required=False, choices=[("", "Any"), *Status.choices])
    since = _day("Began on or after (UTC)")
    until = _day("Began on or before (UTC)")
    without_excluded = Switch(label="Leave out excluded participants", required=False)
    previews = Switch(label="Include previews, and bots in a real study", required=False)
    recruiter_ids = Switch(label="Add recruiter ids to the participants table (admins only)", required=False)


class Selection:
    """The sessions and people that an export's filters keep. With no user, this has an admin's rights."""

    def __init__(self, user: User | None, given: Mapping[str, Any]) -> None:
        form = FilterForm(given)
        for name, errors in form.errors.items():
            raise InputError(f"{name}: {errors[0]}")
        self.user = user
        self.filters = {name: value for name, value in form.cleaned_data.items() if value}
        self.recruiter_ids = "recruiter_ids" in self.filters
        if self.recruiter_ids and user and not user.is_superuser:
            raise PermissionDenied("Only an admin can export recruiter ids.")
        if self.filters.get("since", date.min) > self.filters.get("until", date.max):
            raise InputError("The first day is after the last one.")
        self.cohorts = self._cohorts()
        if (condition := self.filters.get("condition")) and condition not in self.conditions:
            there = f" There are: {', '.join(self.conditions[:20])}." if self.conditions else ""
            raise InputError(f"There is no condition named {condition!r}.{there}")

    def _cohorts(self) -> QuerySet[Cohort]:
        cohorts = visible_cohorts(self.user) if self.user else Cohort.objects.all()
        if pk := self.filters.get("cohort"):
            cohorts = cohorts.filter(pk=pk)
        if name := self.filters.get("study"):
            studies = cohorts.filter(study__name=name)
            cohorts = studies if studies.exists() else cohorts.filter(name=name)
        if (pk or name) and not cohorts.exists():
            raise Http404(f"There is no study, class or import {f'named {name!r}' if name else pk}.")
        return cohorts

    @cached_property
    def cohort(self) -> Cohort | None:
        """The one that was asked for, if any."""
        return self.cohorts.first() if self._narrowed and self.cohorts.count() == 1 else None

    @property
    def _narrowed(self) -> bool:
        return "study" in self.filters or "cohort" in self.filters

    @cached_property
    def studies(self) -> list[Study]:
        """Reading this brings their participants' statuses up to date."""
        studies = list(Study.objects.filter(cohort__in=self.cohorts).order_by("pk"))
        for study in studies:
            release_abandoned(study)
            apply_rules(study)
        return studies

    @cached_property
    def conditions(self) -> list[str]:
        """Those that can be asked for: a study's, even with nobody in them yet, and an import's."""
        designed = Condition.objects.filter(study__cohort__in=self.cohorts).values_list("name", flat=True)
        logged = self._unfiltered_sessions().values_list("condition", flat=True).distinct()
        return sorted({*designed, *logged} - {""})

    def _unfiltered_sessions(self) -> QuerySet[Session]:
        if self._narrowed:
            return sessions_in(self.cohorts)
        return visible_sessions(self.user) if self.user else Session.objects.all()

    @cached_property
    def sessions(self) -> QuerySet[Session]:
        sessions = self._unfiltered_sessions()
        if self.filters.keys() & {"sample", "status", "without_excluded"}:
            outsiders = Q(learner__participant=None)
            if status := self.filters.get("status"):  # whether it is finished is all that can be said
                known = status in (Status.COMPLETED, Status.ACTIVE)
                outsiders &= Q(finished_at__isnull=status == Status.ACTIVE) if known else Q(pk__in=[])
            sessions = sessions.filter(outsiders | Q(learner__in=self._participants().values("learner")))
        # By the participant's arrival, so that a later visit stays with its first session.
        return self._filtered(sessions, Coalesce("learner__participant__arrived_at", "started_at"))

    @cached_property
    def learners(self) -> QuerySet[Learner]:
        """Also the participants who never reached a card."""
        arrived = self._filtered(self._participants(), "arrived_at")
        return Learner.objects.filter(
            Q(pk__in=arrived.values("learner")) | Q(pk__in=self.sessions.values("learner"))
        )

    def _participants(self) -> QuerySet[Participant]:
        people: QuerySet[Participant] = Participant.objects.filter(study__in=self.studies)
        if sample := self.filters.get("sample"):
            people = samples.members(people, sample)
        if status := self.filters.get("status"):
            people = people.filter(status=status)
        return people.filter(excluded_at=None) if "without_excluded" in self.filters else people

    def _filtered(self, records: QuerySet[Any], began: Any) -> QuerySet[Any]:
        lookups = {"condition": "condition", "since": "day__gte", "until": "day__lte"}
        wanted = {lookup: self.filters[name] for name, lookup in lookups.items() if name in self.filters}
        if "previews" not in self.filters:
            wanted["preview"] = False
        return records.alias(day=TruncDate(began)).filter(**wanted)

    def audit(self, action: str, **detail: object) -> AuditRecord:
        """A record of this selection being read, not yet saved."""
        actor = self.user.get_username() if self.user else "command line"
        return AuditRecord(actor=actor, action=action, cohort=self.cohort, detail=detail | self.described())

    def described(self) -> dict[str, str | bool]:
        return {name: value is True or str(value) for name, value in self.filters.items()}
