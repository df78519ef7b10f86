"""Gathering the pictures and sounds that an import names, with no database and one file in memory."""

import hashlib
import os
import unicodedata
import weakref
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import unquote

from cards.cells import Cell
from cards.errors import InputError
from cards.media import formats
from cards.media.naming import element

# Each limit was chosen by judgement, and docs/decks.md states it.
MAX_FILE_MB = 20
MAX_TOTAL_MB = 500
MAX_FILES = 60_000
_LARGEST_INLINE = 300_000  # bytes, of a file that a preview carries in itself
_NAMES_SHOWN = 5
_MOST_FOLDERS = 10

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


class MediaFiles:
    """The files that came with a deck. Those that its cells name are checked, and wait on disk to be stored.

    Attributes:
        sizes: Of those that wait, by stored name.
        known: Stored names that a cell may use without bringing the file: those of the deck being changed.
        nearby: Gives files that merely lie beside a table. It is called once a cell names a file.
    """

    def __init__(self, known: Iterable[str] = ()) -> None:
        self.known = set(known)
        self.nearby: Callable[[], Mapping[str, Opener]] | None = None
        self.sizes: dict[str, int] = {}
        self._offsets: dict[str, int] = {}
        self._offered: dict[str, Opener] = {}
        self._alike: dict[str, list[Opener]] = {}
        self._taken: dict[str, str | None] = {}
        self._left_out: dict[str, list[str]] = {}
        self._as_text: dict[str, None] = {}
        self._has_own_names = False

    def offer(self, files: Mapping[str, Opener]) -> None:
        """By their own names, with `/` after folders. Each is opened when a cell first names it."""
        self._has_own_names |= any(
            formats.is_file_name(n) and not formats.STORED_NAME.search(n) for n in files
        )
        self._index(files)
        self.nearby = None  # a package's or a zip's own files are all that it has

    def _index(self, files: Mapping[str, Opener]) -> None:
        for name, opener in files.items():
            self._offered[unicodedata.normalize("NFC", name)] = opener
            parts = _loosely(name).split("/")[-_MOST_FOLDERS:]
            for start in range(len(parts)):
                self._alike.setdefault("/".join(parts[start:]), []).append(opener)

    def take(self, name: str) -> str | None:
        """From a file's own name to its stored name. None leaves a line in `warnings`."""
        if name not in self._taken:
            self._taken[name] = name if name in self.known else self._take(name)
        return self._taken[name]

    def markup(self, name: str) -> str:
        """The `img` or `audio` element for a file's own name. Empty where it was left out."""
        return element(stored) if (stored := self.take(name)) else ""

    def has(self, name: str) -> bool:
        return name in self.known or bool(self._find(name))

    def named_cell(self, text: str) -> Cell | None:
        """For a cell that is only a file's name. Unless files were sent along, one of none stays text."""
        if not formats.is_file_name(text):
            return None
        if not (self._has_own_names or self.has(text)):
            self._as_text[text] = None
            return None
        return Cell(text, html) if (html := self.markup(text)) else Cell()

    def add(self, name: str, stream: IO[bytes]) -> str | None:
        """As `take`, for a file that is at hand."""
        data = stream.read(MAX_FILE_MB * 2**20 + 1)
        if len(data) > MAX_FILE_MB * 2**20:
            return self._leave_out(name, f"larger than {MAX_FILE_MB} MB")
        if not (extension := formats.extension_of(data)):
            return self._leave_out(name, "not a picture or a sound that browsers can play")
        stored = f"{hashlib.sha256(data).hexdigest()}.{extension}"
        if stored not in self.sizes:
            end = self._spool.seek(0, os.SEEK_END)
            if end + len(data) > MAX_TOTAL_MB * 2**20 or len(self.sizes) == MAX_FILES:
                raise InputError(
                    f"A deck may bring {MAX_FILES:,} pictures and sounds, of {MAX_TOTAL_MB} MB in all."
                    " Split it into smaller decks."
                )
            self._offsets[stored], self.sizes[stored] = end, self._spool.write(data)
        return stored

    def read(self, stored_name: str) -> bytes:
        self._spool.seek(self._offsets[stored_name])
        return self._spool.read(self.sizes[stored_name])

    def inline(self, stored_name: str) -> str:
        """An address that holds the file itself, for a preview. Empty for a large one."""
        if self.sizes[stored_name] > _LARGEST_INLINE:
            return ""
        return f"data:{formats.content_type(stored_name)};base64,{b64encode(self.read(stored_name)).decode()}"

    @property
    def warnings(self) -> list[str]:
        found = [f"Left out {_files(names)}: {cause}." for cause, names in self._left_out.items()]
        if self._as_text:
            found.append(
                f"Kept as text: the name of {_files(list(self._as_text))} that did not come with the table."
                " Put a table and its files in one zip."
            )
        return found

    def _find(self, name: str) -> list[Opener]:
        if self.nearby:
            self._index(self.nearby())
            self.nearby = None
        if exact := self._offered.get(unicodedata.normalize("NFC", name)):
            return [exact]
        return self._alike.get(_loosely(name)) or self._alike.get(_loosely(unquote(name)), [])

    def _take(self, name: str) -> str | None:
        match self._find(name):
            case [opener]:
                with opener() as stream:
                    return self.add(name, stream)
            case []:
                return self._leave_out(name, "not among the files that came with the deck")
        return self._leave_out(name, "several files have that name, so give the folder too")

    def _leave_out(self, name: str, cause: str) -> str | None:
        self._left_out.setdefault(cause, []).append(name)
        return None

    @cached_property
    def _spool(self) -> IO[bytes]:
        spool = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, spool.close)
        return spool


def _loosely(name: str) -> str:
    """As Windows and macOS compare names."""
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/").removeprefix("./")


def _files(names: list[str]) -> str:
    shown = ", ".join(name[:80] for name in names[:_NAMES_SHOWN]) + ", …" * (len(names) > _NAMES_SHOWN)
    return f"{len(names):,} {'picture or sound' if len(names) == 1 else 'pictures or sounds'} ({shown})"
