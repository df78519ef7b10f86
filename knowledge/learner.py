"""What one learner knows at one moment, ready for a page. It needs NumPy and nothing heavier."""

from functools import cache
from typing import NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from knowledge.fits import load_model
from knowledge.grid import KnowledgeGrid, grid
from knowledge.models import Fit
from knowledge.observations import lexicon_of, observations
from knowledge.scope import reached
from knowledge.statements import Statement, statements
from models_pkt import ModelError
from models_pkt.events import TP
from students.history import History
from students.models import Session

# A learner's knowledge is drawn from this many of their latest turns, so that a page's cost is bounded.
MOST_TRACED_TURNS = 2000  # chosen by judgement


class Knowledge(NamedTuple):
    """What a learner knows, as a grid and in words."""

    grid: KnowledgeGrid
    statements: list[Statement]


def knowledge_of(
    session: Session, fit: Fit | None, *, among: QuerySet[Session], card: int | None = None, who: str = "You"
) -> Knowledge | None:
    """After `card`, or now. With no fit, the shipped parameters serve. None if nothing is traced."""
    from models_pkt.personal import starter

    so_far = None if card is None else ~Q(session=session, card__gt=card)
    turns = History.up_to(session, among).turns(MOST_TRACED_TURNS, so_far)
    shown, turns = (session.deck, turns) if fit else reached(session.deck, turns)
    try:
        deck = lexicon_of(shown)
        model = load_model(fit.pk) if fit else starter(deck)
    except ModelError:  # such as a deck with one answer
        return None
    history = observations(session.deck, deck, turns)
    if not history and (turns or card is None):
        return None
    state = model.start()
    for event in history:
        state.update(event)
    met = list(dict.fromkeys(event.prompt for event in reversed(history) if not event.quiz))

    @cache
    def chances(index: int) -> np.ndarray:
        return state.distribution(index, TP, deck.every_answer)

    table = grid(shown, met, lambda index: state.chance(index, TP, deck.every_answer))
    return Knowledge(
        table._replace(hidden=table.hidden + len(session.deck.items) - len(shown.items)),
        statements(shown, deck.answers, met, chances, who),
    )
