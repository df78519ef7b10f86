"""An event's current score, as columns for exports and the API."""

from typing import Any

from django.db.models import F, FilteredRelation, Q, QuerySet

from students.models import Event

_FIELDS = ("level", "p1", "p2", "p3", "p4", "confidence", "note", "model")
COLUMNS = tuple(f"score_{field}" for field in _FIELDS)


def with_scores(events: QuerySet[Event]) -> QuerySet[Any]:
    """Annotates `COLUMNS` through one outer join. All are None for an event with no score."""
    joined = events.alias(scored=FilteredRelation("scores", condition=Q(scores__current=True)))
    return joined.annotate(**{f"score_{field}": F(f"scored__{field}") for field in _FIELDS})
