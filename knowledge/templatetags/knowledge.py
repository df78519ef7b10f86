"""What a learner's pages show of their knowledge, and `{% difficulties sessions %}` for their teachers."""

from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from django import template
from django.db.models import QuerySet

from cards.deck import Deck
from knowledge.difficulties import difficulties_of
from students.history import History
from students.models import Session

# Every web process imports this module at its start, so what needs NumPy is imported where it is used.
if TYPE_CHECKING:
    from knowledge.learner import Knowledge
    from models_pkt.recall.model import Recall

register = template.Library()


class Learning(Protocol):
    """A learner's `recall` of a `deck`, and the moment that a page speaks of. A course is one."""

    @property
    def deck(self) -> Deck: ...
    @property
    def recall(self) -> "Recall": ...
    @property
    def now(self) -> datetime: ...


class _SessionEnd(NamedTuple):
    deck: Deck
    recall: "Recall"
    now: datetime


@register.simple_tag
def learning_of(session: Session, course: Learning | None) -> Learning:
    """A study has no course. Its page stays as the session ended, or it would be a crib for later visits."""
    from knowledge.serving import model_for
    from knowledge.states import recall_of

    if course:
        return course
    return _SessionEnd(session.deck, recall_of(History.up_to(session), model_for(session)), session.active_at)


@register.filter
def knowledge(learning: Learning, who: str = "You") -> "Knowledge":
    from knowledge.learner import knowledge_at

    return knowledge_at(learning.deck, learning.recall, learning.now, who)


@register.simple_tag
def with_chances(rows: list[dict[str, Any]], learning: Learning) -> list[tuple[dict[str, Any], int]]:
    """Each row that has an `item` of the deck, with its chance in percent. The weakest come first."""
    import numpy as np

    from models_pkt.recall import standing

    kept = [row for row in rows if row["item"].id in learning.deck.position_of]
    items = np.array([learning.deck.position_of[row["item"].id] for row in kept], np.intp)
    chances = standing.chances(learning.recall, items, learning.recall.moment(learning.now))
    return [(kept[index], round(100 * chances[index])) for index in np.argsort(chances, kind="stable")]


@register.inclusion_tag("knowledge/_difficulties.html")
def difficulties(sessions: QuerySet[Session]) -> dict[str, Any]:
    return {"decks": difficulties_of(sessions)}
