"""How an import comes and goes whole, though it is written and deleted in short transactions.

Its sessions, cohorts and new decks are hidden meanwhile, and one last transaction shows them. Imports and
deletions take a lock in turn, so whoever holds it knows that anything hidden is their own or abandoned.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.db.models import Max, OuterRef, ProtectedError, QuerySet, Subquery
from filelock import FileLock, Timeout

from cards import bundled
from cards.errors import TooOften
from cards.media_store.storing import delete_deck
from cards.models import DeckVersion, StoredDeck
from cards.orphans import delete_orphaned_decks
from cards.short_writes import ShortWrites
from students.erasure.scrubbing import scrub_after_commit
from students.models import Amendment, Cohort, Event, Learner, Score, Session

# Each takes some tens of milliseconds.
SESSIONS_PER_WRITE, ROWS_PER_WRITE = 100, 2000
_PATIENCE_SECONDS = 20  # as long as SQLite's own
_IMPORT_LOCK = int.from_bytes(b"import")
_BUSY = "Another log is being imported or deleted. Try again when that has ended."


@contextmanager
def changing_imports() -> Iterator[None]:
    """One at a time. Whatever is hidden when it begins or ends is deleted."""
    if connection.vendor == "postgresql":  # where a long transaction keeps no answer waiting
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_IMPORT_LOCK])
            _delete_hidden()
            yield
            _delete_hidden()
        return
    with ExitStack() as held:
        try:  # the system frees it when its process is killed
            held.enter_context(FileLock(f"{connection.settings_dict['NAME']}-import.lock", _PATIENCE_SECONDS))
        except Timeout:
            raise TooOften(_BUSY) from None
        _delete_hidden()
        try:
            yield
        finally:
            with suppress(DatabaseError):  # on a full disk, say; it stays hidden until the next try
                _delete_hidden()


def delete_abandoned() -> None:
    """What was left by an import or a deletion that was killed."""
    if _is_anything_hidden():
        with suppress(TooOften), changing_imports():
            pass


def hidden_if_new(store: Callable[[], DeckVersion]) -> DeckVersion:
    newest = StoredDeck.objects.aggregate(newest=Max("pk", default=0))["newest"]
    version = store()
    new = StoredDeck.objects.filter(pk=version.deck_id, pk__gt=newest).exclude(name__in=bundled.NAMES)
    new.update(is_hidden=True)
    return version


def hide(cohort: Cohort) -> None:
    Session.objects.filter(cohort=cohort).update(is_hidden=True)
    Cohort.objects.filter(pk=cohort.pk).update(is_hidden=True)


def show_hidden() -> None:
    for rows in _hidden():
        rows.update(is_hidden=False)


def _hidden() -> list[QuerySet[Any]]:
    return [Session.hidden.all(), Cohort.hidden.all(), StoredDeck.objects.filter(is_hidden=True)]


def _is_anything_hidden() -> bool:
    return any(rows.exists() for rows in _hidden())


def _delete_hidden() -> None:
    if not _is_anything_hidden():
        return
    writes = ShortWrites()
    while sessions := list(Session.hidden.values_list("pk", "learner")[:SESSIONS_PER_WRITE]):
        ids, learners = zip(*sessions, strict=True)
        _delete_events(ids, writes)
        with writes.atomic():
            Session.hidden.filter(pk__in=ids).delete()
            Learner.objects.filter(pk__in=learners, source__isnull=False, sessions=None).delete()
    for deck in StoredDeck.objects.filter(is_hidden=True):
        try:
            delete_deck(deck)
        except ProtectedError:  # a command has put it to use since
            StoredDeck.objects.filter(pk=deck.pk).update(is_hidden=False)
    # Someone who is in a later import too now comes from that one.
    others = Session.objects.filter(learner=OuterRef("pk")).order_by("pk").values("cohort")[:1]
    with writes.atomic():
        Learner.objects.filter(source__in=Cohort.hidden.all()).update(source=Subquery(others))
        Cohort.hidden.all().delete()
        delete_orphaned_decks()
        scrub_after_commit(can_wait=True)


def _delete_events(sessions: tuple[int, ...], writes: ShortWrites) -> None:
    """The ORM would first load every event."""
    events = Event.objects.filter(session__in=sessions).order_by("session", "sequence")
    first = events.values("pk")[:ROWS_PER_WRITE]
    chosen, parameters = first.query.sql_with_params()
    while events.exists():
        with writes.atomic(), connection.cursor() as cursor:
            for model in Score, Amendment:
                model.objects.filter(event__in=first).delete()
            cursor.execute(f"DELETE FROM {Event._meta.db_table} WHERE id IN ({chosen})", parameters)
