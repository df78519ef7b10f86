"""A history, as the knowledge models read it."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Q

from cards.deck import Deck
from cards.kinds import KINDS
from cards.outcomes import CORRECT, INCORRECT, Outcome
from cards.steps import Turn
from knowledge.models import Fit
from models_pkt.events import UNSCORED, Observation, encode
from models_pkt.lexicon import Lexicon
from scoring.verdict import ACCEPTED
from students.history import History
from students.logs.details import Details
from students.logs.rows import CORE_COLUMNS, LogRow


class ModelledRow(NamedTuple):
    """A row of a log with what only Melil's cards can tell of it. See `Observation`.

    Attributes:
        kind, response: `FLIP` and a grade, for any card whose response names no answer.
        is_slip: Whether a wrong response was only mistyped.
    """

    learner: str
    session: str
    card: int
    attempt: int
    phase: str
    kind: str
    prompt: str
    answer: str
    options: tuple[str, ...]
    response: str
    feedback: str
    revealed: bool
    served_at: datetime | None
    answered_at: datetime | None
    seconds: float | None
    is_slip: bool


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
    """One for each turn. `lexicon` is of `deck`, or of a part of it that holds their items."""
    rows = (as_modelled(deck, _row(deck, turn), turn.outcome) for turn in turns)
    return [event for row in rows if (event := encode(lexicon, row))]


def as_modelled(deck: Deck, row: LogRow, outcome: Outcome | None = None) -> ModelledRow:
    """Files and stored turns both come through here, so that commands and pages give the same numbers."""
    kind, response, is_slip = KINDS[row.kind], row.response, False
    if any(option not in deck.item_showing for option in row.options):  # the item's own, which no model has
        row = row._replace(options=())
    if not kind.is_traced:
        grade = kind.as_flip(response, outcome or _outcome(row), row.details.context)
        kind, response = KINDS["FLIP"], UNSCORED if grade is None else grade
    elif row.feedback == INCORRECT and (outcome.is_right if outcome else row.details.correct):
        row, response = row._replace(feedback=CORRECT), row.answer  # its learner overruled the verdict
    elif kind.is_typed and response and row.feedback != CORRECT and row.prompt in deck.index_of:
        is_slip = kind.is_slip(deck, deck.index_of[row.prompt], response)
    told = row._replace(kind=kind, response=response)[: len(CORE_COLUMNS)]
    return ModelledRow._make((*told, row.served_at, row.answered_at, row.seconds, is_slip))


def _outcome(row: LogRow) -> Outcome:
    if row.score:
        return Outcome.of(row.score.score_level >= ACCEPTED)
    return KINDS[row.kind].read_logged(row.response, row.answer, row.feedback).outcome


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
        details=Details(
            context=turn.context,
            served_at=turn.served_at,
            answered_at=turn.answered_at,
            client_ms=turn.client_ms,
        ),
    )
