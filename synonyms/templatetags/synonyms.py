from typing import Any

from django import template

from cards.attempt import SYN
from students.models import Cohort, Session
from synonyms.feedback import Feedback, feedback_on
from synonyms.knowledge import STATES, events_so_far, word_histories
from synonyms.standing import standing_of

register = template.Library()

LONGEST_TRAIL = 10


@register.inclusion_tag("synonyms/_notice.html")
def scorer_notice(cohort: Cohort) -> dict[str, Any]:
    return {"cohort": cohort, "standing": standing_of(cohort)}


@register.simple_tag
def synonym_feedback(session: Session, step: int) -> Feedback | None:
    return feedback_on(session, step)


@register.simple_tag
def word_progress(session: Session) -> dict[str, Any]:
    events, deck = events_so_far(session.pk), session.deck
    rows = [
        {
            "item": deck.items[deck.index_of[word]],
            "state": history.state,
            "trail": list(zip(history.levels, history.states, strict=True))[-LONGEST_TRAIL:],
        }
        for word, history in word_histories(events).items()
        if word in deck.index_of
    ]
    return {
        "rows": sorted(rows, key=lambda row: STATES.index(str(row["state"]))),
        "counts": [(state, sum(row["state"] == state for row in rows)) for state in STATES],
        "waiting": events.filter(kind=SYN, scores=None).count(),
    }
