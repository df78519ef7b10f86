"""`{% knowledge session %}` for a learner, and `{% difficulties sessions %}` for those who teach them."""

from typing import Any

from django import template
from django.db.models import QuerySet

from knowledge.difficulties import difficulties_of
from knowledge.fits import default_fit
from knowledge.scope import MOST_ITEMS
from students.models import Session

register = template.Library()


@register.inclusion_tag("knowledge/_knowledge.html")
def knowledge(session: Session | None, heading: str = "") -> dict[str, Any]:
    """Draws nothing for a session without a traced card."""
    # Every web process imports this module at its start, and most never draw a grid.
    from knowledge.learner import knowledge_of

    if not session:
        return {}
    # A fit reads the whole deck, and the shipped parameters only the part reached.
    fit = default_fit(session) if len(session.deck.items) <= MOST_ITEMS else None
    return {"knowledge": knowledge_of(session, fit, among=Session.objects.all()), "heading": heading}


@register.inclusion_tag("knowledge/_difficulties.html")
def difficulties(sessions: QuerySet[Session]) -> dict[str, Any]:
    return {"decks": difficulties_of(sessions)}
