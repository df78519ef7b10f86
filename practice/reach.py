"""Which decks a visitor may practise: those that they may read, and those of their classes."""

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from cards.models import StoredDeck
from cards.store import readable_decks
from practice.models import Membership


def practisable_decks(user: User | AnonymousUser) -> QuerySet[StoredDeck]:
    allowed = Q(pk__in=readable_decks(user).values("pk"))
    if user.pk:
        allowed |= Q(pk__in=Membership.objects.filter(learner__user=user.pk).values("classroom__decks"))
    return StoredDeck.objects.filter(allowed).select_related("current").defer("current__content")
