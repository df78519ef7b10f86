"""Who may see a refit's verdict, which is drawn from people's own practice."""

from django.contrib.auth.models import User
from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet, Value

from cards.store import usable_decks
from knowledge.models import RecallRefit
from students.access import visible_cohorts


def visible_refits(user: User) -> QuerySet[RecallRefit]:
    """Newest first. `may_be_opened` marks those whose counts and shares right they may see too.

    Experimenters see the refits of learners whom they imported, and the bare verdicts on their decks.
    """
    refits = RecallRefit.objects.select_related("deck", "learner").defer("parameters").order_by("-pk")
    if user.is_superuser:
        return refits.annotate(may_be_opened=Value(True))
    imported = Q(learner__source__in=visible_cohorts(user))
    own = refits.filter(imported | Q(learner=None, deck__in=usable_decks(user)))
    return own.annotate(may_be_opened=ExpressionWrapper(Q(learner__isnull=False), BooleanField()))
