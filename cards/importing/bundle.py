"""A table that comes with pictures and sounds: in one zip with them, or in one folder."""

import io
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from cards.importing.limits import MAX_TEXT_BYTES, MEGABYTE
from cards.importing.sheet import Report
from cards.media.collecting import MAX_FILES, Opener
from cards.media.formats import is_file_name
from cards.tables import open_file

# Text files come last, since a read-me often lies beside the table.
_TABLES = ((".csv", ".tsv", ".xlsx", ".xls", ".ods"), (".txt",))
_UTF8_NAMES = 0x800  # a flag of the zip format
_DEEPEST_FOLDER = 3  # chosen by judgement
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def unbundled(stream: IO[bytes], report: Report) -> IO[bytes]:
    """The table of a zip, whose other files are offered to its cells. Any other file, as it is."""
    try:
        archive = ZipFile(stream)  # it needs no closing, since the stream is the caller's
    except _DAMAGE:
        return stream
    members = {name: each for each in archive.infolist() if _is_meant(name := _name(each))}
    if "[Content_Types].xml" in members or not (tables := _tables(list(members))):
        return stream
    if len(tables) > 1:
        raise report.error(f"it holds {len(tables)} tables ({', '.join(tables[:5])}). Keep one in each zip.")
    table = members.pop(tables[0])
    if table.file_size > MAX_TEXT_BYTES:
        raise report.too_large(f"{MAX_TEXT_BYTES // MEGABYTE} MB in its table")
    folder = tables[0].removesuffix(PurePosixPath(tables[0]).name)
    files = {
        name.removeprefix(folder): partial(_open, archive, each, report) for name, each in members.items()
    }
    report.files.offer(files)
    report.read_as.append(f"The table is {tables[0]}")
    return _open(archive, table, report)


def files_beside(table: Path) -> dict[str, Opener]:
    """The pictures and sounds of its folder, and of those within."""
    found = (path for path in islice(_walk(table.parent), MAX_FILES) if is_file_name(path.name))
    return {path.relative_to(table.parent).as_posix(): partial(open_file, path) for path in found}


def _walk(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        is_deepest = len(Path(folder).relative_to(top).parts) == _DEEPEST_FOLDER
        inner[:] = [] if is_deepest else sorted(filter(_is_meant, inner))
        yield from (Path(folder, name) for name in names)


def _tables(names: list[str]) -> list[str]:
    by_kind = ([name for name in names if name.lower().endswith(suffixes)] for suffixes in _TABLES)
    return next(filter(None, by_kind), [])


def _name(member: ZipInfo) -> str:
    """macOS writes UTF-8 names without saying so, and some Windows programs write backslashes."""
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & _UTF8_NAMES:
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def _is_meant(name: str) -> bool:
    """Not a folder, nor what macOS and Office leave beside a person's files."""
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(name).parts)
    return not (hidden or name.endswith("/"))


def _open(archive: ZipFile, member: ZipInfo, report: Report) -> IO[bytes]:
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks the others without a limit
        raise report.error(f"{_name(member)} is packed in an unusual way. Make an ordinary zip.")
    try:
        with archive.open(member) as stream:
            return io.BytesIO(stream.read(MAX_TEXT_BYTES))  # more than any picture or sound may have
    except _DAMAGE as error:
        raise report.error(f"{_name(member)} is damaged, or has a password. Make the zip again.") from error
