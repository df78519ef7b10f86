"""A package's pictures and sounds. Its members are numbered, and a list gives their names."""

import json
from functools import partial
from zipfile import ZipFile

from cards.importing.anki import protobuf
from cards.importing.anki.collection import is_newest_generation, open_member
from cards.importing.limits import MAX_TEXT_BYTES, MEGABYTE
from cards.importing.sheet import Report
from cards.media.collecting import MAX_FILES

_LIST = "media"
_LONGEST_NAME = 255  # as file systems have it


def offer_media(archive: ZipFile, report: Report) -> None:
    if _LIST not in archive.NameToInfo:
        return
    with open_member(archive, _LIST) as stream:
        listing = stream.read(MAX_TEXT_BYTES + 1)
    if len(listing) > MAX_TEXT_BYTES:
        raise report.too_large(f"{MAX_TEXT_BYTES // MEGABYTE} MB of file names")
    if is_newest_generation(archive):
        files = (entry for _, entry in protobuf.entries(listing) if isinstance(entry, bytes))
        names = {
            str(n): protobuf.string(entry, 1) for n, entry in zip(range(MAX_FILES + 1), files, strict=False)
        }
    else:
        names = json.loads(listing or "{}")
    if len(names) > MAX_FILES:
        raise report.too_large(f"{MAX_FILES:,} pictures and sounds")
    report.files.offer(
        {
            name: partial(open_member, archive, member)
            for member, name in names.items()
            if member in archive.NameToInfo and len(name) <= _LONGEST_NAME
        }
    )
