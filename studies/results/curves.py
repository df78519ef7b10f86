"""Learning and forgetting curves. A point is the mean of people's own means."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from django.db.models import Sum

from cards.blocks.parts import every_block
from cards.steps import PHASES, TRAIN
from studies.analysis.estimates import GroupMean, mean_of
from studies.analysis.measures import AnalysedPerson, FirstAttempt
from studies.analysis.vocabulary import COLUMN, PHASE, VISIT
from studies.analysis_schema import ACCURACY, SCALES
from studies.models import Participant, Study
from studies.results import reading, samples

# Curves and flags read the log of this many people at most. Everything else counts everyone.
MOST_READ = 2000
_MOST_CARDS = 100_000  # for curves, which take about two seconds over so many
_MOST_LINES = 8  # more cannot be told apart
_SHORTEST_DELAY = 1 / 24  # days; a test sooner than this shows no forgetting


class Curve(NamedTuple):
    """A line's `name`, and its `points`: each an x, and the percentage right there."""

    name: str
    points: list[tuple[float, GroupMean]]


class _Mark(NamedTuple):
    """An answer on a `line`, at the `point` whose place is the mean of its answers' `x`."""

    line: tuple[str, ...]
    point: object
    x: float
    is_right: bool


class StudyCurves:
    """Of the counted sample, by condition and level. Only these `phases` are read."""

    def __init__(self, study: Study, phases: Sequence[str] = PHASES, most_cards: int = _MOST_CARDS) -> None:
        design = study.design
        counted = samples.members(study.participants.all(), samples.Sample.COUNTED)
        sizes = counted.order_by("-pk").values_list("pk").annotate(Sum("learner__sessions__cards_done"))
        everyone = list(sizes)
        totals = accumulate((cards or 0 for _, cards in everyone), initial=0)
        latest = [
            pk for (pk, _), total in zip(everyone[:MOST_READ], totals, strict=False) if total < most_cards
        ]
        self._people = list(reading.subjects(Participant.objects.filter(pk__in=latest), phases).values())
        self.people, self.is_partial = len(latest), len(latest) < len(everyone)
        self._conditions = [each.name for each in design.conditions]
        self._factors, lines = [], len(self._conditions)
        for factor in design.within:
            if (lines := lines * len(factor.levels)) <= _MOST_LINES:
                self._factors.append(COLUMN + factor.name)
        # A policy picks its own items, so there only the count of cards is the same for everyone.
        blocks = [block for visit in design.visits for _, block in every_block(visit.blocks)]
        self.is_by_card = next((b.order == "policy" for b in blocks if b.trial or b.order == "policy"), False)
        self.learning_axis = "Training card" if self.is_by_card else "Times asked in training"

    @property
    def learning_caption(self) -> str:
        note = "A policy chooses its own cards, so compare policies by a test."
        return f"{self._basis} {note if self.is_by_card else 'A point has only the items still being asked.'}"

    @property
    def forgetting_caption(self) -> str:
        return (
            f"{self._basis} Day 0 is an item’s last answer in training, where it was asked in the same way."
        )

    @property
    def _basis(self) -> str:
        whom = (
            f"{'the latest ' * self.is_partial}{self.people:,} counted participant{'s' * (self.people != 1)}"
        )
        return f"First attempts of {whom}, with 95% intervals."

    @cached_property
    def learning(self) -> list[Curve]:
        return self._curves(self._learning)

    @cached_property
    def forgetting(self) -> list[Curve]:
        """Empty unless some test came after a delay."""
        curves = self._curves(self._forgetting)
        return curves if any(x > _SHORTEST_DELAY for each in curves for x, _ in each.points) else []

    def _line(self, person: AnalysedPerson, attempt: FirstAttempt) -> tuple[str, ...] | None:
        """None for an item that was dealt no level, such as a filler."""
        levels = [attempt.facts.get(each, "") for each in self._factors]
        return (person.condition, *levels) if all(levels) and attempt.outcome.is_judged else None

    def _learning(self, person: AnalysedPerson) -> Iterator[_Mark]:
        asked: dict[str, int] = defaultdict(int)
        for number, each in enumerate((a for a in person.attempts if a.facts[PHASE] == TRAIN), 1):
            asked[each.item] += each.kind.asks
            if line := self._line(person, each):
                x = number if self.is_by_card else asked[each.item]
                yield _Mark(line, x, x, each.outcome.is_right)

    def _forgetting(self, person: AnalysedPerson) -> Iterator[_Mark]:
        """Each test, by the time since its items were last trained, from their last answers in training."""
        trained: dict[str, FirstAttempt] = {}
        last_asked: dict[str, FirstAttempt] = {}
        for each in person.attempts:
            if each.facts[PHASE] == TRAIN:
                trained[each.item] = each
                last_asked |= {each.item: each} if each.kind.asks else {}
            elif (
                (line := self._line(person, each))
                and (last := trained.get(each.item))
                and each.at
                and last.at
            ):
                line = (*line, "choice") if each.kind.has_options else line
                yield _Mark(
                    line, each.facts[VISIT], (each.at - last.at) / timedelta(days=1), each.outcome.is_right
                )
                start, is_late = last_asked.get(each.item), each.at - last.at > timedelta(_SHORTEST_DELAY)
                if is_late and start and start.kind == each.kind and start.outcome.is_judged:
                    yield _Mark(line, None, 0, start.outcome.is_right)

    def _curves(self, marks_of: Callable[[AnalysedPerson], Iterator[_Mark]]) -> list[Curve]:
        lines: dict[tuple[str, ...], dict[object, list[Sequence[float]]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for person in self._people:
            own = defaultdict(list)
            for mark in marks_of(person):
                own[mark.line, mark.point].append(mark)
            for (line, point), marks in own.items():
                xs, rights = [each.x for each in marks], [each.is_right for each in marks]
                lines[line][point].append((sum(xs) / len(xs), 100 * sum(rights) / len(rights)))
        curves = []
        for line in sorted(lines, key=lambda line: (self._conditions.index(line[0]), line)):
            points = [
                (fmean(x for x, _ in people), mean_of([y for _, y in people], SCALES[ACCURACY]))
                for people in lines[line].values()
            ]
            name = ", ".join(line[len(self._conditions) == 1 :]) or line[0]
            curves.append(Curve(name, sorted(points, key=lambda point: point[0])))
        return curves
