"""`study create` and `study trials`, and reading a design file with the decks beside it."""

import csv
import os.path
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from django.core.management.base import OutputWrapper
from django.db import transaction

from cards import bundled, store
from cards.errors import InputError
from cards.settings import within
from cards.text import shield
from studies.design import checks, files, lifecycle
from studies.design.listing import trial_rows
from studies.design.materials import as_shown
from studies.design.sampling import sample_people
from studies.models import Study
from studies.schema import MOST_PLACES, Design


def create(options: dict[str, Any]) -> Study:
    with transaction.atomic():
        if options["file"]:
            design = read_design(options["file"])
        else:
            design = files.template(options["template"], options["recruiter"] or "link")
        if options["recruiter"]:
            design = replace(design, recruiter=replace(design.recruiter, platform=options["recruiter"]))
        if (quota := options["quota"]) is not None:
            if not 0 <= quota <= MOST_PLACES:
                raise InputError(f"--quota is a number from 0 to {MOST_PLACES:,}.")
            design = replace(
                design, conditions=tuple(replace(each, quota=quota) for each in design.conditions)
            )
        study = lifecycle.create_study(options["name"], design)
        if options["owner"]:
            lifecycle.share(study, options["owner"], lifecycle.COMMAND_LINE)
        if not options["draft"]:
            lifecycle.change_status(study, Study.Status.OPEN, lifecycle.COMMAND_LINE)
    return study


def print_trials(out: OutputWrapper, name: str, count: int | None, right: float, pages: bool) -> None:
    if not 0 <= right <= 1:
        raise InputError("--right is a share from 0 to 1, such as 0.7.")
    if count is not None and not 1 <= count <= MOST_PLACES:
        raise InputError(f"--participants is a number from 1 to {MOST_PLACES:,}.")
    path = Path(name)
    design = files.template(name) if name in files.TEMPLATES and not path.is_file() else _from_file(path)
    decks = {}
    for each in design.conditions:
        with within(f"Condition {each.name}"):
            beside = _file_beside(path, each.deck)
            decks[each.name] = as_shown(store.find_deck(beside or each.deck), each)
    if found := checks.findings(design, decks):
        raise InputError(f"{name}: {' '.join(each.text for each in found)}")
    columns = [
        *(name for each in design.within for name in each.columns),
        *chain(*(each.columns for each in decks.values())),
    ]
    people = sample_people(design, decks, count or len(decks), right)
    rows = trial_rows(people, columns, pages=pages)
    csv.writer(out, lineterminator="\n").writerows(
        [shield(each) if isinstance(each, str) else each for each in row] for row in rows
    )


def _from_file(path: Path) -> Design:
    with path.open("rb") as stream:
        return files.from_toml(stream, str(path))


def _file_beside(design: Path, deck: str) -> Path | None:
    is_file = deck not in bundled.NAMES and os.path.isfile(design.parent / deck)  # noqa: PTH113
    return (design.parent / deck).absolute() if is_file else None


def read_design(path: Path) -> Design:
    """Here, unlike in an upload, a condition's deck may be a file beside the design."""
    design = _from_file(path)

    def stored_name(deck: str) -> str:
        if not (beside := _file_beside(path, deck)):
            return deck
        version = store.stored_version(beside)
        if version.deck.current_id != version.pk:  # stored before, and edited on the site since
            version = store.save_deck(store.load(version.pk), store.free_name(version.deck.name))
        return version.deck.name

    conditions = tuple(replace(each, deck=stored_name(each.deck)) for each in design.conditions)
    return replace(design, conditions=conditions)
