"""Stored decks. A deck is a name for a series of versions, and a version never changes."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from cards.caching import DeckCache
from cards.content import from_content, recorded_items
from cards.deck import Deck
from cards.item import Item


class StoredDeck(models.Model):
    """A name for a series of versions of a deck.

    Attributes:
        public: Whether everyone may use it.
        for_staff: Stored by command. Having no owner says less: a closed account leaves private decks behind.
        is_hidden: It came with a log that is still being imported, and goes if that fails.
        current: Its newest version. Empty only inside the transaction that stores the first.
    """

    name = models.SlugField(max_length=80, unique=True)
    title = models.CharField(max_length=200)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="decks")
    public = models.BooleanField(default=False)
    for_staff = models.BooleanField(default=False)
    is_hidden = models.BooleanField(default=False)
    current = models.ForeignKey("DeckVersion", models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["title", "name"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("cards:detail", args=[self.name])

    @property
    def latest(self) -> Deck:
        assert self.current is not None
        return deck_with(self.current.fingerprint)

    def former_items(self) -> Iterator[Item]:
        """Every item that any version had, oldest first. Nothing is read until the first is asked for."""
        contents = self.versions.order_by("number").values_list("content", flat=True)
        yield from recorded_items(contents.iterator(chunk_size=20))


class DeckVersion(models.Model):
    """A deck as it stood after one save. It never changes.

    Attributes:
        content: The deck, or only what changed. See `cards.content`.
        checksum: Of its text. Logs name the version by it.
        fingerprint: Of its text and its items' ids.
        chain: How many versions, up to this one, it takes to load it.
        size, bytes: Its items and its content, counted so that lists and quotas need not read it.
    """

    deck = models.ForeignKey(StoredDeck, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    content = models.JSONField()
    checksum = models.CharField(max_length=64, db_index=True)
    fingerprint = models.CharField(max_length=64, db_index=True)
    chain = models.PositiveIntegerField(default=1)
    size = models.PositiveIntegerField()
    bytes = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["deck", "number"], name="one_version_per_number")]
        indexes = [models.Index(fields=["id", "fingerprint"], name="fingerprint_by_id")]

    def __str__(self) -> str:
        return f"{self.deck.name}, version {self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("Logs refer to this version. Store a new one with cards.store.save_deck.")
        super().save(*args, **kwargs)

    def chained(self) -> "models.QuerySet[DeckVersion]":
        numbers = self.number - self.chain + 1, self.number
        return DeckVersion.objects.filter(deck=self.deck_id, number__range=numbers).order_by("number")


class MediaFile(models.Model):
    """A picture or a sound, stored once however many decks use it.

    Attributes:
        name: The SHA-256 of its data, and the extension of the type that it was found to have.
    """

    name = models.CharField(max_length=72, primary_key=True)
    size = models.PositiveIntegerField()
    stored_at = models.DateTimeField(default=timezone.now)
    data = models.BinaryField()  # last, so that SQLite reads the other columns without it

    def __str__(self) -> str:
        return self.name


class DeckMedia(models.Model):
    """Some version of this deck uses this file."""

    deck = models.ForeignKey(StoredDeck, models.CASCADE, related_name="media")
    # Left to the database's own constraint: Django would read each file before deleting it.
    file = models.ForeignKey(MediaFile, models.DO_NOTHING, related_name="uses")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["deck", "file"], name="one_use_per_deck")]

    def __str__(self) -> str:
        return f"{self.file_id} in {self.deck.name}"


_LOADED = DeckCache(room=250 * 2**20)  # a quarter of a small server, and some fifteen decks of the most items


def deck_with(fingerprint: str) -> Deck:
    """Keyed on content, since a rollback or a restored backup can give a row's id to another deck."""
    return _LOADED.get(fingerprint, _read)


def _read(fingerprint: str) -> Deck:
    version = DeckVersion.objects.filter(fingerprint=fingerprint).defer("content").earliest("chain")
    return from_content(*version.chained().values_list("content", flat=True))
