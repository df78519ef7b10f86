"""Whose sessions a result may be worked out from. Only `studies` knows, so it adds its rule here."""

from collections.abc import Callable

from django.db.models import Q, QuerySet

from students.models import Session

# Each gives a condition that a session must meet. Fill this in `AppConfig.ready`.
rules: list[Callable[[], Q]] = []


def counted_sessions(sessions: QuerySet[Session]) -> QuerySet[Session]:
    """No previews, and of a study only the first visits of its counted sample."""
    return sessions.filter(*(rule() for rule in rules), preview=False)
