"""What an import adds to sessions that are already in sight, kept aside until its last transaction."""

from collections.abc import Sequence

from django.db import connection
from django.db.models import F

from students.history import rewritten
from students.logs.importing.writing import SUMMARY, scores_for
from students.logs.rows import LogRow
from students.models import Amendment, Event, Score, Session

_IDS_PER_STATEMENT = 500
_SESSIONS, _SUMMARY = Session._meta.db_table, ", ".join(SUMMARY)
# Each is given the ids of a session and of its sequel.
_JOINING = (
    *(
        f"UPDATE {model._meta.db_table} SET session_id = %(stored)s WHERE session_id = %(sequel)s"
        for model in (Event, Amendment)
    ),
    f"UPDATE {_SESSIONS} SET ({_SUMMARY}) = (SELECT {_SUMMARY} FROM {_SESSIONS} WHERE id = %(sequel)s) "
    "WHERE id = %(stored)s",
    f"DELETE FROM {_SESSIONS} WHERE id = %(sequel)s",
)


class Additions:
    """A session's later rows are written to a hidden sequel, and late scores wait in memory."""

    def __init__(self) -> None:
        self._sequels: dict[int, Session] = {}
        self._scores: list[Score] = []
        self._scored: set[int] = set()

    def continues(self, stored: Session) -> bool:
        return stored.pk in self._sequels

    def sequel_to(self, stored: Session) -> Session:
        """Not yet saved. It takes up where that one ends."""
        same = "learner_id", "deck_version_id", "direction", "started_at", *SUMMARY
        sequel = Session(is_hidden=True, **{name: getattr(stored, name) for name in same})
        self._sequels[stored.pk] = sequel
        return sequel

    def add_scores(self, stored: Session, rows: Sequence[LogRow]) -> None:
        """Rows that were imported before their score was ready get it now."""
        if scores := scores_for(stored, rows):
            self._scores += scores
            self._scored.add(stored.pk)

    def join(self) -> None:
        pairs = [{"stored": pk, "sequel": sequel.pk} for pk, sequel in self._sequels.items()]
        with connection.cursor() as cursor:
            for statement in _JOINING if pairs else ():
                cursor.executemany(statement, pairs)
        Score.objects.bulk_create(self._scores, ignore_conflicts=True)  # one that was given meanwhile stands
        changed = sorted({*self._sequels, *self._scored})
        for start in range(0, len(changed), _IDS_PER_STATEMENT):
            sessions = Session.objects.filter(pk__in=changed[start : start + _IDS_PER_STATEMENT])
            sessions.update(scorings=F("scorings") + 1)
            rewritten.send(Additions, sessions=sessions)
