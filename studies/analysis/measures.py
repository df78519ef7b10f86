"""From a person's answers to their score on an outcome."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from cards.deck import Deck
from cards.kinds import Kind
from cards.outcomes import Outcome
from studies.analysis.plans import Measurement, Portion
from studies.analysis.vocabulary import COLUMN, PHASE, PLACE, VISIT, Selector
from studies.analysis_schema import ACCURACY, ENTROPY, LEVEL, RATING, TIME, PlannedOutcome

PASSED_LEVEL = 1  # what scoring.rules gives to an empty response


class FirstAttempt(NamedTuple):
    """A row of the trial table, as far as an analysis reads it.

    Attributes:
        facts: See `facts_of`.
        item, kind, outcome, response, level, ms, trial, rating, at: As the log has them.
        is_accepted: Whether it was wrong, and was accepted in rescoring.
    """

    facts: Mapping[str, str]
    item: str
    kind: Kind
    outcome: Outcome
    response: str = ""
    level: int | None = None
    ms: int | None = None
    trial: str = ""
    rating: str = ""
    at: datetime | None = None
    is_accepted: bool = False


class AnalysedPerson(NamedTuple):
    """A person's `condition`, and their `attempts` in order, without practice or unfinished visits."""

    condition: str
    attempts: Sequence[FirstAttempt]


class PersonMeans(NamedTuple):
    """A person's `condition`, and their `means` in each portion of an outcome."""

    condition: str
    means: tuple[float, ...]


def facts_of(
    visit: str, block: str, phase: str, deck: Deck, item: int, own: Mapping[str, str]
) -> dict[str, str]:
    """`own` is what was dealt to the item. Before blocks were logged, each was named as its phase."""
    cells = {name: deck.items[item].cell(name).text for name in deck.columns} | dict(own)
    columns = {COLUMN + name: text for name, text in cells.items()}
    return {VISIT: visit, PLACE: f"{visit}.{block or phase}", PHASE: phase, **columns}


def scores(
    people: Iterable[AnalysedPerson],
    measured: Measurement,
    portions: Sequence[Portion],
    *,
    lenient: bool = False,
) -> list[PersonMeans]:
    """Of those who have a score in every portion."""
    found = []
    for person in people:
        attempts = selected(person.attempts, measured.cards)
        means = [score(selected(attempts, each.cards), measured, lenient=lenient) for each in portions]
        if None not in means:
            found.append(PersonMeans(person.condition, tuple(each for each in means if each is not None)))
    return found


def selected(attempts: Sequence[FirstAttempt], cards: Selector) -> Sequence[FirstAttempt]:
    for fact, values in cards.items():
        attempts = [each for each in attempts if each.facts.get(fact, "") in values]
    return attempts


def score(attempts: Sequence[FirstAttempt], measured: Measurement, *, lenient: bool = False) -> float | None:
    """None with nothing to measure, and while a synonym waits for its score."""
    if any(each.outcome is Outcome.UNSCORED for each in attempts):
        return None
    if lenient:
        attempts = [each._replace(outcome=Outcome.RIGHT) if each.is_accepted else each for each in attempts]
    values = _values(attempts, measured)
    return fmean(values) if values else None


def _values(attempts: Sequence[FirstAttempt], measured: Measurement) -> Sequence[float]:
    outcome, measure = measured.outcome, measured.outcome.measure
    if measure == ACCURACY:
        return [100 * each.outcome.is_right for each in attempts if each.kind.asks]
    if measure == LEVEL:
        return [each.level or PASSED_LEVEL for each in attempts if each.kind.is_scored_later]
    if measure == TIME:
        given = (each.ms for each in attempts if each.response and not each.outcome.is_miss)
        return [
            ms for ms in given if ms is not None and outcome.shortest_ms <= ms <= (outcome.longest_ms or ms)
        ]
    if measure == RATING:
        rated = (
            (measured.scales.get(each.trial, ()), each.rating or each.response, each) for each in attempts
        )
        return [
            scale.index(point) + 1
            for scale, point, each in rated
            if point in scale and (each.rating or each.kind.answers_question)
        ]
    by_item = defaultdict(list)
    for each in attempts:
        if each.kind.has_options and each.response if measure == ENTROPY else each.kind.asks:
            by_item[each.item].append(each)
    return [_entropy(own) if measure == ENTROPY else _trials(own, outcome) for own in by_item.values()]


def _entropy(attempts: Sequence[FirstAttempt]) -> float:
    from scipy import stats

    return float(stats.entropy(list(Counter(each.response for each in attempts).values()), base=2))


def _trials(attempts: Sequence[FirstAttempt], outcome: PlannedOutcome) -> int:
    """An item that never met the criterion counts all the trials that it had."""
    right = 0
    for number, each in enumerate(attempts, 1):
        right = right + 1 if each.outcome.is_right else 0 if outcome.in_a_row else right
        if right == outcome.criterion:
            return number
    return len(attempts)
