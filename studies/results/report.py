"""A study's results. Live, the Results tab, the command, the API and the data set all read them here."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize

from students.models import STAFF, Score
from studies.analysis.estimates import ContrastEstimate, GroupMean, estimate, mean_of, name_of_test
from studies.analysis.measures import AnalysedPerson, PersonMeans, scores
from studies.analysis.plans import WHOLE, Measurement, Portion, Weighing
from studies.analysis_schema import ACCURACY, TO_CRITERION, Scale
from studies.enrolment.places import release_abandoned
from studies.models import Study
from studies.results import reading, samples
from studies.results.flow import Flow
from studies.results.rescoring import Leniencies
from studies.results.rulings import apply_rules
from studies.results.samples import Sample


class ContrastResult(NamedTuple):
    """A `contrast`, what was `found`, the same with `lenient` scores, and the `reasons` it is exploratory."""

    contrast: Weighing
    found: ContrastEstimate
    lenient: ContrastEstimate | None = None
    reasons: Sequence[str] = ()

    @property
    def scale(self) -> Scale:
        return self.contrast.measured.outcome.scale

    @property
    def test(self) -> str:
        return name_of_test(self.contrast)

    def to_json(self) -> dict[str, Any]:
        contrast = self.contrast
        return {
            "name": contrast.name,
            **self.found._asdict(),
            "outcome": contrast.measured.outcome.name,
            "compare": contrast.compare,
            "against": contrast.against,
            "unit": self.scale.step,
            "test": self.test,
            "exploratory": bool(self.reasons),
            "reasons": list(self.reasons),
            "lenient": self.lenient and self.lenient._asdict(),
        }


class CellMean(NamedTuple):
    """One `condition` in one `portion` of an outcome: people's `scores`, their `summary` and a `label`."""

    condition: str
    portion: str
    scores: list[float]
    summary: GroupMean
    label: str


class OutcomePanel(NamedTuple):
    """An outcome (`measured`) in some `portions`: its `cells`, and the `results` of the contrasts on them."""

    measured: Measurement
    portions: tuple[Portion, ...]
    cells: list[CellMean]
    results: list[ContrastResult]

    @property
    def scale(self) -> Scale:
        return self.measured.outcome.scale

    @property
    def title(self) -> str:
        return f"{self.measured.outcome.name}: {self.scale.unit}"

    @property
    def people(self) -> int:
        return sum(len(each.scores) for each in self.cells) // len(self.portions)


class StudyReport:
    """Each part is worked out when it is first asked for.

    Attributes:
        plan, frozen_plan: The analysis as it stands, and as it was when the study opened.
    """

    def __init__(self, study: Study) -> None:
        release_abandoned(study)
        apply_rules(study)
        self.study, self.leniencies = study, Leniencies(study.cohort_id)
        self.plan, self.frozen_plan = reading.plans_of(study)
        self._counted = samples.members(study.participants.all(), Sample.COUNTED)
        self._as_frozen = samples.counted_as_frozen(study.participants.all())

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.study)

    @cached_property
    def results(self) -> list[ContrastResult]:
        return [self._result(each) for each in self.plan.contrasts]

    @cached_property
    def as_frozen(self) -> list[ContrastResult]:
        """The planned contrasts that `results` no longer gives as they were planned."""
        standing = [each.contrast for each in self.results if not each.reasons]
        planned = self.frozen_plan.contrasts if self.frozen_plan.is_planned else []
        if not (replaced := [each for each in planned if each not in standing]):
            return []
        phases = reading.phases_of(self.plan.words, (each.measured for each in replaced))
        people = reading.subjects(self._as_frozen, phases).values()
        return [
            ContrastResult(each, estimate(each, scores(people, each.measured, each.portions)))
            for each in replaced
        ]

    @cached_property
    def panels(self) -> list[OutcomePanel]:
        return [panel for each in self.plan.outcomes.values() for panel in self._panels(each)]

    @cached_property
    def sample_changes(self) -> list[str]:
        """How the counted sample has come to differ from the one that was planned."""
        by_hand = self._as_frozen.exclude(excluded_at=None).count()
        said = [f"{by_hand:,} {pluralize(by_hand, 'person was,people were')} excluded by hand"] * bool(
            by_hand
        )
        is_same = self.plan.rules == self.frozen_plan.rules
        return said if is_same else [*said, "the exclusion rules were changed after the study opened"]

    @cached_property
    def corrected_synonyms(self) -> int:
        own = Score.objects.filter(event__session__learner__in=self._counted.values("learner"))
        return own.filter(model=STAFF, current=True).count()

    def to_json(self) -> dict[str, Any]:
        return {
            "contrasts": [each.to_json() for each in self.results],
            "as_frozen": [each.to_json() for each in self.as_frozen],
            "means": [
                {"outcome": panel.measured.outcome.name, "unit": panel.scale.unit}
                | {"condition": cell.condition, "cards": cell.portion, **cell.summary._asdict()}
                for panel in self.panels
                for cell in panel.cells
            ],
            "flow": [
                {"stage": label, "people": people, "lost": {why: count for count, why in lost}}
                for label, people, lost in self.flow.stages
            ],
            "drop_out": [each._asdict() for each in self.flow.conditions],
        }

    @cached_property
    def _subjects(self) -> list[AnalysedPerson]:
        phases = reading.phases_of(self.plan.words, self.plan.outcomes.values())
        return list(reading.subjects(self._counted, phases, self.leniencies).values())

    def _result(self, contrast: Weighing) -> ContrastResult:
        measured, lenient = contrast.measured, None
        if self.leniencies.accepted and measured.outcome.measure in (ACCURACY, TO_CRITERION):
            lenient = estimate(contrast, scores(self._subjects, measured, contrast.portions, lenient=True))
        found = estimate(contrast, scores(self._subjects, measured, contrast.portions))
        return ContrastResult(contrast, found, lenient, [*self._departure(contrast), *self.sample_changes])

    def _departure(self, contrast: Weighing) -> list[str]:
        frozen = self.frozen_plan
        if not frozen.is_planned:
            return ["no contrast was planned before the study opened"]
        if contrast in frozen.contrasts:
            return []
        was_there = any(each.name == contrast.name for each in frozen.contrasts)
        return [f"it was {'changed' if was_there else 'added'} after the study opened"]

    def _panels(self, measured: Measurement) -> Iterator[OutcomePanel]:
        own = [each for each in self.results if each.contrast.measured == measured]
        ways = [each.contrast.portions for each in own] or [WHOLE]
        for portions in (each for index, each in enumerate(ways) if each not in ways[:index]):
            scored = scores(self._subjects, measured, portions)
            cells = [
                _cell(name, portion.label, place, scored, measured)
                for name in measured.conditions
                for place, portion in enumerate(portions)
            ]
            yield OutcomePanel(measured, portions, cells, [r for r in own if r.contrast.portions == portions])


def _cell(
    condition: str, label: str, place: int, scored: Sequence[PersonMeans], measured: Measurement
) -> CellMean:
    values = [each.means[place] for each in scored if each.condition == condition]
    named = ", ".join(filter(None, (condition * (len(measured.conditions) > 1), label))) or condition
    return CellMean(condition, label, values, mean_of(values, measured.outcome.scale), named)
