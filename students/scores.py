"""How each stored event ended, with the score that a worker or a person gave it later."""

from typing import Any, Protocol

from django.db.models import Case, F, FilteredRelation, Q, QuerySet, Value, When

from cards.kinds import codes
from cards.outcomes import Outcome
from scoring.verdict import ACCEPTED
from students.models import Event, Session

_FIELDS = ("level", "p1", "p2", "p3", "p4", "confidence", "note", "model")
COLUMNS = tuple(f"score_{field}" for field in _FIELDS)

_OUTCOME = Case(
    When(Q(correct=True) | Q(score_level__gte=ACCEPTED), Value(Outcome.RIGHT)),
    When(kind__in=codes(lambda kind: not kind.asks), then=Value(Outcome.SHOWN)),
    When(response="", then=Value(Outcome.PASSED)),
    When(Q(correct=False) | Q(score_level__lt=ACCEPTED), Value(Outcome.WRONG)),
    default=Value(Outcome.UNSCORED),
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
