"""Files in the database, so that every web process and worker has them and a backup holds them."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from cards.media.collecting import MediaFiles
from cards.models import DeckMedia, MediaFile, StoredDeck
from cards.short_writes import ShortWrites

# SQLite has one writer at a time, so a transaction is kept to some milliseconds.
_BATCH_BYTES = 2**21
_BATCH_FILES = 400  # under the 999 parameters of a statement that Django allows SQLite
_GRACE = timedelta(hours=1)  # longer than any import takes from its first file to its deck


def sizes_of(names: list[str]) -> dict[str, int]:
    """Of those that are stored."""
    batches = _batches(dict.fromkeys(names, 0))
    rows = (MediaFile.objects.filter(name__in=batch).values_list("name", "size") for batch in batches)
    return {name: size for batch in rows for name, size in batch}


def read(stored_name: str) -> bytes:
    return bytes(MediaFile.objects.values_list("data", flat=True).get(name=stored_name))


def names_of(stored: StoredDeck) -> set[str]:
    """The files that any version of the deck uses."""
    return set(stored.media.values_list("file", flat=True))


def put(names: list[str], files: MediaFiles) -> None:
    """Store those that are new. Outside a transaction, others write between the batches."""
    present = sizes_of(names)
    new = {name: files.sizes[name] for name in names if name in files.sizes and name not in present}
    writes = ShortWrites()
    for batch in _batches(new):
        rows = [MediaFile(name=name, size=new[name], data=files.read(name)) for name in batch]
        with writes.atomic():
            MediaFile.objects.bulk_create(rows, ignore_conflicts=True)


def link(stored: StoredDeck, names: list[str]) -> None:
    """Those who may see the deck may now see these files, if they are stored."""
    files = f"SELECT %s, name FROM {MediaFile._meta.db_table} WHERE name IN"
    insert = f"INSERT INTO {DeckMedia._meta.db_table} (deck_id, file_id) {files}"
    with connection.cursor() as cursor:  # answers wait for this, and the ORM takes several times as long
        for batch in _batches(dict.fromkeys(names, 0)):
            cursor.execute(f"{insert} ({', '.join(['%s'] * len(batch))})", [stored.pk, *batch])


def delete_deck(stored: StoredDeck) -> None:
    """With the files that no other deck uses."""
    names = names_of(stored)
    stored.delete()
    if names:
        transaction.on_commit(lambda: discard(names), robust=True)  # or else `sweep` finds them


def discard(names: Iterable[str]) -> None:
    """Delete those that no deck uses."""
    writes = ShortWrites()
    for batch in _batches(sizes_of(list(names))):
        with writes.atomic():
            _unused().filter(name__in=batch).delete()


def sweep() -> None:
    """Delete what an interrupted import left behind."""
    discard(_unused().filter(stored_at__lt=timezone.now() - _GRACE).values_list("name", flat=True))


def _unused() -> QuerySet[MediaFile]:
    return MediaFile.objects.filter(uses=None)


def _batches(sizes: dict[str, int]) -> Iterator[list[str]]:
    batch, total = list[str](), 0
    for name, size in sizes.items():
        batch.append(name)
        total += size
        if total >= _BATCH_BYTES or len(batch) == _BATCH_FILES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
