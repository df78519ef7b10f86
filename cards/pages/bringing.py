"""Upload or paste, preview, correct, store. A large file is sent once, and stored by a job."""

from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.module_loading import import_string
from django_htmx.http import HttpResponseClientRedirect

from cards import uploads
from cards.errors import InputError
from cards.importing import Report
from cards.importing.delimited import SEPARATOR_NAMES
from cards.importing.markup import read_cell
from cards.models import StoredDeck
from cards.pages.common import author, deck_page, editable
from cards.pages.forms import BringForm
from cards.pages.proposing import propose
from cards.pages.showing import PLACES, shown_columns

_SHOWN_ITEMS = 12  # chosen by judgement
_SHOWN_COLUMNS = 40  # chosen by judgement


@login_required
def new(request: HttpRequest) -> HttpResponse:
    return _bring(request, None)


@login_required
def update(request: HttpRequest, name: str) -> HttpResponse:
    return _bring(request, editable(request, name))


def _bring(request: HttpRequest, stored: StoredDeck | None) -> HttpResponse:
    context: dict[str, Any] = {"form": BringForm(), "separators": SEPARATOR_NAMES}
    if request.method == "POST":
        user = author(request)
        try:
            with ExitStack() as open_files:
                if path := _receive(request, user, stored, context, open_files):
                    return HttpResponseClientRedirect(path) if _is_in_place(request) else redirect(path)
        except InputError as error:
            context["error"] = str(error)
    if report := context.get("report"):
        context |= {"files": report.files, **_raw_table(report)}
    if _is_in_place(request):
        return render(request, "cards/_preview.html", context)
    if stored:
        return deck_page(request, stored, "import", **context)
    return render(request, "cards/new.html", context)


def _is_in_place(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def _receive(
    request: HttpRequest,
    user: User,
    stored: StoredDeck | None,
    context: dict[str, Any],
    open_files: ExitStack,
) -> str:
    """Fills in `context` for the preview. After a save, returns where to go."""
    files = request.FILES.copy()
    token = "" if "file" in files else request.POST.get("kept", "")
    if token:
        stream = open_files.enter_context(uploads.open_kept(user.pk, token))
        files["file"] = uploads.as_uploaded(stream, request.POST.get("kept_name", ""))
    form = context["form"] = BringForm(request.POST, files)
    if not form.is_valid():
        return ""
    file, is_saving = form.cleaned_data["file"], "save" in request.POST
    if file and (token or file.size > uploads.LARGE_BYTES or (is_saving and form.cleaned_data["history"])):
        token = token or uploads.keep(user.pk, file)
        context |= {"kept": token, "kept_name": file.name}
        if is_saving:
            return str(import_string(settings.DECK_IMPORT_STARTER)(user, form, token, stored))
    report = context["report"] = Report(form.source()[0])
    proposal = propose(form, user, stored, report)
    context |= {"deck": proposal.deck, "read": proposal.read, "changes": proposal.changes}
    context |= {"showing": list(shown_columns(proposal.guessed, form.data)), "places": PLACES}
    context |= {"shown": _SHOWN_ITEMS, "same_deck": not stored and proposal.stored}
    if not is_saving:
        return ""
    path = proposal.save(user, report).get_absolute_url()
    messages.success(request, " ".join([proposal.summary, *report.warnings]))
    return path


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
