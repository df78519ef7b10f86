"""What `study results` prints."""

from collections.abc import Iterator

from studies.reporting.wording import formula, number, of_estimate, of_test
from studies.results.report import CellMean, ContrastResult, OutcomePanel, StudyReport


def as_text(report: StudyReport) -> str:
    return "\n".join(_lines(report))


def _lines(report: StudyReport) -> Iterator[str]:
    if report.study.rehearsal:
        yield "This is a rehearsal: its participants are simulated."
    for label, people, lost in report.flow.stages:
        yield from (f"  less {count:,}: {why}" for count, why in lost)
        yield f"{label}: {people:,}"
    for each in report.flow.conditions:
        yield (
            f"Condition {each.condition}: {each.placed:,} placed, {each.active:,} in progress, "
            f"{each.dropped:,} dropped out, {each.counted:,} counted"
        )
    for panel in report.panels:
        yield f"\n{panel.title}"
        yield from (_cell(each, panel) for each in panel.cells)
        yield from (line for each in panel.results for line in _result(each))
    if not report.results:
        yield "\nThere is no contrast: none was planned, and no two conditions have a test to compare."
    if report.as_frozen:
        yield "\nAs frozen when the study opened"
        yield from (line for each in report.as_frozen for line in _result(each))


def _cell(cell: CellMean, panel: OutcomePanel) -> str:
    name, (people, mean, deviation, *_) = cell.label, cell.summary
    if mean is None:
        return f"  {name}: no scores yet"
    spread = "" if deviation is None else f", SD {number(deviation, panel.scale.digits)}"
    return f"  {name}: mean {number(mean, panel.scale.digits)}{spread}, n = {people:,}"


def _result(result: ContrastResult) -> Iterator[str]:
    yield f"  {result.contrast.name} ({formula(result.contrast)}): {of_estimate(result.found, result.scale)}"
    if test := of_test(result.found):
        yield f"    {test}; {result.test}"
    if result.reasons:
        yield f"    Exploratory: {'; '.join(result.reasons)}."
    if result.lenient:
        yield f"    With lenient scores, exploratory: {of_estimate(result.lenient, result.scale)}"
