"""Storing scores. Nothing here imports the scorer."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet

from cards.kinds import SYN
from scoring.lexicon.text import plain
from scoring.pairs import Labelled, Pair
from scoring.verdict import LEVELS, Note, Verdict
from students.access import visible_cohorts, visible_sessions
from students.models import STAFF, Cohort, Event, Score, Session


def visible_responses(user: User) -> QuerySet[Event]:
    return Event.objects.counted().filter(kind=SYN, session__in=visible_sessions(user))


@transaction.atomic
def record(event_id: int, verdict: Verdict, corrected_by: User | None = None) -> bool:
    """Make this the event's current score, unless a person's judgement or the same model's stands."""
    # Its lock orders a worker's score against a correction, and finds out whether the learner has withdrawn.
    if not Session.objects.filter(events=event_id).update(scorings=F("scorings") + 1):
        return False
    standing = Score.objects.filter(event_id=event_id, current=True)
    if verdict.model != STAFF and standing.filter(model__in=(STAFF, verdict.model)).exists():
        return False
    standing.update(current=False)
    probabilities: dict[str, Any] = {f"p{level}": verdict.probabilities[level - 1] for level in LEVELS}
    Score.objects.create(
        event_id=event_id,
        model=verdict.model,
        level=verdict.level,
        confidence=verdict.confidence,
        note=verdict.note,
        read_as=verdict.read_as,
        corrected_by=corrected_by,
        **probabilities,
    )
    return True


def wording_of(response: str) -> str:
    """What responses share that differ only in case, accents and punctuation."""
    return plain(response).replace("-", " ").replace("'", "") or response


def alike(events: QuerySet[Event], event: Event) -> QuerySet[Event]:
    """The same response to the same word."""
    asked, wording = (
        events.filter(kind=SYN, prompt=event.prompt, answer=event.answer),
        wording_of(event.response),
    )
    typed = asked.order_by().values_list("response", flat=True).distinct()
    return asked.filter(response__in=[each for each in typed if wording_of(each) == wording])


def _judgement(level: int, note: Note) -> Verdict:
    return Verdict(tuple(float(each == level) for each in LEVELS), STAFF, note)


@transaction.atomic
def correct(event_ids: Iterable[int], level: int, user: User, *, opposite: bool = False) -> int:
    """Returns how many responses took the correction."""
    verdict = _judgement(level, Note.OPPOSITE if opposite else Note.NONE)
    event_ids = list(event_ids)
    # Locked in one order, or two corrections at once could each wait for the other.
    list(
        Session.objects.select_for_update(of=["self"])
        .filter(events__in=event_ids)
        .order_by("pk")
        .values("pk")
    )
    return sum(record(event_id, verdict, user) for event_id in sorted(event_ids))


def follow_precedent(event: Event) -> bool:
    """Where staff have corrected this response in its cohort, the next learner to type it gets the same."""
    in_sight = Event.objects.filter(session__cohort=event.session.cohort_id, session__is_hidden=False)
    corrected = in_sight.filter(scores__model=STAFF)
    earlier = alike(corrected, event)
    precedent = Score.objects.filter(model=STAFF, current=True, event__in=earlier).order_by("pk").last()
    if precedent and not event.scores.filter(current=True, model=STAFF).exists():
        record(event.pk, _judgement(precedent.level, Note(precedent.note)), precedent.corrected_by)
    return precedent is not None


def pair_of(event: Event) -> Pair:
    deck = event.session.deck
    item = deck.items[deck.position_of[event.item]]
    return Pair(item.prompt, event.response, item.answers, item.definition)


def corrections(user: User) -> tuple[list[Labelled], QuerySet[Cohort]]:
    """The latest label of each corrected response, however many typed it, and their cohorts."""
    scores = Score.objects.filter(model=STAFF, current=True, event__in=visible_responses(user))
    labels, cohorts = {}, set()
    for score in scores.select_related("event__session").defer("event__session__state").order_by("pk"):
        pair = pair_of(score.event)
        label = Labelled(pair, score.level, score.note == Note.OPPOSITE)
        labels[pair._replace(response=wording_of(pair.response))] = label
        cohorts.add(score.event.session.cohort_id)
    return list(labels.values()), visible_cohorts(user).filter(pk__in=cohorts - {None})
