"""What a bot went through before a later visit. It keeps no notes, so this is read from the log."""

from urllib.parse import urlsplit

from django.db import OperationalError, connection
from django.utils import timezone

from knowledge.observations import lexicon_of, observations
from students.history import session_turns
from studies.bots.decks import has_database
from studies.bots.minds import FirstVisit
from studies.models import Attendance


def first_visit(test_url: str) -> FirstVisit | None:
    """None where the session is no later visit, or the site is another install."""
    if not has_database():
        return None
    try:
        tokens = urlsplit(test_url).path.split("/")
        row = Attendance.objects.filter(session__token__in=tokens, number__gt=1).first()
        if not (row and (session := row.participant.session)):
            return None
        deck = lexicon_of(session.deck)
        events = observations(session.deck, deck, session_turns(session))
        return FirstVisit(deck, events, timezone.now() - session.active_at)
    except OperationalError:
        return None
    finally:
        connection.close()  # each bot's thread has its own
