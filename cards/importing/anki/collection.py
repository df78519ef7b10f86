"""The database in an Anki package, of any of the three generations."""

import json
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZipFile

import zstandard

from cards.importing.anki import protobuf
from cards.importing.limits import (
    MAX_COLLECTION_BYTES,
    MAX_ITEMS,
    MAX_REVIEWS,
    MAX_ROWS,
    MAX_TEMPLATE,
    MEGABYTE,
)
from cards.importing.progress import PastReview
from cards.importing.sheet import Report

# Newest first: beside a newer collection, the oldest is a placeholder that asks for an upgrade.
COLLECTIONS = ("collection.anki21b", "collection.anki21", "collection.anki2")
_SUSPENDED = -1  # a card's queue. Buried cards, in -2 and -3, are back the next day
# Types 4 and 5 are reschedulings. Type 3 is a filtered deck, which only crams if it sets no ease factor.
_ANSWERS = "ease between 1 and 4 and (type in (0, 1, 2) or type = 3 and factor != 0)"


class Template(NamedTuple):
    """The two sides of one kind of card."""

    front: str
    back: str


class NoteType(NamedTuple):
    """The names of some notes' `fields`, and the `templates` of their cards."""

    fields: tuple[str, ...] = ()
    templates: tuple[Template, ...] = ()


class AnkiCard(NamedTuple):
    """One of a note's cards.

    Attributes:
        ordinal: From 0: its template, or its cloze deletion.
        deck: The names from the top deck down to its own.
    """

    id: int
    ordinal: int
    deck: tuple[str, ...] = ()
    is_suspended: bool = False


class AnkiNote(NamedTuple):
    """A note without its fields.

    Attributes:
        guid: Its lasting key. A package that another program wrote may have none, and no `cards`.
    """

    type: NoteType
    guid: str
    tags: str
    cards: list[AnkiCard]


class AnkiCollection:
    """What Melil reads of a package's `database`."""

    def __init__(self, database: sqlite3.Connection, report: Report) -> None:
        self.database, self.report = database, report
        self._tables = {name for (name,) in database.execute("select name from sqlite_master")}
        for table in self._tables & {"notes", "cards"}:
            if database.execute(f"select count(*) from {table}").fetchone()[0] > MAX_ROWS:
                raise report.too_large(f"{MAX_ITEMS:,} notes or {MAX_ROWS:,} cards")

    def fields(self) -> Iterator[list[str]]:
        """Of each note, in the order in which they were made."""
        return (text.split("\x1f") for (text,) in self.database.execute("select flds from notes order by id"))

    def notes(self) -> list[AnkiNote]:
        """In the same order."""
        types, cards = dict(self._note_types()), self._cards()
        guid, tags = (self._text_or_nothing("notes", *column) for column in (("guid", 100), ("tags", 2000)))
        rows = self.database.execute(f"select id, mid, {guid}, {tags} from notes order by id")
        return [
            AnkiNote(
                types.get(kind, NoteType()), key or "", " ".join((said or "").split()), cards.get(pk, [])
            )
            for pk, kind, key, said in rows
        ]

    def reviews(self) -> list[PastReview]:
        """The oldest first, and one more than the limit where there are too many."""
        if "revlog" not in self._tables:
            return []
        # The first scheduler had no Hard while a card was being learnt, and numbered the rest from 2.
        button = "ease + (ease in (2, 3) and type in (0, 2))" if self._has_first_scheduler() else "ease"
        query = f"select id, cid, {button}, time from revlog where {_ANSWERS} order by id limit ?"
        return [PastReview(*map(int, row)) for row in self.database.execute(query, [MAX_REVIEWS + 1])]

    def _has_first_scheduler(self) -> bool:
        if "config" in self._tables:
            return False
        (text,) = self.database.execute(f"select {self._text_or_nothing('col', 'conf')} from col").fetchone()
        settings = json.loads(text or "{}")
        easy = self.database.execute("select 1 from revlog where ease = 4 and type in (0, 2)").fetchone()
        return bool(settings) and settings.get("schedVer", 1) == 1 and not easy

    def _text_or_nothing(self, table: str, column: str, longest: int = 20 * MEGABYTE) -> str:
        columns = self.database.execute(f"select * from {table} limit 0").description
        return f"substr({column}, 1, {longest})" if column in (each[0] for each in columns) else "null"

    def _cards(self) -> dict[int, list[AnkiCard]]:
        found: dict[int, list[AnkiCard]] = {}
        if "cards" in self._tables:
            decks = self._decks()
            # A card that is on loan to a filtered deck has its own in `odid`.
            query = "select nid, id, ord, coalesce(nullif(odid, 0), did), queue from cards order by ord"
            for note, pk, ordinal, deck, queue in self.database.execute(query):
                card = AnkiCard(pk, int(ordinal), decks.get(deck, ()), queue == _SUSPENDED)
                found.setdefault(note, []).append(card)
        return found

    def _decks(self) -> dict[int, tuple[str, ...]]:
        if "decks" in self._tables:
            names = dict(self.database.execute("select id, name from decks"))
        else:
            (text,) = self.database.execute(
                f"select {self._text_or_nothing('col', 'decks')} from col"
            ).fetchone()
            names = {int(pk): deck["name"] for pk, deck in json.loads(text or "{}").items()}
        return {pk: tuple(name[:1000].replace("::", "\x1f").split("\x1f")) for pk, name in names.items()}

    def _note_types(self) -> Iterator[tuple[int, NoteType]]:
        if "notetypes" not in self._tables:
            for pk, model in json.loads(
                self.database.execute("select models from col").fetchone()[0]
            ).items():
                sides = (self._template(each["qfmt"], each["afmt"]) for each in model["tmpls"])
                yield int(pk), NoteType(tuple(str(field["name"]) for field in model["flds"]), tuple(sides))
            return
        fields: dict[int, list[str]] = {}
        templates: dict[int, list[Template]] = {}
        for pk, name in self.database.execute("select ntid, name from fields order by ntid, ord"):
            fields.setdefault(pk, []).append(str(name))
        for pk, config in self.database.execute("select ntid, config from templates order by ntid, ord"):
            template = self._template(protobuf.string(config, 1), protobuf.string(config, 2))
            templates.setdefault(pk, []).append(template)
        for pk, names in fields.items():
            yield pk, NoteType(tuple(names), tuple(templates.get(pk, ())))

    def _template(self, front: str, back: str) -> Template:
        if max(len(front), len(back)) > MAX_TEMPLATE:
            raise self.report.error(f"a card's template has more than {MAX_TEMPLATE:,} characters.")
        return Template(front, back)


@contextmanager
def open_collection(archive: ZipFile, report: Report) -> Iterator[AnkiCollection]:
    member = next(name for name in COLLECTIONS if name in archive.namelist())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "collection")
        with open_member(archive, member) as packed, path.open("wb") as unpacked:
            while chunk := packed.read(MEGABYTE):
                unpacked.write(chunk)
                if unpacked.tell() > MAX_COLLECTION_BYTES:
                    raise report.too_large(f"{MAX_COLLECTION_BYTES // MEGABYTE} MB of notes when unpacked")
        with closing(_connect(path)) as database:
            yield AnkiCollection(database, report)


def is_newest_generation(archive: ZipFile) -> bool:
    return COLLECTIONS[0] in archive.NameToInfo


def open_member(archive: ZipFile, name: str) -> IO[bytes]:
    """The newest generation packs each member with zstd."""
    if is_newest_generation(archive):
        return zstandard.ZstdDecompressor().stream_reader(archive.open(name), read_across_frames=True)
    return archive.open(name)


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)
    database.text_factory = lambda raw: raw.decode(errors="replace")
    database.create_collation("unicase", lambda a, b: (a.lower() > b.lower()) - (a.lower() < b.lower()))
    # The file is a stranger's. Views and computed columns could make it run or grow without end.
    database.set_authorizer(lambda *request: sqlite3.SQLITE_DENY if request[4] else sqlite3.SQLITE_OK)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 20 * MEGABYTE)
    ticks = count()
    database.set_progress_handler(lambda: next(ticks) > 400, 100_000)
    return database
