"""A history, as the knowledge models read it."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Q

from cards.deck import Deck
from cards.steps import Turn
from knowledge.models import Fit
from models_pkt.events import Observation, encode
from models_pkt.lexicon import Lexicon
from students.history import History
from students.logs.rows import Details, LogRow


class FitLog(NamedTuple):
    """All that a fit reads.

    Attributes:
        deck: Its deck.
        learners: Each one's history.
        left_out: How many rows were on items that this version of the deck does not have.
    """

    deck: Lexicon
    learners: list[list[Observation]]
    left_out: int

    @property
    def rows(self) -> int:
        return sum(map(len, self.learners))


@lru_cache(maxsize=16)
def lexicon_of(deck: Deck) -> Lexicon:
    return Lexicon.of(deck)


def log_of(fit: Fit) -> FitLog:
    history = History(fit.sessions.all(), fit.deck_version_id, fit.direction)
    lexicon = lexicon_of(history.deck)
    learners = [
        traced
        for _, turns in history.by_learner(Q(pk__lte=fit.last_event))
        if (traced := observations(history.deck, lexicon, turns))
    ]
    return FitLog(lexicon, learners, history.left_out)


def observations(deck: Deck, lexicon: Lexicon, turns: Iterable[Turn]) -> list[Observation]:
    """Of the turns that are traced. `lexicon` is of `deck`, or of a part of it that holds their items."""
    return [event for turn in turns if (event := encode(lexicon, _row(deck, turn)))]


def _row(deck: Deck, turn: Turn) -> LogRow:
    item = deck.items[turn.item]
    return LogRow(
        learner="",
        session=str(turn.session),
        card=turn.number,
        attempt=turn.attempt,
        phase=turn.phase,
        kind=turn.kind,
        prompt=item.prompt,
        answer=item.answer,
        options=tuple(deck.items[option].answer for option in turn.options),
        response=turn.response,
        feedback=turn.feedback,
        revealed=turn.revealed,
        details=Details(served_at=turn.served_at),
    )
