"""Telling a learner in practice that a wrong typed answer is close in meaning.

The feedback page asks once it is shown, and a worker answers. Nothing is stored but the job.
"""

from datetime import timedelta
from functools import lru_cache

from django.utils import timezone

from cards.errors import TooOften
from cards.kinds import TP
from cards.models import deck_with
from cards.rates import limit
from cards.steps import TRAIN
from jobs.models import Job
from jobs.queue import enqueue
from scoring.lexicon.text import plain
from students.models import Event, Session
from synonyms.feedback import is_practice

TASK = "synonyms.hint"
# All of these were chosen by judgement.
PER_SESSION, PER_PROCESS = 30, 300  # a minute, so that hints cannot hold up a study's scores
SAMPLE = 200  # of a deck's items
ENGLISH_SHARE = 0.85  # of their answers' words. Other languages share many short ones with English
KEPT_FOR = timedelta(minutes=10)


@lru_cache(maxsize=256)
def _answers_in_english(fingerprint: str, direction: str) -> bool:
    from scoring.lexicon.spelling import frequency_ranks

    items = deck_with(fingerprint).facing(direction).items
    words = {word for item in items[:: 1 + len(items) // SAMPLE] for word in plain(item.answers[0]).split()}
    return sum(word in frequency_ranks() for word in words) > ENGLISH_SHARE * len(words)


def wrong_answer(session: Session, step: int) -> Event | None:
    """The event at that step, if it may have a hint."""
    if not (is_practice(session) and _answers_in_english(session.deck_fingerprint, session.direction)):
        return None
    wrong = session.events.filter(sequence=step, kind=TP, phase=TRAIN, correct=False)
    return wrong.exclude(response="").first()


def ask(event: Event) -> Job | None:
    """Past the rate limit there is no hint."""
    try:
        limit(f"hint:{event.session_id}", PER_SESSION, "")
        limit("hint:all", PER_PROCESS, "")
    except TooOften:
        return None
    return enqueue(TASK, {"event": event.pk})


def asked(event: Event, job_id: int) -> Job | None:
    return Job.objects.filter(pk=job_id, task=TASK, payload__event=event.pk).first()


def forget_old() -> None:
    Job.objects.filter(task=TASK, created_at__lt=timezone.now() - KEPT_FOR).delete()
