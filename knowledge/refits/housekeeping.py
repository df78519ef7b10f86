"""What workers do about refits each hour. Nothing that a visitor does starts one any sooner."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, F, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from cards.models import StoredDeck
from jobs.queue import enqueue
from knowledge.models import RecallRefit
from knowledge.refits import sources
from students.models import Learner, Session

TASK = "tracing.refit"
# All these were chosen by judgement.
FEWEST_ANSWERS, FEWEST_LEARNERS = 1000, 8
GROWTH = 1.25  # so that all the refits of a log cost five times the last
MOST_WAITING = 20
KEPT_VERDICTS = 5  # of each deck or learner
_GRACE = timedelta(days=1)  # a sitting may be starting with a refit while that is retired


class Subject(NamedTuple):
    """What a refit is for: a deck in one direction, and one learner or None for all."""

    deck_id: int
    direction: str
    learner_id: int | None


def queue_refits() -> None:
    room = MOST_WAITING - RecallRefit.objects.filter(finished_at=None).count()
    due = ((subject, answers) for subject, answers in _sizes() if _is_due(subject, answers))
    for subject, answers in list(islice(due, max(0, room))):
        with transaction.atomic():
            # The lock is against another worker's housekeeping.
            has_deck = StoredDeck.objects.select_for_update(no_key=True).filter(pk=subject.deck_id).first()
            is_erased = subject.learner_id and not Learner.objects.filter(pk=subject.learner_id).exists()
            if has_deck and not is_erased and _is_due(subject, answers):
                RecallRefit.objects.create(**subject._asdict(), answers=answers, job=enqueue(TASK, {}))


def prune_refits() -> None:
    """Drop the parameters that no open session names, and all but the latest verdicts."""
    named = Session.objects.filter(finished_at=None, plan__model__startswith="refit-")
    retired = RecallRefit.objects.filter(retired_at__lt=timezone.now() - _GRACE).exclude(parameters={})
    if unneeded := set(retired.values_list("name", flat=True)):
        for name in unneeded - set(named.values_list("plan__model", flat=True)):
            retired.filter(name=name).update(parameters={})
    RecallRefit.learners.through.objects.filter(recallrefit__retired_at__isnull=False).delete()
    place = Window(RowNumber(), partition_by=[F(name) for name in Subject._fields], order_by="-pk")
    old = RecallRefit.objects.annotate(place=place).filter(place__gt=KEPT_VERDICTS).values("pk")
    RecallRefit.objects.filter(pk__in=old, parameters={}).delete()


def _sizes() -> Iterator[tuple[Subject, int]]:
    """Decks come first, since a learner's refit starts from their deck's."""
    course = "deck_version__deck", "direction"
    decks = sources.for_deck_refits().values_list(*course)
    sized = decks.annotate(rows=sources.ROWS, learners=Count("learner", distinct=True))
    found = {(deck, way): rows for deck, way, rows, learners in sized if learners >= FEWEST_LEARNERS}
    # One in use may have gone stale, and left too few for another.
    serving = dict.fromkeys(
        RecallRefit.objects.in_use().filter(learner=None).values_list("deck", "direction"), 0
    )
    for (deck, direction), rows in (serving | found).items():
        yield Subject(deck, direction, None), rows
    people = sources.for_own_refits().values_list(*course, "learner").annotate(rows=sources.ROWS)
    for *subject, rows in people.filter(rows__gte=FEWEST_ANSWERS).order_by("-rows"):
        yield Subject(*subject), rows


def _is_due(subject: Subject, answers: int) -> bool:
    earlier = RecallRefit.objects.filter(**subject._asdict()).defer("parameters", "verdict").order_by("pk")
    if (last := earlier.last()) and not last.finished_at:
        return False
    if answers >= max(FEWEST_ANSWERS, GROWTH * last.answers if last else 0):
        return True
    return subject.learner_id is None and any(map(sources.is_stale, earlier.in_use()))
