"""Saving and finding decks."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from django.conf import settings
from django.core.validators import slug_re
from django.db import DatabaseError, transaction
from django.db.models import Q, QuerySet, Sum
from django.utils.text import slugify

from cards import bundled
from cards.cipher import Key
from cards.content import Chain, checksum, fingerprint, next_content, size_of, to_content
from cards.deck import Deck
from cards.editing import renew
from cards.errors import InputError
from cards.importing import import_file, read_deck
from cards.media.collecting import MediaFiles
from cards.media_store.arrival import arriving
from cards.models import DeckVersion, StoredDeck, deck_with
from cards.quota import check_room
from cards.tables import is_file

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser, User

MAX_NAME = 80  # the width of its column
MAX_TITLE = 200  # the width of its column
LANGUAGE_CODE = re.compile(r"\A[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8}){0,3}\Z")
_NEW = "new"  # /decks/new/ is a page


class EditConflict(InputError):
    """The deck changed after the edit began."""


def save_deck(
    deck: Deck,
    name: str,
    *,
    owner: "User | None" = None,
    public: bool = False,
    based_on: int | None = None,
    key: Key | None = None,
    files: MediaFiles | None = None,
) -> DeckVersion:
    """Make `deck` the current version of `name`. Unchanged content makes no new version.

    `owner` and `public` apply only to a new name. `based_on` is the version number that an edit began from.
    Without it, the items are matched to the stored ones and take their ids.
    `key` is the cipher that made the deck, kept so that it can be exported later.
    `files` holds the pictures and sounds that came with it. Call this outside a transaction if they are many.
    """
    if not is_name(name):
        raise InputError(f"A deck's name is up to {MAX_NAME} letters, digits and hyphens, such as my-verbs.")
    for code in filter(None, (deck.prompt_language, deck.answer_language)):
        if not LANGUAGE_CODE.match(code):
            raise InputError(f"{code[:40]!r} is not a language code, such as es or pt-BR.")
    digest = checksum(to_content(deck))
    with arriving(deck, files or MediaFiles(), name, owner) as attach:
        while True:
            # Worked out before the transaction, since a large deck takes a second and answers would wait.
            before = StoredDeck.objects.filter(name=name).first() or StoredDeck(name=name)
            before.current = _last_version(before) if before.pk else None
            version = _version_after(before, deck, digest, based_on, key)
            with transaction.atomic():
                stored, _ = StoredDeck.objects.select_for_update().get_or_create(
                    name=name, defaults={"owner": owner, "public": public, "for_staff": owner is None}
                )
                if _last_version(stored) != before.current:  # someone else was quicker
                    transaction.set_rollback(True)
                    continue
                if stored.is_hidden:  # it is now wanted for its own sake
                    stored.is_hidden = False
                    stored.save(update_fields=["is_hidden"])
                if version is not before.current:
                    version.deck, stored.current = stored, before.current
                    attach(stored)
                    if stored.owner:
                        check_room(stored.owner, version)
                    version.save()
                    stored.title, stored.current = (deck.title or name)[:MAX_TITLE], version
                    stored.save()
                return version


def _last_version(stored: StoredDeck) -> DeckVersion | None:
    return stored.versions.defer("content").order_by("number").last()


def _version_after(
    stored: StoredDeck, deck: Deck, digest: str, based_on: int | None, key: Key | None
) -> DeckVersion:
    """The current one if nothing has changed, or else a new one that is not yet saved."""
    current = stored.current
    if current and based_on is None:
        if current.checksum == digest:
            return current
        deck = replace(deck, items=renew(stored.latest, deck.items, stored.former_items()).items)
    if current and current.fingerprint == fingerprint(digest, deck) and based_on != 0:
        return current
    number = current.number if current else 0
    if based_on is not None and based_on != number:
        raise EditConflict(f"Version {number} of this deck was saved while you were editing.")
    return _next_version(stored, deck, digest, key)


def _next_version(stored: StoredDeck, deck: Deck, digest: str, key: Key | None) -> DeckVersion:
    before, chain, number = None, Chain(0, 0), 1
    if current := stored.current:
        before, number = stored.latest, current.number + 1
        chain = Chain(current.chain, current.chained().aggregate(sum=Sum("bytes"))["sum"])
    content, length = next_content(deck, before, chain)
    return DeckVersion(
        number=number,
        content=content | ({"cipher_key": key} if key else {}),
        checksum=digest,
        fingerprint=fingerprint(digest, deck),
        chain=length,
        size=len(deck.items),
        bytes=size_of(content),
    )


def create_deck(
    deck: Deck, owner: "User | None", *, key: Key | None = None, files: MediaFiles | None = None
) -> DeckVersion:
    """Store it under a new name like its title."""
    while True:
        with suppress(EditConflict):  # someone else took the name just now
            return save_deck(deck, free_name(deck.title), owner=owner, based_on=0, key=key, files=files)


def revise(stored: StoredDeck, deck: Deck, files: MediaFiles | None = None) -> DeckVersion:
    """Store the next version, unless another was stored since `stored` was read."""
    assert stored.current is not None
    return save_deck(deck, stored.name, based_on=stored.current.number, files=files)


def cipher_key(stored: StoredDeck) -> Key:
    key = stored.versions.filter(number=1).values_list("content__cipher_key", flat=True).first()
    return dict(sorted(key.items())) if key else {}


def is_name(text: str) -> bool:
    return len(text) <= MAX_NAME and text != _NEW and bool(slug_re.match(text))


def name_like(title: str) -> str:
    """A title with no Latin letters still gets a name of its own."""
    name = slugify(title)[: MAX_NAME - 10]
    return name if is_name(name) else f"deck-{crc32(ascii(title).encode()):08x}"


def free_name(title: str) -> str:
    """A name like the title that no deck has."""
    stem = name_like(title)
    taken = {*bundled.NAMES, *StoredDeck.objects.filter(name__startswith=stem).values_list("name", flat=True)}
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def load(version_id: int) -> Deck:
    return deck_with(fingerprint_of(version_id))


def fingerprint_of(version_id: int) -> str:
    return DeckVersion.objects.values_list("fingerprint", flat=True).get(pk=version_id)


def find_deck(name_or_path: str | Path) -> Deck:
    """A bundled deck or a file, neither of which needs a database, else a stored deck.

    This opens any path, so it is for commands. Pages choose from `usable_decks`.
    """
    wanted = str(name_or_path)
    if wanted in bundled.NAMES:
        return bundled.bundled_deck(wanted)
    if is_file(wanted):
        return read_deck(wanted)
    return load(_named_version(wanted).pk)


def stored_version(name_or_path: str | Path) -> DeckVersion:
    """As `find_deck`, but a bundled deck or a file is stored if it is not yet."""
    wanted = str(name_or_path)
    if wanted in bundled.PUBLIC:
        return save_deck(bundled.bundled_deck(wanted), wanted, public=True)
    if wanted in bundled.NAMES:
        deck, report = bundled.materials(wanted)
        return save_deck(deck, wanted, files=report.files)
    if not is_file(wanted):
        return _named_version(wanted)
    read, report = import_file(wanted)
    deck = replace(read, title=read.title or Path(wanted).stem)
    same = DeckVersion.objects.filter(checksum=checksum(to_content(deck)), deck__for_staff=True).first()
    return same or create_deck(deck, None, files=report.files)


def _named_version(name: str) -> DeckVersion:
    missing = f"{name}: there is no such file or deck. The bundled decks are {', '.join(bundled.PUBLIC)}."
    try:
        stored = StoredDeck.objects.filter(name=name).first() if is_name(name) else None
    except DatabaseError as error:  # commands that work on files do not set a database up
        raise InputError(missing) from error
    if not stored or not stored.current:
        raise InputError(missing)
    return stored.current


def store_bundled() -> None:
    for name in bundled.PUBLIC:
        stored_version(name)


def usable_decks(user: "User | AnonymousUser") -> QuerySet[StoredDeck]:
    """Public decks and the user's own. Staff also get those stored by command, and admins get all."""
    decks = StoredDeck.objects.filter(is_hidden=False)
    if user.is_superuser:
        return decks
    allowed = Q(public=True)
    if user.is_authenticated:
        allowed |= Q(owner=user.pk)
    if user.is_staff:
        allowed |= Q(for_staff=True)
    return decks.filter(allowed)


def readable_decks(user: "User | AnonymousUser") -> QuerySet[StoredDeck]:
    """With guest practice off, public decks are for staff only, so that participants cannot rehearse."""
    decks = usable_decks(user)
    if settings.GUEST_PRACTICE or user.is_staff:
        return decks
    return decks.filter(owner=user.pk) if user.pk else decks.none()


def may_edit(user: "User | AnonymousUser", stored: StoredDeck) -> bool:
    if stored.name in bundled.NAMES or not user.is_authenticated:
        return False
    return user.is_superuser or stored.owner_id == user.pk or (stored.for_staff and user.is_staff)
