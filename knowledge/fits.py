"""Queueing fits, and finding and loading the finished ones."""

import io
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet

import models_pkt
from cards import store
from cards.deck import OPPOSITE
from cards.errors import InputError
from cards.kinds import codes
from cards.models import DeckVersion
from cards.orphans import delete_orphaned_decks
from jobs.models import Job
from jobs.queue import enqueue
from knowledge.models import Fit
from models_pkt.registry import BASELINES, DEFAULT_MODEL, model_name, models_to_compare
from students.access import visible_cohorts
from students.counting import without_bots
from students.history import asked_in, asking_in
from students.models import Cohort, Event, Session

if TYPE_CHECKING:
    from models_pkt import Model

MOST_ROWS = 1_000_000  # chosen by judgement
MOST_UNFINISHED = 10  # for one owner; chosen by judgement


def queue_fit(user: User, sessions: QuerySet[Session], model: str = DEFAULT_MODEL) -> Fit:
    """Cross-validate one model beside the uniform baseline, then fit it. Previews are left out."""
    return queue_comparison(user, sessions, [model, "uniform"])


def queue_comparison(
    user: User,
    sessions: QuerySet[Session],
    models: Sequence[str] = (),
    cohorts: Sequence[int] = (),
    direction: str = "",
) -> Fit:
    """Cross-validate models (by default all), then fit the best. Asking twice at once gives one fit.

    It belongs to `cohorts`, by default those that hold the sessions. A sitting can count for two classes.
    Where their trials ask both ways round, `direction` chooses; by default, the one with more answers.
    """
    sessions = without_bots(Session.objects.filter(pk__in=sessions.values("pk"), preview=False))
    events = Event.objects.counted().filter(session__in=sessions)
    answered = events.exclude(response="")
    counts = {way: answered.filter(asked_in(way)).count() for way in OPPOSITE if direction in ("", way)}
    if not any(counts.values()):
        raise InputError("There is nothing to fit: nobody here has answered a card.")
    extent = events.aggregate(rows=Count("pk"), last=Max("pk"))
    if extent["rows"] > MOST_ROWS:
        raise InputError(
            f"A fit reads at most {MOST_ROWS:,} rows, and these sessions have {extent['rows']:,}."
        )
    direction = max(counts, key=counts.__getitem__)
    version, answers = _common_deck(sessions, direction), answered.filter(asked_in(direction))
    candidates = _candidates(models or models_to_compare(version.size))
    if not answers.filter(kind__in=codes(lambda kind: kind.is_traced)).exists():
        if DEFAULT_MODEL not in candidates:
            raise InputError(
                "Nobody here has answered a choice or typing card, so only Personal can be fitted."
            )
        candidates = [DEFAULT_MODEL]
    ids = set(sessions.values_list("pk", flat=True))

    with transaction.atomic():
        User.objects.select_for_update().get(pk=user.pk)  # so that a double click queues one fit
        unfinished = list(visible_fits(user).filter(owner=user, finished_at=None))
        for fit in unfinished:
            same = (fit.candidates, fit.last_event, fit.direction) == (candidates, extent["last"], direction)
            if same and not fit.failure and set(fit.sessions.values_list("pk", flat=True)) == ids:
                return fit
        if len(unfinished) >= MOST_UNFINISHED:
            raise InputError(f"You have {MOST_UNFINISHED} unfinished fits. Wait for one, or cancel one.")
        fit = Fit.objects.create(
            owner=user,
            deck_version=version,
            direction=direction,
            last_event=extent["last"],
            candidates=candidates,
            job=enqueue("tracing.plan", {}),
        )
        fit.sessions.add(*ids)
        fit.cohorts.add(*visible_cohorts(user).filter(pk__in=cohorts or sessions.values("cohort")))
    return fit


@transaction.atomic
def retry_fit(fit: Fit) -> None:
    """Start a failed fit again."""
    if (locked := Fit.objects.select_for_update().filter(pk=fit.pk).first()) and locked.failure:
        locked.jobs.filter(status=Job.Status.FAILED).delete()
        locked.folds.all().delete()
        fit.job = locked.job = enqueue("tracing.plan", {})
        locked.save(update_fields=["job"])


def cancel_fit(fit: Fit) -> None:
    """Delete an unfinished fit. Its jobs then find nothing to do."""
    with transaction.atomic():
        if unfinished := Fit.objects.select_for_update().filter(pk=fit.pk, finished_at=None).first():
            unfinished.jobs.filter(status=Job.Status.FAILED).delete()
            unfinished.delete()
    delete_orphaned_decks()


def visible_fits(user: User | AnonymousUser) -> QuerySet[Fit]:
    """Newest first. Even its owner sees a fit only while a member of all its cohorts."""
    fits = Fit.objects.defer("file", "report").order_by("-pk")
    if user.is_superuser:
        return fits
    if not user.is_staff:
        return fits.none()
    own = visible_cohorts(user)
    related = Fit.objects.filter(Q(owner=user.pk) | Q(cohorts__in=own))
    return fits.filter(pk__in=related).exclude(cohorts__in=Cohort.objects.exclude(pk__in=own))


def usable_fits(user: User | AnonymousUser, deck_version_id: int, direction: str) -> QuerySet[Fit]:
    """The finished ones among those, on this deck."""
    return (
        visible_fits(user).filter(deck_version=deck_version_id, direction=direction).exclude(finished_at=None)
    )


def default_fit(session: Session) -> Fit | None:
    """The newest that was adopted for the session's own cohort, unless it has gone stale."""
    fits = Fit.objects.filter(deck_version=session.deck_version_id, direction=session.direction)
    own = fits.filter(cohorts=session.cohort_id, adopted=True) if session.cohort_id else fits.none()
    newest = own.defer("file", "report", "results").order_by("-pk").first()
    return None if newest is None or newest.is_stale else newest


def load_model(fit_id: int) -> "Model":
    """Of a finished fit; any other id raises `Fit.DoesNotExist`."""
    finished = Fit.objects.exclude(finished_at=None)
    return _load(fit_id, finished.values_list("checksum", flat=True).get(pk=fit_id))


@lru_cache(maxsize=8)
def _load(fit_id: int, checksum: str) -> "Model":
    # The checksum is in the key since a restored backup may give an id to another fit.
    try:
        return models_pkt.load(io.BytesIO(Fit.objects.values_list("file", flat=True).get(pk=fit_id)))
    except models_pkt.ModelError as error:
        raise InputError(f"Fit {fit_id} cannot be used. {error}") from error


def _common_deck(sessions: QuerySet[Session], direction: str) -> DeckVersion:
    """Of several versions of one deck, the newest."""
    decks = list(sessions.values_list("deck_version__deck").annotate(Max("deck_version")))
    is_mixed = (
        sessions.exclude(asking_in(direction)).exists() and sessions.filter(direction=direction).exists()
    )
    if len(decks) > 1 or is_mixed:
        raise InputError("A model is fitted on one deck in one direction, and these sessions have several.")
    _, version_id = decks[0]
    if len({item.answer for item in store.load(version_id).facing(direction).items}) < 2:
        raise InputError("A knowledge model needs a deck with at least two different answers.")
    return DeckVersion.objects.defer("content").get(pk=version_id)


def _candidates(models: Sequence[str]) -> list[str]:
    try:
        names = list(dict.fromkeys(map(model_name, models)))
    except models_pkt.ModelError as error:
        raise InputError(str(error)) from error
    if set(names) <= set(BASELINES):
        raise InputError("Choose a model that is not a baseline.")
    return names
