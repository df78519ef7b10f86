"""What an import adds to sessions that are already in sight, kept aside until its last transaction."""

from collections.abc import Sequence

from django.db import connection

from students.amendments import mark_withdrawn, note_change
from students.logs.importing.writing import SUMMARY, batched, scores_for, withdrawn_in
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
    """A session's later rows are written to a hidden sequel. News of its earlier rows waits in memory."""

    def __init__(self) -> None:
        self._sequels: dict[int, Session] = {}
        self._scores: list[Score] = []
        self._scored: set[int] = set()
        self._withdrawn: list[int] = []

    def continues(self, stored: Session) -> bool:
        return stored.pk in self._sequels

    def sequel_to(self, stored: Session) -> Session:
        """Not yet saved. It takes up where that one ends."""
        same = "learner_id", "deck_version_id", "direction", "started_at", *SUMMARY
        sequel = Session(is_hidden=True, **{name: getattr(stored, name) for name in same})
        self._sequels[stored.pk] = sequel
        return sequel

    def catch_up(self, stored: Session, rows: Sequence[LogRow]) -> None:
        """Rows that were imported before they were scored or undone are so now."""
        self._withdrawn += withdrawn_in(stored, rows)
        if scores := scores_for(stored, rows):
            self._scores += scores
            self._scored.add(stored.pk)

    def join(self) -> None:
        pairs = [{"stored": pk, "sequel": sequel.pk} for pk, sequel in self._sequels.items()]
        with connection.cursor() as cursor:
            for statement in _JOINING if pairs else ():
                cursor.executemany(statement, pairs)
        Score.objects.bulk_create(self._scores, ignore_conflicts=True)  # one that was given meanwhile stands
        for ids in batched(self._withdrawn, _IDS_PER_STATEMENT):
            mark_withdrawn(Event.objects.filter(pk__in=ids))
        for ids in batched({*self._sequels, *self._scored}, _IDS_PER_STATEMENT):
            note_change(ids)
