"""How much an account may store. Admins, and decks that belong to no account, have no quota."""

from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import F, IntegerField, Sum

from cards.errors import InputError
from cards.importing.limits import MEGABYTE
from cards.models import DeckMedia, DeckVersion

_ROW_BYTES = 500  # an estimate of a version's other columns and indexes, so that tiny versions count too
# A deck that sessions use cannot be deleted, so a full account must still be able to correct it.
_CORRECTION_BYTES = 20_000  # a page of the editor
_CORRECTION_MARGIN = 1.1  # chosen by judgement


class Usage(NamedTuple):
    """The bytes that an account's decks take with all their versions, and the most that they may."""

    used: int
    allowed: int


def bytes_taken() -> Sum:
    return Sum(F("bytes") + _ROW_BYTES, default=0)


def media_bytes() -> Sum:
    return Sum(F("file__size") + _ROW_BYTES, default=0, output_field=IntegerField())


def usage(user: User) -> Usage | None:
    if user.is_superuser:
        return None
    used = DeckVersion.objects.filter(deck__owner=user).aggregate(sum=bytes_taken())["sum"]
    used += DeckMedia.objects.filter(deck__owner=user).aggregate(sum=media_bytes())["sum"]
    return Usage(used, settings.DECK_QUOTA_MB * MEGABYTE)


def check_room(owner: User, version: DeckVersion) -> None:
    """Call it in the transaction that stores the version."""
    # Locked, so that saves of different decks cannot all count on the same room.
    locked = User.objects.select_for_update(no_key=True).get(pk=owner.pk)
    if not (found := usage(locked)):
        return
    is_correction = version.number > 1 and version.bytes <= _CORRECTION_BYTES
    if found.used + version.bytes > found.allowed * (_CORRECTION_MARGIN if is_correction else 1):
        raise _no_room(owner, found, version.bytes)


def check_room_for_media(owner: User, sizes: list[int]) -> None:
    """Before the files are written. `check_room` has the last word."""
    size = sum(sizes) + _ROW_BYTES * len(sizes)
    if size and (found := usage(owner)) and found.used + size > found.allowed:
        raise _no_room(owner, found, size)


def _no_room(owner: User, found: Usage, size: int) -> InputError:
    return InputError(
        f"Nothing was saved: there is no room for another {_megabytes(size)}. The decks of"
        f" {owner.get_username()} take {_megabytes(found.used)} of the {_megabytes(found.allowed)}"
        " that an account may store. Delete a deck, or ask the site's admin for more room."
    )


def _megabytes(size: int) -> str:
    return f"{max(size / MEGABYTE, 0.1):,.1f}".removesuffix(".0") + " MB"
