from dataclasses import replace

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from cards import cipher, store
from cards.errors import InputError
from cards.pages.common import author, deck_page, download, editable, readable
from cards.pages.forms import CipherForm

_SHOWN_ITEMS = 8  # chosen by judgement


@login_required
def encipher(request: HttpRequest, name: str) -> HttpResponse:
    stored = readable(request, name)
    if not request.user.is_staff:
        raise PermissionDenied
    form = CipherForm(request.POST or {"seed": "1", "side": cipher.foreign_side(stored.latest)})
    if not form.is_valid():
        return deck_page(request, stored, "encipher", form=form)
    user, plain, given = author(request), stored.latest, form.cleaned_data["key"]
    side = form.cleaned_data["side"]
    try:
        key = cipher.parse_key(given) if given else cipher.make_key(plain, form.cleaned_data["seed"], side)
        hidden = cipher.encipher(plain, key, side)
        title = f"{stored.title[: store.MAX_TITLE - 20]}, enciphered"
        saved = "save" in request.POST and store.create_deck(replace(hidden, title=title), user, key=key)
    except InputError as error:
        return deck_page(request, stored, "encipher", form=form, error=str(error))
    if "download" in request.POST:
        return download(cipher.key_csv(key), f"{name}-key.csv")
    if saved:
        messages.success(request, "Saved. Learners see the title, so change it if it names the language.")
        return redirect(saved.deck)
    pairs = zip(plain.items[:_SHOWN_ITEMS], hidden.items, strict=False)
    return deck_page(request, stored, "encipher", form=form, key=list(key.items()), pairs=list(pairs))


@login_required
def stored_key(request: HttpRequest, name: str) -> HttpResponse:
    if not (key := store.cipher_key(editable(request, name))):
        raise Http404
    return download(cipher.key_csv(key), f"{name}-key.csv")
