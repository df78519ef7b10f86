"""The statements of an answer, as SQL that is put together once.

Having the ORM build them for each answer halves the cards served in a second (docs/figures.md).
"""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import NOT_PROVIDED, DateTimeField, Field, FloatField, JSONField

from cards.models import DeckVersion
from students.models import Event, Learner, Session
from students.prepared import converted, prepared

_SESSION_FIELDS = {field.attname: field for field in Session._meta.concrete_fields}
_EVENT_FIELDS = {field.attname: field for field in Event._meta.concrete_fields if not field.primary_key}
_PREPARED = DateTimeField, FloatField, JSONField


def _columns(names: Iterable[str], suffix: str = "") -> str:
    return ", ".join(f'"{name}"{suffix}' for name in names)


# With a range SQLite reads the index. With "=" it reads the row, through all of the deck's content.
_FINGERPRINT = (
    f"SELECT fingerprint FROM {DeckVersion._meta.db_table} AS deck "
    "WHERE deck.id BETWEEN deck_version_id AND deck_version_id"
)
_ACCOUNT = f"SELECT user_id FROM {Learner._meta.db_table} AS learner WHERE learner.id = learner_id"
_READ = (
    f"SELECT {_columns(_SESSION_FIELDS)}, ({_FINGERPRINT}), ({_ACCOUNT}) "
    f"FROM {Session._meta.db_table} WHERE token = %s"
)
# What the database stores for a column that a statement leaves out.
_UNSAID = {
    name: None if field.null else field.db_default
    for name, field in _EVENT_FIELDS.items()
    if field.null or field.db_default is not NOT_PROVIDED
}


def read_session(token: str) -> Session | None:
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        cursor.execute(prepared(_READ, database), [token])
        row = cursor.fetchone()
    if row is None:
        return None
    *values, fingerprint, account = converted(row, _session_converters(), database)
    session = Session.from_db(DEFAULT_DB_ALIAS, _SESSION_FIELDS, values)
    session.deck_fingerprint, session.account_id = fingerprint, account
    return session


def advance(session: Session, changes: Mapping[str, Any], event: Mapping[str, Any]) -> int | None:
    """Change the session and append the event as one. Gives its id; None if the step is already answered."""
    database = connections[DEFAULT_DB_ALIAS]
    update = f"UPDATE {Session._meta.db_table} SET {_columns(changes, ' = %s')} WHERE id = %s AND step = %s"
    changed = [*_stored(changes, _SESSION_FIELDS, database), session.pk, session.step]
    # Most cards leave half of the columns empty, and each that is sent costs time.
    said = {name: value for name, value in event.items() if name not in _UNSAID or value != _UNSAID[name]}
    append, logged = _append(tuple(said)), _stored(said, _EVENT_FIELDS, database)
    with database.cursor() as cursor:
        if database.vendor == "postgresql":  # one round trip in place of four
            both = f"WITH advanced AS ({update} RETURNING id) {append} FROM advanced RETURNING id"
            cursor.execute(prepared(both, database), [*changed, *logged])
            appended = cursor.fetchone()
        else:
            with transaction.atomic():
                cursor.execute(update, changed)
                appended = cursor.rowcount and cursor.execute(f"{append} RETURNING id", logged).fetchone()
    return appended[0] if appended else None


@lru_cache(maxsize=512)
def _append(names: tuple[str, ...]) -> str:
    return f"INSERT INTO {Event._meta.db_table} ({_columns(names)}) SELECT {', '.join(['%s'] * len(names))}"


def _stored(
    values: Mapping[str, Any], fields: Mapping[str, "Field[Any, Any]"], database: BaseDatabaseWrapper
) -> list[Any]:
    """Drivers take text, whole numbers and truth values as they are."""
    return [
        fields[name].get_db_prep_save(value, database) if isinstance(fields[name], _PREPARED) else value
        for name, value in values.items()
    ]


@cache
def _session_converters() -> dict[int, Any]:
    """By column, how the ORM would turn this database's values into Python's."""
    columns = [field.cached_col for field in _SESSION_FIELDS.values()]
    return dict(Session.objects.all().query.get_compiler(DEFAULT_DB_ALIAS).get_converters(columns))
