"""Upload or paste, preview, correct, store. The browser sends the file each time, so none is kept."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect

from cards import store
from cards.deck import Deck
from cards.editing import difference
from cards.errors import InputError
from cards.importing import Report, read_stream
from cards.importing.delimited import SEPARATOR_NAMES
from cards.importing.markup import read_cell
from cards.media_store.storing import names_of
from cards.models import StoredDeck
from cards.pages.common import author, deck_page, editable
from cards.pages.forms import BringForm
from cards.pages.showing import PLACES, as_chosen, shown_columns
from cards.updating import updated

_SHOWN_ITEMS = 12  # chosen by judgement
_SHOWN_COLUMNS = 40  # chosen by judgement


@login_required
def new(request: HttpRequest) -> HttpResponse:
    return _bring(request, None)


@login_required
def update(request: HttpRequest, name: str) -> HttpResponse:
    return _bring(request, editable(request, name))


def _bring(request: HttpRequest, stored: StoredDeck | None) -> HttpResponse:
    form = BringForm(request.POST, request.FILES) if request.method == "POST" else BringForm()
    in_place = "HX-Request" in request.headers
    context: dict[str, Any] = {"form": form, "separators": SEPARATOR_NAMES}
    if form.is_valid():
        user = author(request)
        name, stream, choices = form.source()
        report = Report(name)
        if stored:
            report.files.known = names_of(stored)
        try:
            read = read_stream(stream, choices, report)
            guessed = _outcome(read, report, form, stored)
            deck = as_chosen(form.with_languages(guessed), form.data)
            changes = difference(stored.latest, deck) if stored else None
            context |= {"deck": deck, "read": read, "changes": changes, "shown": _SHOWN_ITEMS}
            context |= {"showing": list(shown_columns(guessed, form.data)), "places": PLACES}
            if "save" in request.POST:
                path = _save(deck, report, stored, user).get_absolute_url()
                messages.success(
                    request, " ".join([f"Saved: {changes}." if changes else "Saved.", *report.warnings])
                )
                return HttpResponseClientRedirect(path) if in_place else redirect(path)
        except InputError as error:
            context["error"] = str(error)
        context |= {"report": report, "files": report.files, **_raw_table(report)}
    if in_place:
        return render(request, "cards/_preview.html", context)
    if stored:
        return deck_page(request, stored, "import", **context)
    return render(request, "cards/new.html", context)


def _outcome(read: Deck, report: Report, form: BringForm, stored: StoredDeck | None) -> Deck:
    if stored is None:
        return replace(read, title=form.deck_title(read.title))
    return updated(stored.latest, read, report, stored.former_items(), replacing=form.cleaned_data["replace"])


def _save(deck: Deck, report: Report, stored: StoredDeck | None, user: User) -> StoredDeck:
    if stored:
        return store.revise(stored, deck, report.files).deck
    return store.create_deck(deck, user, files=report.files).deck


def _raw_table(report: Report) -> dict[str, Any]:
    """The top of the file as it was split, from which a person chooses columns."""
    width = max([len(report.headings), *(len(line.cells) for line in report.sample)])
    columns = range(min(width, _SHOWN_COLUMNS))
    return {
        "columns": [report.headings[c] if c < len(report.headings) else "" for c in columns],
        "lines": [
            [read_cell(line.cell(c)[:2000]).text or line.cell(c) for c in columns] for line in report.sample
        ],
    }
