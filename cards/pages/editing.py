"""Pages that change a deck. Each change is a new version."""

from dataclasses import replace

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import ProtectedError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from cards import store
from cards.content import SETTINGS
from cards.deck import Deck
from cards.editing import difference, edit
from cards.errors import InputError
from cards.item import DETAILS, Item
from cards.media.collecting import MediaFiles
from cards.media_store.storing import delete_deck, names_of
from cards.models import StoredDeck
from cards.pages.common import author, deck_page, editable, page_of_items, readable, version_of
from cards.pages.forms import DeckSettingsForm
from cards.pages.item_form import ItemForm
from cards.pages.showing import PLACES, as_chosen, shown_columns

_BLANK_ROWS = 3  # chosen by judgement
_MOST_COLUMNS = 8  # beside Melil's own; with more, a page would pass Django's limit of 1,000 fields


@login_required
def items(request: HttpRequest, name: str) -> HttpResponse:
    stored = editable(request, name)
    posted = request.POST if request.method == "POST" else None
    base = version_of(stored, request.POST.get("version"))
    deck = store.load(base.pk)
    page = page_of_items(request, deck)
    columns, files = edited_columns(deck), uploaded(request, stored)
    rows = {item: ItemForm(posted, f"item{n}", item, columns, files) for n, item in enumerate(page)}
    blanks = [ItemForm(posted, f"new{n}", None, columns, files) for n in range(_BLANK_ROWS)]
    error = ""
    if posted is not None:
        author(request)
        try:
            changed = edited(stored, rows, blanks)
            if files.warnings:
                raise InputError("Nothing was saved.")
            _save(request, stored, changed, files)
        except InputError as refusal:
            error = refusal_of(request, refusal, files)
        else:
            place = urlencode({"q": request.GET.get("q", ""), "page": str(page.number)})
            return redirect(f"{reverse('cards:edit', args=[name])}?{place}")
    context = {"rows": rows.values(), "blanks": blanks, "error": error}
    return deck_page(request, stored, "edit", version=base, page=page, **context)


def refusal_of(request: HttpRequest, refusal: InputError, files: MediaFiles) -> str:
    again = ["Choose your pictures and sounds again."] * bool(request.FILES)  # a form keeps none
    return " ".join([str(refusal), *files.warnings, *again])


def uploaded(request: HttpRequest, stored: StoredDeck) -> MediaFiles:
    files = MediaFiles(names_of(stored))
    files.offer({str(each.name): each.open for each in request.FILES.getlist("files")})
    return files


def edited_columns(deck: Deck) -> list[str]:
    """Those that cards show come first."""
    has_sentences = deck.sentence_share or "definition" in deck.columns
    named = dict.fromkeys([*deck.with_prompt, *deck.after_answer, *deck.columns])
    others = [name for name in named if name not in ("prompt", "answer", *DETAILS)]
    return ["definition", "high_context", "low_context"] * bool(has_sentences) + others[:_MOST_COLUMNS]


def edited(stored: StoredDeck, rows: dict[Item, ItemForm], blanks: list[ItemForm]) -> Deck:
    # A row that was not sent is not one that was emptied.
    sent = {old: form for old, form in rows.items() if form.add_prefix("prompt") in form.data}
    if not all(form.is_valid() for form in (*sent.values(), *blanks)):
        raise InputError("Nothing was saved. Correct the marked items.")
    changes = {old: form.item() for old, form in sent.items() if form.has_changed()}
    return edit(stored.latest, changes, filter(None, map(ItemForm.item, blanks)), stored.former_items())


def _save(request: HttpRequest, stored: StoredDeck, deck: Deck, files: MediaFiles | None = None) -> None:
    version = store.revise(stored, deck, files)
    if version == stored.current:
        messages.info(request, "The cards are as they were, so there is no new version.")
    else:
        messages.success(request, f"Saved as version {version.number}: {difference(stored.latest, deck)}.")


@login_required
def settings(request: HttpRequest, name: str) -> HttpResponse:
    stored = editable(request, name)
    initial = {key: getattr(stored.latest, key) for key in SETTINGS}
    form = DeckSettingsForm(
        request.POST if request.method == "POST" else None,
        initial=initial | {"title": stored.title, "public": stored.public},
    )
    if not request.user.is_staff:
        del form.fields["public"]
    context = {"form": form, "showing": list(shown_columns(stored.latest, request.POST)), "places": PLACES}
    if not form.is_valid():
        return deck_page(request, stored, "settings", **context)
    chosen = {key: value for key, value in form.cleaned_data.items() if key in SETTINGS}
    author(request)
    try:
        store.revise(stored, as_chosen(replace(stored.latest, **chosen), request.POST))
    except InputError as refusal:
        form.add_error(None, str(refusal))
        return deck_page(request, stored, "settings", **context)
    StoredDeck.objects.filter(pk=stored.pk).update(public=form.cleaned_data.get("public", stored.public))
    messages.success(request, "The settings are saved.")
    return redirect(stored)


@login_required
@require_POST
def restore(request: HttpRequest, name: str) -> HttpResponse:
    stored = editable(request, name)
    author(request)
    _save(request, stored, store.load(version_of(stored, request.POST.get("version")).pk))
    return redirect("cards:versions", name)


@login_required
@require_POST
def copy(request: HttpRequest, name: str) -> HttpResponse:
    stored = readable(request, name)
    title = f"{stored.title[: store.MAX_TITLE - 10]} (copy)"
    version = store.create_deck(replace(stored.latest, title=title), author(request))
    messages.success(request, "This copy is yours to change.")
    return redirect("cards:edit", version.deck.name)


@login_required
@require_POST
def delete(request: HttpRequest, name: str) -> HttpResponse:
    stored = editable(request, name)
    try:
        delete_deck(stored)
    except ProtectedError:
        messages.error(request, "Sessions, a study or a class use this deck, so it has to stay.")
        return redirect("cards:settings", name)
    messages.success(request, f"“{stored.title}” is deleted.")
    return redirect("cards:list")
