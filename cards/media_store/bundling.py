"""A deck with its pictures and sounds, as a zip that imports back."""

from collections.abc import Iterable
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from cards.deck import Deck
from cards.exporting import deck_csv
from cards.media.naming import files_in
from cards.media_store import storing


def write_csv(deck: Deck, out: IO[bytes]) -> None:
    out.write(deck_csv(deck).encode("utf-8-sig"))  # without the byte-order mark, Excel garbles every accent


def write_zip(deck: Deck, out: IO[bytes]) -> None:
    with ZipFile(out, "w", ZIP_DEFLATED) as archive:
        with archive.open("deck.csv", "w") as table:
            write_csv(deck, table)
        add_files(archive, storing.sizes_of(files_in(deck)), "media")


def add_files(archive: ZipFile, names: Iterable[str], folder: str) -> None:
    for name in names:
        archive.writestr(f"{folder}/{name}", storing.read(name), ZIP_STORED)  # most are compressed already
