"""How each stored event ended, with the score or the correction that it was given later."""

from typing import Any, Protocol

from django.db.models import Case, Exists, F, FilteredRelation, OuterRef, Q, QuerySet, Value, When

from cards.kinds import codes
from cards.outcomes import Outcome
from scoring.verdict import ACCEPTED
from students.models import Amendment, Event, Score, Session, withdrawn

_FIELDS = ("level", "p1", "p2", "p3", "p4", "confidence", "note", "model")
COLUMNS = tuple(f"score_{field}" for field in _FIELDS)


def standing(*kinds: str) -> QuerySet[Amendment]:
    """Those that have not been taken back."""
    return Amendment.objects.filter(kind__in=kinds, undone_by=None)


_OVERRULED = Q(correct=False) & Exists(standing(Amendment.Kind.RIGHT).filter(event=OuterRef("pk")))
# An event's `correct` as it stands now, which is what exports give under that name.
VERDICT = Case(When(_OVERRULED, then=Value(True)), default=F("correct"))
_OUTCOME = Case(
    When(Q(correct=True) | Q(score_level__gte=ACCEPTED) | _OVERRULED, Value(Outcome.RIGHT)),
    When(kind__in=codes(lambda kind: not kind.asks), then=Value(Outcome.SHOWN)),
    When(response="", then=Value(Outcome.PASSED)),
    When(Q(correct=False) | Q(score_level__lt=ACCEPTED), Value(Outcome.WRONG)),
    default=Value(Outcome.UNSCORED),
)

WITHDRAWN = withdrawn()
SCORED_RIGHT = Exists(Score.objects.filter(event=OuterRef("pk"), current=True, level__gte=ACCEPTED))
_MISSED = Q(correct=False) | Q(~SCORED_RIGHT, kind__in=codes(lambda kind: kind.is_scored_later))
_ON_ITS_ITEM = Event.objects.filter(session=OuterRef("session"), item=OuterRef("item"))
_BETWEEN = Q(sequence__gt=OuterRef("sequence"), sequence__lt=OuterRef(OuterRef("sequence")))
# Of an event: whether it took the place of a miss that was undone, and so may only repeat what was revealed.
SECOND_TRY = Exists(
    _ON_ITS_ITEM.filter(WITHDRAWN, _MISSED, sequence__lt=OuterRef("sequence")).exclude(
        Exists(_ON_ITS_ITEM.filter(~WITHDRAWN, _BETWEEN))
    )
)


def with_scores(events: QuerySet[Event]) -> QuerySet[Any]:
    """Annotates `outcome`, and `COLUMNS` through one outer join. With no score, those are None."""
    joined = events.alias(scored=FilteredRelation("scores", condition=Q(scores__current=True)))
    scored = joined.annotate(**{f"score_{field}": F(f"scored__{field}") for field in _FIELDS})
    return scored.annotate(outcome=_OUTCOME)


class LateScoring(Protocol):
    """What sessions need of the app that scores responses later."""

    def prepare(self, session: Session) -> None:
        """A session that will need scores has started."""

    def queue(self, session: Session, event_id: int) -> None:
        """Called inside the answer's transaction, once the event is written."""

    def for_api(self, session: Session, step: int) -> dict[str, Any]:
        """What the API adds to the feedback on this step."""


# That app stands above this one, and puts itself here when it is ready.
late_scoring: LateScoring
