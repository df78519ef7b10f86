"""Having a worker replay long histories, so that no learner waits for that. Pages are right without it."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Max, QuerySet, Sum
from django.utils import timezone

from cards.models import DeckVersion
from jobs.queue import enqueue
from knowledge.serving import model_for
from students.days import calendar_of
from students.history import History
from students.models import Cohort, Session

TASK = "tracing.rebuild"
LONG_HISTORY = 1000  # steps, which replay in about a tenth of a second
_EXPECTED_BACK = timedelta(days=90)  # chosen by judgement


def queue_rebuilds(sessions: QuerySet[Session]) -> None:
    """Call it when these sessions have changed, or their deck has, or the model that serves them."""
    for course in _long_courses(sessions):
        enqueue(TASK, course)


def after_change(sessions: QuerySet[Session], **signal: Any) -> None:
    queue_rebuilds(sessions)


def after_edit(instance: DeckVersion, **signal: Any) -> None:
    if instance.number > 1:
        queue_rebuilds(Session.objects.filter(deck_version__deck=instance.deck_id))


def rebuild_all() -> None:
    """For what nothing announces: an upgrade, a restore or a corrected score. Most need only a look."""
    for course in _long_courses(Session.objects.all()):
        rebuild(**course)


def rebuild(learner: int, deck: int, direction: str) -> None:
    from knowledge.states import state_of  # or every process would load NumPy at its start

    own = Session.objects.filter(learner=learner, deck_version__deck=deck, direction=direction, preview=False)
    if last := own.order_by("pk").last():
        last.deck_version = DeckVersion.objects.filter(deck=deck).defer("content").latest("number")
        state_of(History(own, last.deck_version_id, direction), model_for(last), calendar_of(last.learner))


def _long_courses(sessions: QuerySet[Session]) -> Iterator[dict[str, Any]]:
    """Of those who practise here: a participant or an imported learner has no page that waits."""
    practised = Session.objects.filter(
        learner__in=sessions.values("learner"),
        deck_version__deck__in=sessions.values("deck_version__deck"),
        learner__source=None,
        preview=False,
    ).exclude(cohort__kind=Cohort.Kind.STUDY)
    courses = practised.values_list("learner", "deck_version__deck", "direction").annotate(
        steps=Sum("step"), last=Max("active_at")
    )
    long = courses.filter(steps__gte=LONG_HISTORY, last__gte=timezone.now() - _EXPECTED_BACK)
    for learner, deck, direction, *_ in long.order_by("-last"):
        yield {"learner": learner, "deck": deck, "direction": direction}
