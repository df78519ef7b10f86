"""Sessions under way, kept in this process between answers, so that card 500 costs what card 5 does.

The log is the record. What is kept here is checked against the session's row, and read again if it differs.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.db.models import Q

from cards import policies
from cards.play import Play
from cards.steps import Turn
from students.history import History, session_turns
from students.models import Session

# The largest crowd that the benchmarks play. Past it, or after a pause, an answer takes one more query.
MOST_KEPT = 2000
KEPT_FOR_SECONDS = 600
# A policy is handed this many of a learner's earlier turns, so that a start costs the same for everyone.
MOST_EARLIER_TURNS = 2000

_kept: OrderedDict[str | None, tuple[float, Play]] = OrderedDict()
_lock = threading.Lock()


class EarlierTurns(Sequence[Turn]):
    """The latest turns of the sessions before `session`. They are read only if the policy looks at them."""

    def __init__(self, session: Session) -> None:
        self.session = session

    @property
    def exist(self) -> bool:
        return History.up_to(self.session).sessions.exclude(pk=self.session.pk or 0).exists()

    @cached_property
    def _turns(self) -> list[Turn]:
        return History.up_to(self.session).turns(MOST_EARLIER_TURNS, ~Q(session=self.session.pk or 0))

    def __getitem__(self, index: Any) -> Any:
        return self._turns[index]

    def __len__(self) -> int:
        return len(self._turns)


def take(session: Session) -> Play:
    """It is out of the store until `keep`, so a parallel submit makes its own, and drops it on losing."""
    with _lock:
        _, play = _kept.pop(session.token, (0, None))
    if play and _caught_up(play, session):
        session.setup = play.setup  # which spares checking its protocol again
        return play
    turns = session_turns(session) if session.step > 1 else []
    is_training = session.cards_done + 1 < session.setup.protocol.cards
    return Play(session.setup, turns, earlier_turns(session) if is_training else ())


def keep(session: Session, play: Play) -> None:
    """Only once its last turn is committed."""
    if isinstance(play.policy, Exception):  # the cause may pass
        return
    now = time.monotonic()
    with _lock:
        _kept[session.token] = now, play
        while len(_kept) > MOST_KEPT or now - next(iter(_kept.values()))[0] > KEPT_FOR_SECONDS:
            _kept.popitem(last=False)


def turns_of(session: Session) -> Sequence[Turn]:
    """For a screen. A score may have come since."""
    _, play = _kept.get(session.token, (0, None))
    turns = play.turns[: session.step - 1] if play else []
    return turns if _are_all(turns, session) else session_turns(session)


def earlier_turns(session: Session) -> Sequence[Turn]:
    name = session.setup.protocol.policy
    if name not in policies.names() or not policies.find(name).looks_back:
        return ()
    return EarlierTurns(session)


def _are_all(turns: Sequence[Turn], session: Session) -> bool:
    return len(turns) == session.step - 1 and (not turns or turns[-1].answered_at == session.active_at)


def _caught_up(play: Play, session: Session) -> bool:
    """Reads what other processes stored, and scores that have come. False if the log has changed."""
    turns = play.turns
    if not turns or len(turns) >= session.step:
        return False
    if _are_all(turns, session) and not turns[-1].awaits_score:
        return True
    # Scores are given in the order of the answers, so those awaited are the last ones.
    first = len(turns) - 1
    while first and turns[first - 1].awaits_score:
        first -= 1
    read = session_turns(session, first + 1)
    if not read or read[0].answered_at != turns[first].answered_at:  # as after a restore
        return False
    turns[first:] = read
    return _are_all(turns, session)
