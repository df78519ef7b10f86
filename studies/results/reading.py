"""A study's plans, and its people's answers as an analysis reads them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from cards import store
from cards.deck import Deck
from cards.kinds import KINDS
from cards.outcomes import Outcome
from cards.steps import PHASES
from students.models import Event
from students.scores import with_scores
from studies.analysis.measures import AnalysedPerson, FirstAttempt, facts_of
from studies.analysis.plans import AnalysisPlan, Measurement
from studies.analysis.vocabulary import PHASE, Vocabulary
from studies.models import Participant, Study
from studies.results.rescoring import Leniencies

_WHERE = ("session__deck_version", "session__label", "block", "phase", "item")
_WHAT = ("kind", "outcome", "answer", "response", "score_level", "client_ms", "trial", "rating")


def decks_of(study: Study) -> dict[str, Deck]:
    return {name: store.load(pk) for name, pk in study.conditions.values_list("name", "deck_version")}


def plans_of(study: Study) -> tuple[AnalysisPlan, AnalysisPlan]:
    """As it stands, and as it was frozen."""
    words = Vocabulary(study.design, decks_of(study))
    frozen = AnalysisPlan(study.design.analysis, words)
    return frozen if study.analysis == frozen.analysis else AnalysisPlan(study.analysis, words), frozen


def phases_of(words: Vocabulary, outcomes: Iterable[Measurement]) -> set[str]:
    """Those that need reading. Most outcomes need only the tests, which are a small part of a log."""
    return {spot.facts[PHASE] for each in outcomes for spot in words.spots if spot.can_hold(each.cards)}


def subjects(
    people: QuerySet[Participant], phases: Iterable[str] = PHASES, leniencies: Leniencies | None = None
) -> dict[int, AnalysedPerson]:
    """By learner id."""
    load = cache(store.load)

    @cache
    def facts(version: int, visit: str, block: str, phase: str, item: str, own: str | None) -> Mapping:
        deck = load(version)
        return facts_of(visit, block, phase, deck, deck.position_of[item], from_json(own or "{}") or {})

    events = Event.objects.filter(
        session__learner__in=people.values("learner"),
        session__finished_at__isnull=False,
        phase__in=phases,
        attempt=1,
        practice=False,
    )
    fields = "session__learner", *_WHERE, Cast("particulars", TextField()), *_WHAT, "answered_at"
    rows = with_scores(events.exclude(item="")).order_by("session", "sequence").values_list(*fields)
    attempts: dict[int, list[FirstAttempt]] = defaultdict(list)
    for learner, *row in rows.iterator():
        where, (kind, outcome, answer, response, *more) = row[:6], row[6:]
        item, ended = where[4], Outcome(outcome)
        is_accepted = bool(leniencies and ended.is_miss and leniencies.accepts(kind, item, answer, response))
        attempt = FirstAttempt._make((facts(*where), item, KINDS[kind], ended, response, *more, is_accepted))
        attempts[learner].append(attempt)
    return {pk: AnalysedPerson(name, attempts[pk]) for pk, name in people.values_list("learner", "condition")}
