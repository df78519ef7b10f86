"""Learning curves and quiz scores by condition, and each condition's difference from the first."""

from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import Avg, Count, Q, QuerySet

from cards.attempt import QUIZ, SYN, TRAIN
from cards.store import load
from scoring.verdict import ACCEPTED
from students.models import Event, Score, Session
from studies.models import Participant, Study
from studies.monitor import intervals
from studies.monitor.intervals import Estimate


class Scale(NamedTuple):
    unit: str
    highest: float
    digits: int


PERCENT = Scale("% correct", 100, 1)
LEVEL = Scale("mean level, 1 to 4", 4, 2)


class Group(NamedTuple):
    name: str
    size: int
    mean: float | None
    interval: Estimate | None
    difference: Estimate | None


class Outcome(NamedTuple):
    title: str
    scale: Scale
    groups: list[Group]  # the first is the control


def kept_sessions(study: Study) -> QuerySet[Session]:
    """The main sessions, finished or not, of all who were neither excluded nor failed for inattention."""
    kept = (
        study.participants.real().filter(excluded_at=None).exclude(status=Participant.Status.FAILED_ATTENTION)
    )
    return Session.objects.filter(pk__in=kept.values("session"))


def learning_curves(study: Study, session_ids: list[int]) -> list[dict[str, Any]]:
    """The share of first attempts that were right, at each training card."""
    curves = []
    for name in study.conditions.values_list("name", flat=True):
        sessions = Session.objects.filter(pk__in=session_ids, condition=name)
        attempts = Event.objects.filter(session__in=sessions, phase=TRAIN, attempt=1)
        graded = attempts.exclude(correct=None).values_list("card")
        counts = list(graded.annotate(right=Count("pk", filter=Q(correct=True)), all=Count("pk")))
        if not counts:  # synonyms are scored, and neither right nor wrong
            scored = Score.objects.filter(current=True, event__in=attempts).values_list("event__card")
            counts = list(scored.annotate(right=Count("pk", filter=Q(level__gte=ACCEPTED)), all=Count("pk")))
        curves.append(
            {"name": name, "points": [(card, *intervals.share(*tally)) for card, *tally in sorted(counts)]}
        )
    return curves


def quiz_outcomes(study: Study) -> list[Outcome]:
    """Of those who fill the quotas. Conditions are compared only where they are scored on one scale."""
    names = list(study.conditions.values_list("name", flat=True))
    outcomes = []
    for title, field in (("Quiz", "session"), ("Delayed test", "delayed_session")):
        sessions = Session.objects.filter(pk__in=study.participants.counted().values(field))
        scores = quiz_scores(sessions.exclude(finished_at=None))
        for scale in (PERCENT, LEVEL):
            by_condition: dict[str, list[float]] = {name: [] for name in names}
            for score in scores.values():
                if score.scale == scale:
                    by_condition[score.condition].append(score.value)
            if any(by_condition.values()):
                outcomes.append(Outcome(title, scale, _compared(by_condition)))
    return outcomes


class QuizScore(NamedTuple):
    condition: str
    scale: Scale
    value: float


def quiz_scores(sessions: QuerySet[Session]) -> dict[int, QuizScore]:
    """By session. A synonym quiz has no score until every answer in it has one."""
    columns = ("pk", "condition", "deck_version", "quiz_correct", "quiz_answered")
    rows = list(sessions.filter(quiz_answered__gt=0).values_list(*columns))
    synonym_decks = {deck for deck in {row[2] for row in rows} if load(deck).has_synonym_cards}
    levels = _quiz_levels(sessions) if synonym_decks else {}
    scores = {}
    for session, condition, deck, correct, answered in rows:
        if deck not in synonym_decks:
            scores[session] = QuizScore(condition, PERCENT, 100 * correct / answered)
        elif session in levels and levels[session][0] == answered:
            scores[session] = QuizScore(condition, LEVEL, levels[session][1])
    return scores


def _quiz_levels(sessions: QuerySet[Session]) -> dict[int, tuple[int, float]]:
    scores = Score.objects.filter(
        current=True, event__session__in=sessions, event__phase=QUIZ, event__kind=SYN
    )
    rows = scores.values_list("event__session").annotate(scored=Count("pk"), average=Avg("level"))
    return {session: (scored, average) for session, scored, average in rows}


def _compared(by_condition: dict[str, list[float]]) -> list[Group]:
    control_name, control = next(iter(by_condition.items()))
    return [
        Group(
            name,
            len(values),
            fmean(values) if values else None,
            intervals.mean(values),
            None if name == control_name else intervals.difference(values, control),
        )
        for name, values in by_condition.items()
    ]


def bars(outcome: Outcome) -> list[dict[str, Any]]:
    """For `bar_chart`."""
    return [
        {"label": group.name, "value": group.mean, "text": f"{group.mean:.{outcome.scale.digits}f}"}
        | ({"low": group.interval.low, "high": group.interval.high} if group.interval else {})
        for group in outcome.groups
        if group.mean is not None
    ]
