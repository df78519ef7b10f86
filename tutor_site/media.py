"""Pictures and sounds on every page but a session's own."""

from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from cards.media_store.serving import send
from cards.models import DeckMedia
from practice.reach import practisable_decks
from students.access import visible_sessions


@require_safe
def deck_file(request: HttpRequest, name: str) -> HttpResponse:
    """For those who may practise a deck that has the file, or may see a session on one."""
    sessions = visible_sessions(request.user).filter(deck_version__deck=OuterRef("deck"))
    allowed = Q(deck__in=practisable_decks(request.user).values("pk")) | Exists(sessions)
    return send(request, name, DeckMedia.objects.filter(allowed))
