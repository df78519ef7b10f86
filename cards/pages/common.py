"""What the deck pages share: finding a deck, a version and a page of items, and replying."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from cards import store
from cards.deck import Deck
from cards.item import Item
from cards.media.drawing import FOR_ACCOUNTS
from cards.models import DeckVersion, StoredDeck
from cards.rates import limit
from cards.text import normalise, without_accents

ITEMS_PER_PAGE = 50  # chosen by judgement
CHANGES_PER_MINUTE = 60  # chosen by judgement


def readable(request: HttpRequest, name: str) -> StoredDeck:
    decks = store.readable_decks(request.user).select_related("current").defer("current__content")
    return get_object_or_404(decks, name=name)


def editable(request: HttpRequest, name: str) -> StoredDeck:
    stored = readable(request, name)
    if not store.may_edit(request.user, stored):
        raise PermissionDenied
    return stored


def author(request: HttpRequest) -> User:
    """The logged-in user, about to read a file or store a version. Both are costly, so they are counted."""
    assert isinstance(request.user, User)
    message = "That is a great many changes to decks at once. Please try again in a minute."
    limit(f"decks:{request.user.pk}", CHANGES_PER_MINUTE, message)
    return request.user


def version_of(stored: StoredDeck, number: str | None) -> DeckVersion:
    """The current one, unless a number is given."""
    if not number:
        assert stored.current is not None
        return stored.current
    if not (number.isdecimal() and len(number) < 10):
        raise Http404
    return get_object_or_404(stored.versions.defer("content"), number=int(number))


def page_of_items(request: HttpRequest, deck: Deck) -> "Page[Item]":
    items: Sequence[Item] = deck.items
    if wanted := _searchable(request.GET.get("q", "")):
        items = [item for item in items if wanted in _searchable(_text(item))]
    return Paginator(items, ITEMS_PER_PAGE).get_page(request.GET.get("page"))


def _text(item: Item) -> str:
    return " ".join(
        [
            item.prompt,
            *item.answers,
            item.lemma,
            ";".join(item.tags),
            *(cell.text for _, cell in item.columns),
        ]
    )


def _searchable(text: str) -> str:
    return without_accents(normalise(text))


def deck_page(request: HttpRequest, stored: StoredDeck, tab: str, **context: Any) -> HttpResponse:
    may_edit = store.may_edit(request.user, stored)
    shared = {"stored": stored, "tab": tab, "may_edit": may_edit, "files": FOR_ACCOUNTS}
    return render(request, f"cards/{tab}.html", shared | context)


def download(csv: str, filename: str) -> HttpResponse:
    # Without the byte-order mark, Excel garbles every accent.
    response = HttpResponse(csv.encode("utf-8-sig"), content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    return response
