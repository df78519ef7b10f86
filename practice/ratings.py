"""From a history to FSRS ratings. Nobody grades themselves: every rating comes from a real answer."""

from collections.abc import Iterator

from fsrs import Rating

from cards.deck import Deck
from cards.protocol import PAPER, Protocol
from cards.steps import Turn
from practice.policy import is_typed
from practice.schedule import Review
from students.history import History


def reviews(history: History) -> Iterator[Review]:
    """First attempts at the items that are trained."""
    turns, deck = history.turns(), history.deck
    protocols = {pk: Protocol(**protocol) for pk, protocol in history.sessions.values_list("pk", "protocol")}
    for turn in turns:
        if turn.attempt == 1 and turn.answered_at and not deck.items[turn.item].quiz:
            yield Review(turn.item, turn.answered_at, _rating(deck, turn, protocols.get(turn.session, PAPER)))


def _rating(deck: Deck, turn: Turn, protocol: Protocol) -> Rating | None:
    """Hard is a right answer that had help, or a wrong one that was only mistyped."""
    if turn.outcome.is_right:
        had_help = turn.context == "high" or (turn.options and is_typed(deck.items[turn.item], protocol))
        return Rating.Hard if had_help else Rating.Good
    if turn.outcome.is_miss:
        return Rating.Hard if turn.kind.is_slip(deck, turn.item, turn.response) else Rating.Again
    return None
