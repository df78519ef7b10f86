"""Pages that only read: the list of decks, a deck's items, its versions and its export."""

from collections.abc import Callable
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render

from cards import quota, store
from cards.deck import Deck
from cards.editing import difference
from cards.exporting import deck_csv
from cards.media_store.bundling import write_zip
from cards.models import DeckMedia, DeckVersion
from cards.packaging import write_package
from cards.pages.common import ITEMS_PER_PAGE, deck_page, download, page_of_items, readable, version_of

_VERSIONS_PER_PAGE = 10  # each is read whole, to say what changed; chosen by judgement


def deck_list(request: HttpRequest) -> HttpResponse:
    decks = store.readable_decks(request.user).select_related("current", "owner").defer("current__content")
    if wanted := request.GET.get("q", "").strip()[: store.MAX_TITLE]:
        decks = decks.filter(title__icontains=wanted)
    versions = DeckVersion.objects.filter(deck=OuterRef("pk")).values("deck")
    taken = Subquery(versions.annotate(sum=quota.bytes_taken()).values("sum"))
    files = DeckMedia.objects.filter(deck=OuterRef("pk")).values("deck")
    by_files = Coalesce(Subquery(files.annotate(sum=quota.media_bytes()).values("sum")), 0)
    ordered = decks.annotate(bytes=taken + by_files).order_by("public", "title", "name")
    page = Paginator(ordered, ITEMS_PER_PAGE).get_page(request.GET.get("page"))
    usage = quota.usage(request.user) if request.user.is_authenticated else None
    return render(request, "cards/list.html", {"page": page, "usage": usage})


def detail(request: HttpRequest, name: str) -> HttpResponse:
    stored = readable(request, name)
    version = version_of(stored, request.GET.get("version"))
    deck = store.load(version.pk)
    has_key = store.may_edit(request.user, stored) and bool(store.cipher_key(stored))
    page = page_of_items(request, deck)
    return deck_page(request, stored, "detail", version=version, deck=deck, page=page, has_key=has_key)


def export(request: HttpRequest, name: str) -> HttpResponse:
    version = version_of(readable(request, name), request.GET.get("version"))
    return download(deck_csv(store.load(version.pk)), f"{name}-v{version.number}.csv")


def export_zip(request: HttpRequest, name: str) -> FileResponse:
    return _archive(request, name, "zip", write_zip)


def export_apkg(request: HttpRequest, name: str) -> FileResponse:
    return _archive(request, name, "apkg", partial(write_package, name=name))


def _archive(
    request: HttpRequest, name: str, extension: str, write: Callable[[Deck, IO[bytes]], None]
) -> FileResponse:
    version = version_of(readable(request, name), request.GET.get("version"))
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    write(store.load(version.pk), file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}-v{version.number}.{extension}")


def versions(request: HttpRequest, name: str) -> HttpResponse:
    stored = readable(request, name)
    newest_first = stored.versions.defer("content").order_by("-number")
    page = Paginator(newest_first, _VERSIONS_PER_PAGE).get_page(request.GET.get("page"))
    return deck_page(request, stored, "versions", page=page, rows=[(each, _news(each)) for each in page])


def _news(version: DeckVersion) -> str:
    if version.number == 1:
        return "The first version"
    earlier = version_of(version.deck, str(version.number - 1))
    changes = difference(store.load(earlier.pk), store.load(version.pk))
    return str(changes) if any(changes) else "Settings or order"
