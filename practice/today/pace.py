"""How long a learner has practised, and how long they take over a card, from the log."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from cards.kinds import EX, MC
from students.models import Event, Session

# All these were chosen by judgement.
USUAL_SECONDS = 8.0  # for a card and its feedback, until the learner's own are known
_WEIGHT_OF_USUAL = 3  # in cards
_SHORTEST, _LONGEST = 1.0, 60.0  # seconds. A card that took longer was a pause
_RECENT_SITTINGS, _RECENT_CARDS = 12, 200
_MOST_READ = 15_000  # cards: at the shortest each, more than the longest daily time


class Pace(NamedTuple):
    """Seconds for a card that asks for `recall`, and for one that `teaches`: an example or a choice."""

    recall: float
    teaches: float


def pace_of(sessions: QuerySet[Session]) -> Pace:
    """A first sitting has mostly quick cards, so one mean would make the next day's reviews seem short."""
    recent = sessions.filter(step__gt=1).order_by("-active_at").values("pk")[:_RECENT_SITTINGS]
    events = Event.objects.filter(session__in=recent, answered_at__isnull=False)
    cards = _seconds(events.order_by("-answered_at"), _RECENT_CARDS)
    overall = _mean([seconds for _, seconds in cards], USUAL_SECONDS)
    recall = _mean([seconds for kind, seconds in cards if kind not in (EX, MC)], overall)
    return Pace(recall, _mean([seconds for kind, seconds in cards if kind in (EX, MC)], overall))


def _mean(seconds: list[float], usual: float) -> float:
    return (sum(seconds) + _WEIGHT_OF_USUAL * usual) / (len(seconds) + _WEIGHT_OF_USUAL)


def seconds_since(sessions: QuerySet[Session], start: datetime) -> float:
    active = sessions.filter(active_at__gte=start).values("pk")
    events = Event.objects.filter(session__in=active, answered_at__gte=start)
    return sum(seconds for _, seconds in _seconds(events, _MOST_READ))


def _seconds(events: QuerySet[Event], most: int) -> list[tuple[str, float]]:
    """A card is served as the last is answered, so its time includes the reading of that one's feedback."""
    times = events.values_list("kind", "served_at", "answered_at")[:most]
    lengths = ((kind, (end - begin).total_seconds()) for kind, begin, end in times if begin and end)
    return [(kind, min(max(length, _SHORTEST), _LONGEST)) for kind, length in lengths]
