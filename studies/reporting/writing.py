"""A methods section and a preregistration draft. What only the experimenter knows is left in brackets."""

from collections.abc import Iterator
from importlib.metadata import version

from django.utils.dateformat import format as format_date

from studies.analysis.plans import AnalysisPlan
from studies.platforms import LINK
from studies.reporting import procedure, wording
from studies.reporting.wording import count, listed
from studies.results.reading import decks_of
from studies.results.report import StudyReport
from studies.schema import Design

_TESTS = (
    "The unit of analysis is the person. Tests are two-sided, with 95% intervals and no adjustment for "
    "several comparisons. An effect size is the estimate divided by the pooled standard deviation of "
    "people’s scores, or of their differences."
)


def plan_lines(plan: AnalysisPlan) -> Iterator[str]:
    for name, each in plan.outcomes.items():
        measure = wording.of_outcome(each.outcome, retests=plan.words.retests)
        yield f"The outcome “{name}” is {measure}."
    for contrast in plan.contrasts if plan.is_planned else ():
        yield f"The contrast “{contrast.name}” is {wording.of_contrast(contrast)}."
    if not plan.is_planned:
        default = " Each condition is compared with the first, as an exploration." * bool(plan.contrasts)
        yield f"No contrast is planned.{default}"
    for rule, _ in plan.rules:
        yield f"The rule “{rule.name}” excludes a person if {wording.of_rule(rule)}."


def methods(report: StudyReport) -> str:
    study, design = report.study, report.study.design
    made = [f"The study ran in a web browser, on Melil (version {version('melil')} at analysis)."]
    made += [f"Its design was adapted from {design.after}."] * bool(design.after)
    paragraphs = {
        "Participants": _participants(report),
        "Design and materials": [*made, *procedure.of_design(design, decks_of(study))],
        "Procedure": [*_entry(design), *procedure.of_visits(design), *_closing(design)],
        "Analysis": _analysis(report),
    }
    return "\n\n".join(f"{title}. {' '.join(sentences)}" for title, sentences in paragraphs.items()) + "\n"


def _participants(report: StudyReport) -> Iterator[str]:
    study, flow, platform = report.study, report.flow, report.study.design.recruiter.preset
    if study.rehearsal:
        yield "This was a simulation: every participant was a simulated learner."
    elif bots := study.participants.real().filter(simulated=True).count():
        yield f"{count(bots, 'participant')} in it {'was' if bots == 1 else 'were'} simulated."
    way = "through a link" if platform is LINK or study.rehearsal else f"through a link for {platform.title}"
    so_far = "In all" if study.status == study.Status.CLOSED else "So far"
    yield f"{so_far}, {count(flow.stages[0].people, 'person', 'people')} arrived {way}."
    for stage in flow.stages[1:]:
        if stage.lost:
            yield f"Of these, {listed(_lost(*each) for each in stage.lost)}, which left {stage.people:,}."
    each = f" ({listed(f'{row.counted:,} in “{row.condition}”' for row in flow.conditions)})"
    each *= len(flow.conditions) > 1
    yield f"The analysed sample was {count(flow.counted, 'person', 'people')}{each}."
    if not study.rehearsal:
        yield "[Add who they were, what they were paid, and the ethics approval.]"


def _lost(number: int, why: str) -> str:
    verb = ("was " if number == 1 else "were ") * why.startswith("excluded")
    return f"{number:,} {verb}{why}"


def _entry(design: Design) -> Iterator[str]:
    asked = f" and answered {count(len(design.screening), 'screening question')}" * bool(design.screening)
    yield f"Participants gave consent{asked}."


def _closing(design: Design) -> Iterator[str]:
    if design.closing:
        yield f"At the end, participants were asked {count(len(design.closing), 'closing question')}."
    checks, allowed = sum(each.attention for each in design.questions), design.attention_failures_allowed
    if checks > allowed:
        yield f"Anyone who failed {_failed_checks(allowed + 1, checks)} was excluded."


def _failed_checks(failed: int, checks: int) -> str:
    if failed < checks:
        return f"{failed} or more of the {checks} attention checks"
    return {1: "the attention check", 2: "both attention checks"}.get(
        checks, f"all {checks} attention checks"
    )


def _analysis(report: StudyReport) -> Iterator[str]:
    opened = format_date(report.study.opened_at, "j F Y") if report.study.opened_at else ""
    frozen = report.frozen_plan
    if frozen.is_planned:
        yield f"The analysis was frozen with the design when the study opened, on {opened}."
    yield from plan_lines(frozen)
    yield _TESTS if report.results else "The unit of analysis is the person."
    later = [line for line in plan_lines(report.plan) if line not in plan_lines(frozen)]
    if later:
        yield "The following was added or changed after the study opened, and is exploratory."
        yield from later
    if report.sample_changes:
        yield f"Results on the analysed sample are exploratory, since {listed(report.sample_changes)}."
    if accepted := report.leniencies.accepted:
        yield (
            f"An experimenter accepted {count(accepted, 'distinct wrong response')} from a list that showed "
            "neither person nor condition. The lenient scores that this gave are exploratory."
        )
    if report.corrected_synonyms:
        yield f"Staff corrected {count(report.corrected_synonyms, 'synonym score')}."


def preregistration(report: StudyReport) -> str:
    """In the order of AsPredicted's questions, and from the frozen analysis alone."""
    study, design, plan = report.study, report.study.design, report.frozen_plan
    lines = list(plan_lines(plan))
    hypotheses = [
        f"- “{each.name}”: {each.compare} will be [above or below] {each.against:g}."
        for each in plan.contrasts
        if plan.is_planned
    ]
    sections = {
        "Have any data been collected?": [_collected(report)],
        "Hypotheses": hypotheses or ["[State the question. No contrast is planned.]"],
        "Outcomes": [each for each in lines if each.startswith("The outcome")] or ["[None is planned.]"],
        "Design": list(procedure.in_detail(design)),
        "Analyses": [
            *(each for each in lines if each.startswith(("The contrast", "No contrast"))),
            *[_TESTS] * bool(plan.contrasts),
        ],
        "Exclusions": [*_exclusions(design), *(each for each in lines if each.startswith("The rule"))],
        "Sample size": [_sample_size(design)],
    }
    if design.after:
        sections["Relation to earlier work"] = [
            f"After {design.after}.",
            *(f"- {d}" for d in design.departures),
        ]
    for title in ("Outcomes", "Analyses", "Exclusions"):  # Markdown would run their lines together
        sections[title] = [f"- {each}" for each in sections[title]]
    body = (f"## {title}\n\n" + "\n".join(text) for title, text in sections.items())
    return "\n\n".join([f"# {study.name}: preregistration draft", *body]) + "\n"


def _collected(report: StudyReport) -> str:
    study, arrived = report.study, report.flow.stages[0].people
    if study.opened_at is None:
        return "No. The study has not opened, so its design and analysis can still change."
    opened = f"The design and analysis below were frozen on {format_date(study.opened_at, 'j F Y')}."
    if study.rehearsal:
        return f"Only simulated data, in this rehearsal. {opened}"
    return (
        f"Yes: {count(arrived, 'person has', 'people have')} arrived. {opened}"
        if arrived
        else f"No. {opened}"
    )


def _exclusions(design: Design) -> Iterator[str]:
    yield "Only those who complete every required visit, within their condition’s places, are analysed."
    for question in design.screening:
        if question.can_be_failed and not question.attention:
            yield f"To take part, the answer to “{question.text}” must be {listed(question.accept, 'or')}."
    checks, allowed = sum(each.attention for each in design.questions), design.attention_failures_allowed
    if checks > allowed:
        yield f"Anyone who fails {_failed_checks(allowed + 1, checks)} is excluded."
    yield "A contrast leaves out those who have no score in one of its parts."


def _sample_size(design: Design) -> str:
    if not all(each.quota for each in design.conditions):
        return "The design sets no quota. [Say when recruiting stops, and why. The Power tab can help.]"
    places = listed(f"{each.quota:,} in “{each.name}”" for each in design.conditions)
    return (
        f"Recruiting stops when these have completed: {places}. Those who drop out are replaced, and those "
        "whom a rule excludes are not. [Say why this many.]"
    )
