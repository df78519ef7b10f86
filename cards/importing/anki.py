"""Anki packages of all three generations."""

import json
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZipFile

import zstandard

from cards.importing.limits import MAX_COLLECTION_BYTES, MAX_ITEMS, MAX_ROWS, MEGABYTE
from cards.importing.markup import Markup
from cards.importing.sheet import Report, Sheet, gather

# Newest first: beside a newer collection, the oldest is a placeholder that asks for an upgrade.
COLLECTIONS = ("collection.anki21b", "collection.anki21", "collection.anki2")
_FIELD = re.compile(r"\{\{(?![#^/])([^{}]*)\}\}")


class _NoteType(NamedTuple):
    """The layout of some Anki notes.

    Attributes:
        fields: Their names.
        front, back: The two sides of the first template. The other templates are reverses and extras.
    """

    fields: list[str]
    front: str
    back: str


def read_package(archive: ZipFile, report: Report) -> list[Sheet]:
    """A sheet for each note type. Rows are numbered in the order in which the notes were made."""
    member = next(name for name in COLLECTIONS if name in archive.namelist())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "collection")
        with archive.open(member) as packed, path.open("wb") as unpacked:
            _unpack(packed, unpacked, member == COLLECTIONS[0], report)
        with closing(_connect(path)) as database:
            if database.execute("select count(*) from notes").fetchone()[0] > MAX_ROWS:
                raise report.too_large(f"{MAX_ITEMS:,} notes")
            note_types = dict(_note_types(database))
            type_ids = [row[0] for row in database.execute("select mid from notes order by id")]
            guids = _guids(database)
            notes = enumerate(database.execute("select flds from notes order by id"), 1)
            lines = gather(((number, fields.split("\x1f")) for number, (fields,) in notes), report)
    sheets: dict[int, Sheet] = {}
    for line in lines:
        type_id = type_ids[line.number - 1]
        if type_id not in sheets:
            sheets[type_id] = _sheet(note_types.get(type_id, _NoteType([], "", "")), guids)
        sheets[type_id].lines.append(line)
    report.read_as.append("Anki package")
    return sorted(sheets.values(), key=lambda sheet: -len(sheet.lines))


def _unpack(packed: IO[bytes], unpacked: IO[bytes], is_zstd: bool, report: Report) -> None:
    source = (
        zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True) if is_zstd else packed
    )
    while chunk := source.read(MEGABYTE):
        unpacked.write(chunk)
        if unpacked.tell() > MAX_COLLECTION_BYTES:
            raise report.too_large(f"{MAX_COLLECTION_BYTES // MEGABYTE} MB of notes when unpacked")


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)
    database.text_factory = lambda raw: raw.decode(errors="replace")
    database.create_collation("unicase", lambda a, b: (a.lower() > b.lower()) - (a.lower() < b.lower()))
    # The file is a stranger's. Views and computed columns could make it run or grow without end.
    database.set_authorizer(lambda *request: sqlite3.SQLITE_DENY if request[4] else sqlite3.SQLITE_OK)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 20 * MEGABYTE)
    ticks = count()
    database.set_progress_handler(lambda: next(ticks) > 200, 100_000)
    return database


def _guids(database: sqlite3.Connection) -> dict[int, str]:
    """By row number. A package that another program wrote may have none."""
    if "guid" not in (column[0] for column in database.execute("select * from notes limit 0").description):
        return {}
    found = database.execute("select substr(guid, 1, 100) from notes order by id")
    return {number: str(guid) for number, (guid,) in enumerate(found, 1) if guid}


def _note_types(database: sqlite3.Connection) -> Iterator[tuple[int, _NoteType]]:
    if not database.execute("select 1 from sqlite_master where name = 'notetypes'").fetchone():
        for type_id, model in json.loads(database.execute("select models from col").fetchone()[0]).items():
            template = model["tmpls"][0]
            names = [str(field["name"]) for field in model["flds"]]
            yield int(type_id), _NoteType(names, template["qfmt"], template["afmt"])
        return
    fields: dict[int, list[str]] = {}
    for type_id, name in database.execute("select ntid, name from fields order by ntid, ord"):
        fields.setdefault(type_id, []).append(str(name))
    for type_id, config in database.execute("select ntid, config from templates where ord = 0"):
        front, rest = _protobuf_string(config)
        yield type_id, _NoteType(fields.get(type_id, []), front, _protobuf_string(rest)[0])


def _protobuf_string(message: bytes) -> tuple[str, bytes]:
    """The first field and the remainder. A template's config begins with its front and back."""
    length = 0
    for index, byte in enumerate(message[1:5]):
        length |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            body = message[index + 2 :]
            return body[:length].decode(errors="replace"), body[length:]
    return "", b""


def _sheet(note_type: _NoteType, guids: dict[int, str]) -> Sheet:
    columns = {name: column for column, name in enumerate(note_type.fields)}

    def shown(template: str, *, asked: bool) -> list[int]:
        names = (
            reference.rpartition(":")[2].strip()
            for reference in _FIELD.findall(template)
            if reference.startswith("type:") == asked and not reference.startswith("hint:")
        )
        return [columns[name] for name in names if name in columns]

    return Sheet(
        [],
        note_type.fields,
        Markup.HTML,
        declared=True,
        front=shown(note_type.front, asked=False),
        back=shown(note_type.front, asked=True) + shown(note_type.back, asked=False),
        guids=guids,
    )
