"""What a web process does for a synonym session: it queues work, and never loads the scorer."""

from typing import Any

from cards.errors import TooOften
from cards.rates import limit
from jobs.queue import enqueue
from students.models import Session
from synonyms import feedback

# Per minute and web process. Nobody types two answers a second, and a worker scores about forty.
PER_SESSION = 120
OUTSIDE_COHORTS = 1200
OVERFLOW_DELAY = 60


class Scoring:
    """The `students.scores.LateScoring` of synonym cards."""

    def prepare(self, session: Session) -> None:
        enqueue("synonyms.prepare", {"session": session.pk})

    def queue(self, session: Session, event_id: int) -> None:
        """Past the rate limit the answer is kept and its score waits, so guests cannot starve a study."""
        try:
            limit(f"score:{session.pk}", PER_SESSION, "")
            if session.cohort_id is None:
                limit("score:guests", OUTSIDE_COHORTS, "")
        except TooOften:
            delay = OVERFLOW_DELAY
        else:
            delay = 0
        enqueue("synonyms.score", {"event": event_id}, delay=delay)

    def for_api(self, session: Session, step: int) -> dict[str, Any]:
        return feedback.for_api(session, step)
