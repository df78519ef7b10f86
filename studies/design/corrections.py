"""What may change in a design that has been opened: how people are paid, and what is at fault."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from cards.errors import InputError
from students.models import AuditRecord
from studies.design.faults import faults, refuse_new_faults
from studies.models import Study
from studies.schema import Design

FROZEN = (
    "This study has been opened, so its design is frozen, but for its codes, its return addresses "
    "and anything at fault. Copy it to make other changes."
)
# The setting that a correction may change, by the section of the design that has it.
_SETTINGS = {"recruiter": "recruiter", "bonus": "bonus", "rules": "attention_failures_allowed"}
OF_VISITS = {"recruiter": ("code", "redirect"), "bonus": ("bonus",)}  # and those of each visit


def open_sections(study: Study) -> set[str]:
    return {"recruiter", *(each.section for each in faults(study))} & _SETTINGS.keys()


def correct(study: Study, design: Design, actor: str) -> None:
    """`study` is locked. Everyone's last page shows the correction from now on."""
    before = study.design
    sections = open_sections(study)
    free = {_SETTINGS[each]: getattr(before, _SETTINGS[each]) for each in sections}
    if len(design.visits) == len(before.visits):
        names = [name for each in sections for name in OF_VISITS.get(each, ())]
        free["visits"] = tuple(
            replace(visit, **{name: getattr(old, name) for name in names})
            for visit, old in zip(design.visits, before.visits, strict=True)
        )
    if design.recruiter.platform != before.recruiter.platform or replace(design, **free) != before:
        raise InputError(FROZEN)
    refuse_new_faults(faults(study), faults(study, design))
    old, new = (dict(_settings_in(each.to_document())) for each in (before, design))
    changes = {
        name: {"from": old.get(name), "to": new.get(name)}
        for name in old | new
        if old.get(name) != new.get(name)
    }
    if changes:
        study.document, study.design = design.to_document(), design
        study.save(update_fields=["document"])
        AuditRecord.objects.create(actor=actor, action="correct", cohort=study.cohort, detail=changes)


def _settings_in(table: Mapping[str, Any], place: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if name == "visits" and not place:
            yield from _settings_in({each["name"]: each for each in value}, "visits.")
        elif isinstance(value, Mapping):
            yield from _settings_in(value, f"{place}{name}.")
        else:
            yield place + name, value
