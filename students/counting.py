"""Whose sessions a result may be worked out from. Only `studies` knows, so it adds its rule here."""

from collections.abc import Callable

from django.db.models import Q, QuerySet

from students.models import Session

# Each gives a condition that a session must meet. Fill this in `AppConfig.ready`.
rules: list[Callable[[], Q]] = []
# Each gives a condition that a bot's sessions meet.
simulated: list[Callable[[], Q]] = []


def without_bots(sessions: QuerySet[Session]) -> QuerySet[Session]:
    """Unless there is nothing else, so that a rehearsal can be analysed, but never along with people."""
    real = sessions.filter(*(~rule() for rule in simulated)).exclude(origin__has_key="simulated")
    return real if real.exists() else sessions


def counted_sessions(sessions: QuerySet[Session]) -> QuerySet[Session]:
    """No previews, and of a study only the first visits of its counted sample."""
    return sessions.filter(*(rule() for rule in rules), preview=False)
