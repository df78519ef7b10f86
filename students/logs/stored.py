"""Reading the stored log a little at a time.

No query stays open between batches, so a slow reader holds no lock, cursor or snapshot against answers.
"""

from array import array
from collections.abc import Callable, Collection, Iterator
from itertools import groupby, islice, tee
from operator import itemgetter
from typing import Any

from django.db.models import Count, Max, OuterRef, Q, QuerySet, Subquery

from cards.models import DeckVersion
from students.logs.fetching import fetch_each
from students.logs.rows import CORE_COLUMNS
from students.logs.spool import batches
from students.models import Amendment, Event, Learner, Session

ROWS_PER_BATCH = 4000  # chosen by judgement
SESSIONS_PER_BATCH = 500  # chosen by judgement
ATTEMPT_FIELDS = CORE_COLUMNS[2:]
_WITHOUT_SESSION = itemgetter(slice(1, None))


class Snapshot:
    """Which of these events the sessions held at one moment. It costs 16 bytes a session.

    The log only grows, so a session's first `n` rows stay the same while its learner goes on answering.
    """

    def __init__(self, sessions: QuerySet[Session], events: QuerySet[Event] | None = None) -> None:
        self._events = Event.objects.all() if events is None else events
        own = self._events.filter(session=OuterRef("pk")).values("session").annotate(size=Count("*"))
        chosen = Session.objects.filter(pk__in=sessions.values("pk")).order_by(
            "learner_id", "started_at", "pk"
        )
        self._ids, self._sizes = array("q"), array("q")
        for pk, size in chosen.values_list("pk", Subquery(own.values("size"))).iterator():
            if size:
                self._ids.append(pk)
                self._sizes.append(size)
        self.rows = sum(self._sizes)

    def read(
        self, *fields: Any, annotate: Callable[[QuerySet[Event]], QuerySet[Event]] = QuerySet.all
    ) -> Iterator[tuple[Session, list[tuple[Any, ...]]]]:
        """Each session, a learner's together and in order, with these fields of its events.

        Values come as the driver gives them, so ask for times and JSON as text.
        """
        sized = zip(self._ids, self._sizes, strict=True)
        planned, ahead = tee(map(dict, batches(sized, SESSIONS_PER_BATCH, ROWS_PER_BATCH)))
        results = fetch_each(annotate(self._of(sizes)).values_list("session_id", *fields) for sizes in ahead)
        for sizes in planned:
            found = sessions_by_id(sizes)  # first, or it would wait for the query that runs ahead
            rows = {
                pk: list(map(_WITHOUT_SESSION, islice(own, sizes[pk])))
                for pk, own in groupby(next(results), itemgetter(0))
            }
            for pk in sizes:
                if pk in found and pk in rows:  # unless its learner was erased meanwhile
                    yield found[pk], rows[pk]

    def _of(self, ids: Collection[int]) -> QuerySet[Event]:
        # Until Postgres has statistics of an import, only the range keeps it from scanning the whole log.
        chosen = self._events.filter(session_id__in=ids, session__id__range=(min(ids), max(ids)))
        return chosen.order_by("session_id", "sequence")


def counted_so_far() -> QuerySet[Event]:
    """For a `Snapshot` without undone answers. An undo after this moment must not take a row from it."""
    last = Amendment.objects.aggregate(last=Max("pk", default=0))["last"]
    return Event.objects.counted(Q(pk__lte=last))


def sessions_by_id(ids: Collection[int]) -> dict[int, Session]:
    """With the learner and deck that a log names, and without the bulky fields."""
    found = Session.objects.select_related("learner").defer("state", "protocol").in_bulk(ids)
    # Sessions share a few decks, and a join would build each of them again for every session.
    used = {session.deck_version_id for session in found.values()}
    versions = DeckVersion.objects.select_related("deck").defer("content").in_bulk(used)
    for session in found.values():
        if version := versions.get(session.deck_version_id):
            session.deck_version = version
    return found


def learner_ids(sessions: QuerySet[Session]) -> Callable[[Learner], str]:
    """Labels, made distinct: separate imports may use one label for different people."""
    learners = Learner.objects.filter(pk__in=sessions.values("learner_id"))
    shared = learners.values("label").annotate(people=Count("pk")).filter(people__gt=1).values("label")
    labels = learners.filter(label__in=shared).order_by("label", "pk").values_list("label", "pk")
    later = {pk for _, namesakes in groupby(labels, itemgetter(0)) for _, pk in islice(namesakes, 1, None)}
    return lambda learner: qualified_label(learner) if learner.pk in later else learner.label


def qualified_label(learner: Learner) -> str:
    return f"{learner.label}@{learner.source_id or 0}"
