"""Taking up the offer to find a list's stems and endings."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from cards import store
from cards.endings import with_endings
from cards.pages.common import author, editable


@login_required
@require_POST
def find(request: HttpRequest, name: str) -> HttpResponse:
    stored = editable(request, name)
    author(request)
    if found := with_endings(stored.latest):
        number = store.revise(stored, found).number
        messages.success(
            request, f"Saved as version {number}, with each form’s word and tags. Edit corrects them."
        )
    else:
        messages.info(request, "There are no more stems and endings to find in this deck.")
    return redirect(stored)
