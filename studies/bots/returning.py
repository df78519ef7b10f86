"""What a bot went through before its delayed test. It keeps no notes, so this is read from the log."""

from datetime import timedelta
from urllib.parse import urlsplit

from django.db import OperationalError, connection
from django.utils import timezone

from knowledge.observations import lexicon_of, observations
from students.history import session_turns
from studies.bots.decks import has_database
from studies.bots.minds import FirstVisit
from studies.models import Participant


def first_visit(test_url: str) -> FirstVisit | None:
    """None where the session is no delayed test, or the site is another install."""
    if not has_database():
        return None
    try:
        person = Participant.objects.filter(
            delayed_session__token__in=urlsplit(test_url).path.split("/")
        ).first()
        if not (person and (session := person.session)):
            return None
        deck, planned = lexicon_of(session.deck), timedelta(days=person.study.design.delayed_test.after_days)
        events = observations(session.deck, deck, session_turns(session))
        return FirstVisit(deck, events, max(planned, timezone.now() - session.active_at))
    except OperationalError:
        return None
    finally:
        connection.close()  # each bot's thread has its own
