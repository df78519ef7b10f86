"""A deck's owner corrects the item of a card, and goes back to the sitting."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from cards import store
from cards.errors import InputError
from cards.media.collecting import MediaFiles
from cards.media.drawing import FOR_ACCOUNTS
from cards.models import DeckVersion, StoredDeck
from cards.pages.common import author, version_of
from cards.pages.editing import edited, edited_columns, refusal_of, uploaded
from cards.pages.item_form import ItemForm
from students.models import Amendment, Session
from students.sessions.continuing import continue_on
from students.sessions.opening import open_session


@never_cache
@login_required
def mend(request: HttpRequest, token: str, item: str) -> HttpResponse:
    session = open_session(request, token)
    stored, posted = own_deck(session), request.POST if request.method == "POST" else None
    base, files, error = version_of(stored, request.POST.get("version")), uploaded(request, stored), ""
    form = item_form(posted, base, item, files)
    if posted is not None:
        author(request)
        try:
            if not save_item(session, stored, form):
                messages.info(request, "Saved. The deck now has other items, so that sitting has ended.")
                return redirect("home")
            return redirect(session)
        except InputError as refusal:
            error = refusal_of(request, refusal, files)
    context = {"session": session, "stored": stored, "version": base, "form": form, "error": error}
    return render(request, "students/mend.html", context | {"files": FOR_ACCOUNTS})


def own_deck(session: Session) -> StoredDeck:
    """Of a session that its account has opened."""
    stored = session.deck_version.deck
    is_offered = session.setup.plan.owns_deck and not session.exit_path
    if not (is_offered and session.learner.user and store.may_edit(session.learner.user, stored)):
        raise PermissionDenied("Only a deck's owner can edit it from a card, and only in practice.")
    return stored


def item_form(posted: QueryDict | None, version: DeckVersion, item: str, files: MediaFiles) -> ItemForm:
    deck = store.load(version.pk)
    if item not in deck.position_of:
        raise Http404("The deck has no such item.")
    form = ItemForm(posted, "", deck.items[deck.position_of[item]], edited_columns(deck), files)
    del form.fields["remove"], form.fields["quiz"]  # either would take it out from under the sitting
    return form


def save_item(session: Session, stored: StoredDeck, form: ItemForm) -> bool:
    """Gives whether the sitting goes on."""
    if form.is_valid() and form.item() is None:
        raise InputError("Nothing was saved. An item needs a prompt and an answer.")
    deck = edited(stored, {form.old: form}, [])
    if form.offered.warnings:
        raise InputError("Nothing was saved.")
    version = store.revise(stored, deck, form.offered)
    with transaction.atomic():
        if version != stored.current:
            said = {"item": form.old.id, "text": f"version {version.number}"}
            Amendment.made_in(session, kind=Amendment.Kind.EDITED, **said).save()
        return continue_on(session, version)
