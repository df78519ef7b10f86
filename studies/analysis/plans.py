"""An analysis spelled out for one design: which cards each outcome reads, and each contrast's weights."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import NamedTuple

from cards.errors import InputError
from cards.questions import span
from cards.settings import Place
from studies.analysis.formulas import weights_of
from studies.analysis.vocabulary import CONDITION, Selector, Vocabulary, both
from studies.analysis_schema import ACCURACY, LEVEL, Analysis, ExclusionRule, PlannedContrast, PlannedOutcome

_QUIZ = PlannedOutcome("Quiz")


class Measurement(NamedTuple):
    """An `outcome`, the `cards` that it reads, the `conditions` that have some, and the ratings' `scales`."""

    outcome: PlannedOutcome
    cards: Selector
    conditions: tuple[str, ...]
    scales: Mapping[str, Sequence[str]]


class Portion(NamedTuple):
    """Some of a person's cards: their `label`, and what selects those `cards` among the outcome's."""

    label: str
    cards: Selector


WHOLE = (Portion("", {}),)


class Weighing(NamedTuple):
    """A contrast. A person's score is the weighted sum of their means in its portions.

    Attributes:
        name, compare, against: As the analysis has them.
        portions, within: Those portions, and their weights.
        groups: The weight of each group's mean score. A group is one condition, or all where none is named.
    """

    name: str
    compare: str
    against: float
    measured: Measurement
    portions: tuple[Portion, ...]
    within: tuple[float, ...]
    groups: dict[tuple[str, ...], float]

    @property
    def bounds(self) -> tuple[float, float]:
        """Of the true value, since each mean lies on the outcome's scale."""
        scale = self.measured.outcome.scale
        weights = [one * other for one in self.groups.values() for other in self.within]
        ends = [sorted((weight * scale.lowest, weight * scale.highest)) for weight in weights]
        low, high = (sum(each) - self.against for each in zip(*ends, strict=True))
        return low, high


class AnalysisPlan:
    """What is at fault is left out of it, and listed in `faults` with its place in the design.

    Attributes:
        outcomes: By name.
        contrasts: With none planned, each condition against the first.
        suffixes: By outcome, what tells those contrasts' names apart.
        rules: Each with the outcome that it reads, if any.
    """

    def __init__(self, analysis: Analysis, words: Vocabulary) -> None:
        self.analysis, self.words = analysis, words
        self.faults: list[tuple[Place, str]] = []
        self.outcomes: dict[str, Measurement] = {}
        self.contrasts: list[Weighing] = []
        self.suffixes: dict[str, str] = {}
        self.rules: list[tuple[ExclusionRule, Measurement | None]] = []
        for index, outcome in enumerate(analysis.outcomes):
            with self._noting(f"The outcome {outcome.name}", "outcomes", index):
                self.outcomes[outcome.name] = self._measured(outcome)
        if analysis.outcome:
            with self._noting("The main outcome", "outcome"):
                self._outcome(analysis.outcome)
        for index, contrast in enumerate(analysis.contrasts):
            with self._noting(f"The contrast {contrast.name}", "contrasts", index):
                self.contrasts.append(self._weighing(contrast))
        if not analysis.contrasts:
            self._compare_with_the_first()
        for index, rule in enumerate(analysis.exclude):
            with self._noting(f"The exclusion rule {rule.name}", "exclude", index):
                self._check_question(rule)
                self.rules.append((rule, self._outcome(rule.outcome) if rule.outcome else None))

    @property
    def is_planned(self) -> bool:
        return bool(self.analysis.contrasts)

    @contextmanager
    def _noting(self, title: str, *place: str | int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.faults.append((("analysis", *place), f"{title}: {error}"))

    def _having(self, measure: str, cards: Selector) -> tuple[str, ...]:
        spots = (each for each in self.words.spots if measure in each.measures and each.can_hold(cards))
        return tuple(dict.fromkeys(each.facts[CONDITION] for each in spots))

    def _measured(self, outcome: PlannedOutcome) -> Measurement:
        cards = both(self.words.cards(outcome.block), self.words.items(outcome.items))
        if not (conditions := self._having(outcome.measure, cards)):
            where = outcome.block or "a test"
            raise InputError(f"No card in {where} can measure {outcome.scale.title.lower()} on its items.")
        return Measurement(outcome, cards, conditions, self.words.scales)

    def _outcome(self, name: str) -> Measurement:
        """A name that no outcome has is a block's, and means its accuracy."""
        listed = {each.name.casefold(): each for each in self.analysis.outcomes}
        name = name or self.analysis.outcome or next(iter(listed), "")
        outcome = listed.get(name.casefold()) or (PlannedOutcome(name, ACCURACY, name) if name else _QUIZ)
        if outcome.name not in self.outcomes:
            self.outcomes[outcome.name] = self._measured(outcome)
        return self.outcomes[outcome.name]

    def _compare_with_the_first(self) -> None:
        """In the quiz and each retest, and then in any other outcome that is listed."""
        listed, compared = list(self.outcomes.values()), {}
        for suffix, outcome in self._usual_outcomes():
            with suppress(InputError):
                own = self._measured(outcome)
                own = next((each for each in listed if self._is_alike(each, own)), own)
                compared[suffix] = self.outcomes.setdefault(own.outcome.name, own)
        compared |= {f", in {each.outcome.name}": each for each in listed if each not in compared.values()}
        self.outcomes = {each.outcome.name: each for each in compared.values()}
        self.suffixes = {each.outcome.name: suffix for suffix, each in compared.items()}
        for suffix, measured in compared.items():
            first, *others = measured.conditions
            for other in others:
                names = f"{other} against {first}{suffix}", f"{other} - {first}"
                groups: dict[tuple[str, ...], float] = {(other,): 1, (first,): -1}
                self.contrasts.append(Weighing(*names, 0, measured, WHOLE, (1,), groups))

    def _usual_outcomes(self) -> Iterator[tuple[str, PlannedOutcome]]:
        yield "", _QUIZ
        yield ", in synonym levels", PlannedOutcome("Quiz level", LEVEL)
        for visit in self.words.retests:
            name = f"{visit.capitalize()} test"
            yield f", at the {visit} test", PlannedOutcome(name, block=visit)
            yield f", in levels at the {visit} test", PlannedOutcome(f"{name} level", LEVEL, visit)

    def _is_alike(self, one: Measurement, other: Measurement) -> bool:
        spots = [[spot.can_hold(each.cards) for spot in self.words.spots] for each in (one, other)]
        return one.outcome.measure == other.outcome.measure and not one.outcome.items and spots[0] == spots[1]

    def _weighing(self, contrast: PlannedContrast) -> Weighing:
        measured = self._outcome(contrast.outcome)
        portions, table, names_conditions = self._table(contrast.compare, measured)
        first = next(iter(table.values()))
        pivot = next(iter(first))
        between = {name: row.get(pivot, 0) / first[pivot] for name, row in table.items()}
        if any(
            table[name] != {key: by * each for key, each in first.items()} for name, by in between.items()
        ):
            raise InputError("It must compare the same cards in each condition, as (a - b) * (c - d) does.")
        shares: dict[tuple[str, ...], Fraction] = {(name,): by for name, by in between.items()}
        if not names_conditions:
            shares = {tuple(between): sum(between.values(), Fraction())}
        # With one or two groups a person's score has the contrast's own scale, as d and d_z expect.
        # With more it is a mean, or a difference of means.
        size = sum(each for each in first.values() if each > 0) or sum(first.values())
        if len(shares) <= 2:
            size = (1 if size > 0 else -1) / max(shares.values())
        groups = {group: float(by * size) for group, by in shares.items()}
        if sum(between.values()) * sum(first.values()) and not contrast.against:
            raise InputError("Its weights must add up to 0, as in (a + b) / 2 - c, or it needs “against”.")
        for name in table:
            for key in first:
                if name not in self._having(
                    measured.outcome.measure, both(measured.cards, portions[key].cards)
                ):
                    what = f" that are {portions[key].label}" * bool(portions[key].label)
                    raise InputError(f"In {name}, the outcome {measured.outcome.name} has no cards{what}.")
        used, within = tuple(portions[key] for key in first), tuple(float(w / size) for w in first.values())
        return Weighing(contrast.name, contrast.compare, contrast.against, measured, used, within, groups)

    def _table(
        self, formula: str, measured: Measurement
    ) -> tuple[dict[frozenset, Portion], dict[str, dict[frozenset, Fraction]], bool]:
        """The portions, each condition's weight on each, and whether any condition was named."""
        portions: dict[frozenset, Portion] = {}
        table: dict[str, dict[frozenset, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
        names_conditions = False
        for term, weight in weights_of(formula).items():
            cards: Selector = {}
            labels = []
            for mention in term:
                cards = both(cards, meant := self.words.meaning(mention))
                labels += [] if CONDITION in meant else [" ".join(filter(None, mention))]
            if not all(cards.values()):
                raise InputError(f"Nothing is {' and '.join(each.value for each in term)} at once.")
            names_conditions |= CONDITION in cards
            chosen = cards.pop(CONDITION, measured.conditions)
            portions.setdefault(key := frozenset(cards.items()), Portion(", ".join(labels), cards))
            for name in filter(chosen.__contains__, self.words.conditions):
                table[name][key] += weight / len(chosen)
        rows = {name: {key: each for key, each in row.items() if each} for name, row in table.items()}
        if not any(rows.values()):
            raise InputError("Its terms cancel out, so it compares nothing.")
        return portions, {name: row for name, row in rows.items() if row}, names_conditions

    def _check_question(self, rule: ExclusionRule) -> None:
        if not rule.question:
            return
        questions = {each.name: each for each in self.words.design.questions}
        if not (question := questions.get(rule.question)):
            there = ", ".join(questions) or "none"
            raise InputError(
                f"There is no screening or closing question {rule.question}. There are: {there}."
            )
        for answer in rule.answers:
            if question.kind == "number":
                span(answer)
            elif question.options and answer not in question.options:
                raise InputError(f"“{answer}” is not one of its options: {', '.join(question.options)}.")
