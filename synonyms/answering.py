"""What a web process does for a synonym session: it queues work, and never loads the scorer."""

from typing import Any

from cards.errors import InputError, TooOften
from cards.rates import limit
from jobs.queue import enqueue
from students.models import Event, Session
from synonyms.policy import choose_words

# Per minute and web process. Nobody types two answers a second, and a worker scores about forty.
PER_SESSION = 120
OUTSIDE_COHORTS = 1200
OVERFLOW_DELAY = 60


def prepare_session(session: Session) -> dict[str, Any]:
    if not session.deck.has_synonym_cards:
        raise InputError("The synonyms policy needs a deck in which every word has a sentence.")
    words = choose_words(session.setup)
    enqueue("synonyms.prepare", {"session": session.pk})
    return {"words": words}


def queue_score(session: Session, event: Event) -> None:
    """Past the rate limit the answer is kept and only its score waits, so guests cannot starve a study."""
    try:
        limit(f"score:{session.pk}", PER_SESSION, "")
        if session.cohort_id is None:
            limit("score:guests", OUTSIDE_COHORTS, "")
    except TooOften:
        delay = OVERFLOW_DELAY
    else:
        delay = 0
    enqueue("synonyms.score", {"event": event.pk}, delay=delay)
