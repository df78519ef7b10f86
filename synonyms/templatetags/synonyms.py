from typing import Any

from django import template

from students.history import History
from students.models import Cohort, Session
from synonyms.feedback import ScoreFeedback, feedback_on
from synonyms.standing import standing_of
from synonyms.states import STATES, scored_by_word, state_after, states_along

register = template.Library()

LONGEST_TRAIL = 10
MOST_TURNS = 200  # so that the table, and its cost, stay the same for a veteran; chosen by judgement


@register.inclusion_tag("synonyms/_notice.html")
def scorer_notice(cohort: Cohort) -> dict[str, Any]:
    return {"cohort": cohort, "standing": standing_of(cohort)}


@register.simple_tag
def synonym_feedback(session: Session, step: int) -> ScoreFeedback | None:
    return feedback_on(session, step)


@register.simple_tag
def word_progress(session: Session) -> dict[str, Any]:
    turns = History.up_to(session).turns(MOST_TURNS)
    rows = [
        {
            "item": session.deck.items[word],
            "state": state_after(scored),
            "trail": list(zip((turn.level for turn in scored), states_along(scored), strict=True))[
                -LONGEST_TRAIL:
            ],
        }
        for word, scored in scored_by_word(turns).items()
    ]
    return {
        "rows": rows,
        "limit": MOST_TURNS if len(turns) == MOST_TURNS else None,
        "counts": [(state, sum(row["state"] == state for row in rows)) for state in STATES],
        "waiting": sum(turn.awaits_score for turn in turns),
    }
