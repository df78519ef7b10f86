"""The tables that a set of migrations makes, and their values as JSON that either database takes back."""

import base64
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

Model = type[models.Model]
Converter = Callable[[Any], Any]

TRANSIENT = {
    # These describe running processes, or are signed with the site's secret.
    *("django_session", "jobs_worker", "accounts_logincounter", "accounts_formreceipt"),
    "prolific_prolifictoken",  # spends money, and a backup is kept in more places than a database
    "tracing_statesnapshot",  # made again from the log
}
_AS_TEXT = (models.DateField, models.TimeField, models.DecimalField, models.DurationField, models.UUIDField)
# The largest legal value is a deck of 20,000 items with 50 answers and 50 tags each: about 2.2 million parts.
_MOST_JSON_PARTS = 3_000_000
_JSON_PART = re.compile(r'(?:[^"\[{,]++|"(?:[^"\\]++|\\.)*+"?)*+[\[{,]?', re.DOTALL)


def known_migrations() -> dict[str, tuple[str, str]]:
    return {".".join(node): node for node in sorted(MigrationLoader(None).graph.nodes)}


def tables_after(migrations: Iterable[tuple[str, str]]) -> dict[str, Model]:
    """Every app's tables as they stood then, those of many-to-many fields included."""
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    stored = (model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy)
    return {model._meta.db_table: model for model in stored if model._meta.managed}


def fields_of(model: Model) -> dict[str, models.Field]:
    return {field.column: field for field in model._meta.local_concrete_fields if not field.generated}


def selection(field: models.Field) -> Any:
    # As text, a JSON null stays apart from an empty column, and nothing is parsed only to be written again.
    is_json = isinstance(field, models.JSONField)
    return Cast(field.attname, models.TextField()) if is_json else field.attname


def encoder(field: models.Field) -> Converter | None:
    if isinstance(field, models.BinaryField):
        return lambda value: base64.b64encode(value).decode()
    return str if isinstance(field, _AS_TEXT) else None


def decoder(field: models.Field) -> Converter | None:
    if isinstance(field, (models.BinaryField, *_AS_TEXT)):
        database = connection.ops.connection  # `connection` is a proxy, and slow when used for every value
        return lambda value: field.get_db_prep_save(field.to_python(value), database)
    return _bounded_json if isinstance(field, models.JSONField) else None


def _bounded_json(text: str) -> str:
    """It is stored as it comes, but a migration or a page will parse it."""
    if len(text) > _MOST_JSON_PARTS and next(islice(_JSON_PART.finditer(text), _MOST_JSON_PARTS, None), None):
        raise ValueError(f"a value has over {_MOST_JSON_PARTS:,} parts")
    return text


def converted(rows: Iterable[Sequence[Any]], converters: Iterable[Converter | None]) -> Iterable[list[Any]]:
    needed = [(index, convert) for index, convert in enumerate(converters) if convert]
    for row in map(list, rows):
        for index, convert in needed:
            if row[index] is not None:
                row[index] = convert(row[index])
        yield row
