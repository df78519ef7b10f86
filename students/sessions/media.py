"""A session's pictures and sounds, at its own secret address, so that they need no cookie."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from cards.media_store.serving import send
from cards.models import DeckMedia
from students.sessions.opening import open_session


@require_safe
def session_file(request: HttpRequest, token: str, name: str) -> HttpResponse:
    version = open_session(request, token).deck_version_id
    return send(request, name, DeckMedia.objects.filter(deck__versions=version))
