"""The data set's analysis scripts: fixed programs, with the study's contrasts written in as plain data."""

import math
from collections.abc import Iterator, Mapping
from pprint import pformat
from typing import Any

from django.template.loader import render_to_string

from cards.text import shield
from students.logs import further
from studies.analysis.plans import Measurement, Portion, Weighing
from studies.analysis.vocabulary import COLUMN, Selector
from studies.exports.tables.further import factor_names
from studies.models import Study
from studies.results.reading import decks_of
from studies.results.report import StudyReport

_WIDTH = 110


def scripts(study: Study, trials_path: str) -> Iterator[tuple[str, str]]:
    """Each file's name and text. Users' names are in them only as quoted text."""
    report = StudyReport(study)
    headings = [*map(further.item_columns, decks_of(study).values()), factor_names(study)]
    columns = {COLUMN + heading: name for each in headings for name, heading in each.items()}
    analyses = list(_analyses(report, columns))
    scales = {trial: list(map(shield, points)) for trial, points in report.plan.words.scales.items()}
    for name, spell in (("analysis.R", _in_r), ("analysis.py", _in_python)):
        context = {"trials": spell(trials_path), "analyses": spell(analyses), "scales": spell(scales)}
        yield name, render_to_string(f"exports/{name}.txt", context)


def _analyses(report: StudyReport, columns: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    def cards(selector: Selector) -> dict[str, list[str]]:
        return {columns.get(fact, fact): sorted(map(shield, values)) for fact, values in selector.items()}

    def means(
        name: str, version: str, measured: Measurement, portions: tuple[Portion, ...]
    ) -> dict[str, Any]:
        outcome = measured.outcome
        return {
            "name": name,
            "version": version,
            "sample": "counted_as_frozen" if version == "frozen" else "counted",
            "correct": "correct_lenient" if version == "lenient" else "correct",
            "measure": outcome.measure,
            "criterion": outcome.criterion,
            "in_a_row": outcome.in_a_row,
            "ms": [outcome.shortest_ms, outcome.longest_ms or math.inf],
            "cards": cards(measured.cards),
            "portions": [{"label": each.label or "all", "cards": cards(each.cards)} for each in portions],
        }

    def tested(version: str, contrast: Weighing) -> dict[str, Any]:
        return means(contrast.name, version, contrast.measured, contrast.portions) | {
            "within": list(contrast.within),
            "groups": [
                {"conditions": list(map(shield, g)), "weight": by} for g, by in contrast.groups.items()
            ],
            "against": contrast.against,
            "bounds": list(contrast.bounds),
        }

    for panel in report.panels:
        if not panel.results:
            yield means(panel.measured.outcome.name, "means", panel.measured, panel.portions)
    for result in report.results:
        yield tested("exploratory" if result.reasons else "planned", result.contrast)
        yield from [tested("lenient", result.contrast)] if result.lenient else ()
    yield from (tested("frozen", each.contrast) for each in report.as_frozen)


def _in_python(value: Any) -> str:
    return pformat(value, width=_WIDTH, sort_dicts=False, compact=True)


def _in_r(value: Any, indent: str = "") -> str:
    """In ASCII, which R reads alike in every locale."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        plain = (c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in value)
        return f'"{"".join(plain)}"'
    if not isinstance(value, list | dict):
        return repr(value).replace("inf", "Inf")
    inner = indent + "  "
    if isinstance(value, dict):
        function, parts = "list", [f'"{key}" = {_in_r(each, inner)}' for key, each in value.items()]
    else:
        function = "c" if value and not isinstance(value[0], dict) else "list"
        parts = [_in_r(each, inner) for each in value]
    if sum(len(each) + 2 for each in parts) + len(inner) < _WIDTH - 20:
        return f"{function}({', '.join(parts)})"
    return f"{function}(\n{inner}" + f",\n{inner}".join(parts) + f"\n{indent})"
