"""Learning curves of words, by how often each has been met and by the sentence that it was met in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple

from django.db.models import QuerySet

from cards.steps import QUIZ
from students.history import History
from students.models import Session
from synonyms.states import KNOWN, STATES, scored_by_word, states_along

MOST_ENCOUNTERS = 12
CONSTRAINTS = {"high": "High constraint", "low": "Low constraint"}


class Point(NamedTuple):
    learner: int
    word: str
    number: int  # of this learner's encounters with this word
    context: str
    first_context: str
    quiz: bool
    level: int
    state: str
    last: bool


class WordRow(NamedTuple):
    word: str
    learners: int
    first: float
    latest: float
    high: float | None
    low: float | None
    known: float


def points(sessions: QuerySet[Session]) -> Iterator[Point]:
    for history in History.by_deck(sessions):
        for learner, turns in history.by_learner():
            for item, scored in scored_by_word(turns).items():
                for number, (turn, state) in enumerate(zip(scored, states_along(scored), strict=True), 1):
                    yield Point(
                        learner=learner,
                        word=history.deck.items[item].prompt,
                        number=number,
                        context=turn.context,
                        first_context=scored[0].context,
                        quiz=turn.phase == QUIZ,
                        level=turn.level or 1,
                        state=state,
                        last=number == len(scored),
                    )


def _estimate(chosen: Iterable[Point]) -> tuple[float, ...]:
    """The mean level, and a 95% interval over learners, since one learner's responses go together."""
    by_learner = defaultdict(list)
    for point in chosen:
        by_learner[point.learner].append(point.level)
    means = list(map(fmean, by_learner.values()))
    if len(means) < 5:
        return (fmean(means),)
    mean, margin = fmean(means), 1.96 * stdev(means) / len(means) ** 0.5
    return mean, max(mean - margin, 1), min(mean + margin, 4)


def _by_encounter(chosen: Iterable[Point]) -> list[tuple[int, list[Point]]]:
    groups = defaultdict(list)
    for point in chosen:
        if point.number <= MOST_ENCOUNTERS and not point.quiz:
            groups[point.number].append(point)
    return sorted(groups.items())


def levels_by_constraint(chosen: Sequence[Point]) -> list[dict[str, Any]]:
    def line(context: str) -> list[tuple[float, ...]]:
        groups = _by_encounter(point for point in chosen if point.context == context)
        return [(number, *_estimate(group)) for number, group in groups]

    return [{"name": name, "points": line(context)} for context, name in CONSTRAINTS.items()]


def shares_by_state(chosen: Sequence[Point]) -> list[dict[str, Any]]:
    counts = [(number, Counter(point.state for point in group)) for number, group in _by_encounter(chosen)]
    return [
        {"name": state.title(), "points": [(number, each[state] / each.total()) for number, each in counts]}
        for state in reversed(STATES)
    ]


def quiz_by_constraint(chosen: Sequence[Point]) -> list[dict[str, Any]]:
    """A quiz shows no sentence, so its words are grouped by the one in which they were first met."""
    return [
        {"label": name, **dict(zip(("value", "low", "high"), _estimate(group), strict=False))}
        for context, name in CONSTRAINTS.items()
        if (group := [point for point in chosen if point.quiz and point.first_context == context])
    ]


def by_word(chosen: Iterable[Point]) -> list[WordRow]:
    """The least known first."""
    groups = defaultdict(list)
    for point in chosen:
        groups[point.word].append(point)

    def row(word: str, group: list[Point]) -> WordRow:
        latest = [point for point in group if point.last]
        high, low = ([point.level for point in group if point.context == each] for each in CONSTRAINTS)
        return WordRow(
            word=word,
            learners=len(latest),
            first=fmean(point.level for point in group if point.number == 1),
            latest=fmean(point.level for point in latest),
            high=fmean(high) if high else None,
            low=fmean(low) if low else None,
            known=fmean(point.state == KNOWN for point in latest),
        )

    return sorted((row(*each) for each in groups.items()), key=lambda row: (row.known, row.latest, row.word))
