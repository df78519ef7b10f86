"""How long a learner has practised, and how long they take over a card, from the log."""

from datetime import datetime

from django.db.models import QuerySet

from students.models import Event, Session

# All these were chosen by judgement.
USUAL_SECONDS = 8.0  # for a card and its feedback, until the learner's own are known
_WEIGHT_OF_USUAL = 5  # in cards
_SHORTEST, _LONGEST = 1.0, 60.0  # seconds. A card that took longer was a pause
_RECENT_SITTINGS, _RECENT_CARDS = 12, 200
_MOST_READ = 15_000  # cards: at the shortest each, more than the longest daily time


def seconds_a_card(sessions: QuerySet[Session]) -> float:
    recent = sessions.filter(step__gt=1).order_by("-active_at").values("pk")[:_RECENT_SITTINGS]
    events = Event.objects.filter(session__in=recent, answered_at__isnull=False)
    own = _seconds(events.order_by("-answered_at"), _RECENT_CARDS)
    return (sum(own) + _WEIGHT_OF_USUAL * USUAL_SECONDS) / (len(own) + _WEIGHT_OF_USUAL)


def seconds_since(sessions: QuerySet[Session], start: datetime) -> float:
    active = sessions.filter(active_at__gte=start).values("pk")
    return sum(_seconds(Event.objects.filter(session__in=active, answered_at__gte=start), _MOST_READ))


def _seconds(events: QuerySet[Event], most: int) -> list[float]:
    """A card is served as the last is answered, so its time includes the reading of that one's feedback."""
    times = events.values_list("served_at", "answered_at")[:most]
    lengths = ((end - begin).total_seconds() for begin, end in times if begin and end)
    return [min(max(length, _SHORTEST), _LONGEST) for length in lengths]
