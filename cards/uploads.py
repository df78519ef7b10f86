"""Large files that wait on disk between a preview and the job that stores them, so that each is sent once."""

import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path, PurePath
from typing import IO

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from cards.errors import InputError

# All these were chosen by judgement.
LARGE_BYTES = 2 * 2**20  # a smaller file is sent again with each preview
_MOST_PREVIEWED = 2  # by one account. A further file displaces the oldest
_KEPT_SECONDS = 24 * 3600
_TOKEN = re.compile(r"(job-)?[0-9a-f]{32}")


def keep(user_id: int, stream: IO[bytes]) -> str:
    """Returns its token."""
    token = secrets.token_hex(16)
    _folder().mkdir(mode=0o700, exist_ok=True)
    previewed = sorted(_folder().glob(f"{user_id}-[0-9a-f]*"), key=_changed_at, reverse=True)
    for old in previewed[_MOST_PREVIEWED - 1 :]:
        _remove(old)
    with _path(user_id, token).open("wb") as out:
        shutil.copyfileobj(stream, out)
    stream.seek(0)
    return token


def open_kept(user_id: int, token: str) -> IO[bytes]:
    try:
        return _path(user_id, token).open("rb")
    except FileNotFoundError as error:
        raise InputError("The uploaded file is no longer on the server. Send it again.") from error


def as_uploaded(stream: IO[bytes], name: str) -> UploadedFile:
    """As a form expects it."""
    own_name = PurePath(name).name.strip(".") or "The file"
    return UploadedFile(stream, own_name, size=os.fstat(stream.fileno()).st_size)


def give_to_job(user_id: int, token: str) -> str:
    """Returns the token of a copy that no later upload displaces."""
    taken = f"job-{secrets.token_hex(16)}"
    with open_kept(user_id, token) as kept, _path(user_id, taken).open("wb") as out:
        shutil.copyfileobj(kept, out)
    return taken


def discard(user_id: int, *tokens: str) -> None:
    for token in tokens:
        _remove(_path(user_id, token))


def discard_all(user_id: int) -> None:
    for path in _folder().glob(f"{user_id}-*"):
        _remove(path)


def sweep() -> None:
    for path in _folder().glob("*"):
        if _changed_at(path) < time.time() - _KEPT_SECONDS:
            _remove(path)


def _folder() -> Path:
    return Path(settings.DATA_DIR, "uploads")


def _path(user_id: int, token: str) -> Path:
    return _folder() / f"{user_id}-{token if _TOKEN.fullmatch(token) else 'none'}"


def _changed_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return 0


def _remove(path: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):  # Windows refuses while it is being read
        path.unlink()
