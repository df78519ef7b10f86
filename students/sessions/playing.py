"""Sessions under way, kept in this process between answers, so that card 500 costs what card 5 does.

The log is the record. What is kept here is checked against the session's row, and read again if it differs.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from django.db.models import Q

from cards.play import Play
from cards.steps import Turn
from students.history import History, session_turns
from students.models import Event, Session

# The largest crowd that the benchmarks play. Past it, or after a pause, an answer takes one more query.
MOST_KEPT = 2000
KEPT_FOR_SECONDS = 600
# A policy is handed this many of a learner's earlier turns, so that a start costs the same for everyone.
MOST_EARLIER_TURNS = 2000

_kept: OrderedDict[tuple[str | None, int], tuple[float, Play]] = OrderedDict()
_lock = threading.Lock()


class EarlierTurns(Sequence[Turn]):
    """The latest turns of the sessions before `session`, and its own first `steps`. Read on demand."""

    def __init__(self, session: Session, steps: int = 0) -> None:
        self.session, self.steps = session, steps

    @property
    def exist(self) -> bool:
        others = History.up_to(self.session).sessions.exclude(pk=self.session.pk or 0)
        return bool(self.steps) or others.exists()

    @property
    def later(self) -> int:
        """How many of the turns that its policy is handed are in the log already."""
        if not (asides := self.session.setup.asides):
            return self.session.turn_count - self.steps
        gone = {aside.item for aside in asides}
        return sum(turn.item not in gone for turn in session_turns(self.session)[self.steps :])

    @cached_property
    def _turns(self) -> list[Turn]:
        own = self.session.parts if self.session.pk else ()
        before = ~Q(session__in=own) | Q(sequence__lte=self.steps)
        return History.up_to(self.session).turns(MOST_EARLIER_TURNS, before)

    def __getitem__(self, index: Any) -> Any:
        return self._turns[index]

    def __len__(self) -> int:
        return len(self._turns)


def replayed(session: Session) -> Play:
    """From the log, with every score that has come."""
    return Play(session.setup, session_turns(session) if session.step > 1 else (), session.script)


def take(session: Session) -> Play:
    """It is out of the store until `keep`, so a parallel submit makes its own, and drops it on losing."""
    with _lock:
        _, play = _kept.pop(_name(session), (0, None))
    if play and _caught_up(play, session):
        session.setup = play.setup  # which spares checking its protocol again
    else:
        play = replayed(session)
    play.earlier = partial(EarlierTurns, session)
    return play


def keep(session: Session, play: Play) -> None:
    """Only once its last turn is committed."""
    now = time.monotonic()
    with _lock:
        _kept[_name(session)] = now, play
        while len(_kept) > MOST_KEPT or now - next(iter(_kept.values()))[0] > KEPT_FOR_SECONDS:
            _kept.popitem(last=False)


def as_it_stands(session: Session) -> tuple[Play, Sequence[Turn]]:
    """For a screen, which only reads. The play may go further than these turns, and a score may have come."""
    _, play = _kept.get(_name(session), (0, None))
    if not (play and _are_all(play.turns[: session.turn_count], session)):
        play = replayed(session)
        keep(session, play)
    return play, play.turns[: session.turn_count]


def turn_at(session: Session, step: int) -> tuple[Play, Turn | None]:
    """None where that step was spent on something else, is still to come, or its answer was undone."""
    (play, turns), place = as_it_stands(session), step
    if session.spent_steps:
        so_far = Event.objects.counted().filter(session__in=session.parts, sequence__lt=session.step)
        steps = list(so_far.order_by("sequence").values_list("sequence", flat=True))
        place = steps.index(step) + 1 if step in steps else 0
    return play, turns[place - 1] if 0 < place <= len(turns) else None


def _name(session: Session) -> tuple[str | None, int]:
    """What was kept before an undo or a corrected verdict is of no use after."""
    return session.token, session.plan.get("amendments", 0)


def _are_all(turns: Sequence[Turn], session: Session) -> bool:
    if len(turns) != session.turn_count:
        return False
    return not turns or turns[-1].answered_at == session.active_at or "after" in session.state


def _caught_up(play: Play, session: Session) -> bool:
    """Reads what other processes stored, and scores that have come. False if the log has changed."""
    turns = play.turns
    if _are_all(turns, session) and not (turns and turns[-1].awaits_score):
        return True
    if not turns or len(turns) >= session.step or session.spent_steps:  # then steps do not count turns
        return False
    # Scores are given in the order of the answers, so those awaited are the last ones.
    first = len(turns) - 1
    while first and turns[first - 1].awaits_score:
        first -= 1
    read, known = session_turns(session, first + 1), len(turns) - first
    if len(read) < known or read[0].answered_at != turns[first].answered_at:  # as after a restore
        return False
    turns[first:] = read[:known]
    play.extend(read[known:])
    return _are_all(turns, session)
