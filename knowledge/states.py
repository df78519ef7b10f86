"""A learner's state on a deck, which is all that the pages and the schedule read of them.

It is always what a replay of their history gives. A snapshot only spares reading the start of that again.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple
from zlib import crc32

import numpy as np
from django.utils import timezone

from knowledge import snapshots
from knowledge.observations import observations
from knowledge.serving import ServedModel
from knowledge.tallies import Tally, day_number, tally
from models_pkt.recall.model import Recall
from students.history import DatedTurn, History
from students.models import Session

FEWEST_STORED = 100  # turns; fewer are replayed about as quickly as a snapshot is written
_SCORED_WITHIN = timedelta(minutes=10)  # where a worker runs at all; chosen by judgement
_MOST_NAMED = 500  # sessions in one query. If more have changed, most of the work is to be done anyway


class Read(NamedTuple):
    """How far one session has been read.

    Attributes:
        mark: The session's, from before it was read. While that stays the same there is nothing new.
        turns, checksum: How many were read, and of what they were.
    """

    mark: int = 0
    turns: int = 0
    checksum: int = 0


@dataclass
class State:
    """One learner after some turns.

    Attributes:
        days: Their tally at the end of each day with answers, by its `day_number`.
        sessions: By id.
        began, latest: The Unix times of the first and the last of those turns.
    """

    recall: Recall
    days: dict[int, np.ndarray] = field(default_factory=dict)
    sessions: dict[int, Read] = field(default_factory=dict)
    began: float = math.inf
    latest: float = -math.inf

    def tally(self, day: int, target: int, typing: bool) -> Tally:
        return Tally.of(self.days[day], target, typing)

    def as_arrays(self) -> dict[str, np.ndarray]:
        return self.recall.as_arrays() | {
            "span": np.array([self.began, self.latest]),
            "days": np.array(list(self.days)),
            "tallies": np.array(list(self.days.values())),
            "sessions": np.array([(pk, *read) for pk, read in self.sessions.items()], np.int64),
        }

    @classmethod
    def from_arrays(cls, served: ServedModel, arrays: dict[str, np.ndarray]) -> "State":
        pks, *columns = arrays["sessions"].T.tolist()
        return cls(
            Recall.from_arrays(served.model.recall, arrays),
            dict(zip(arrays["days"].tolist(), arrays["tallies"], strict=True)),
            dict(zip(pks, map(Read, *columns), strict=True)),
            *arrays["span"].tolist(),
        )


def recall_of(history: History, served: ServedModel) -> Recall:
    """After all of one learner's history."""
    return state_of(history, served).recall


def state_of(history: History, served: ServedModel) -> State:
    """The history may be a part of the learner's. Nothing outside it ever bears on the result."""
    marks = {each.session: each.mark for each in history.marks if each.turns}
    state = State(served.model.recall.start())
    if not marks:
        return state
    shelf, may_store = snapshots.Shelf(min(marks), history.version, served), True
    if arrays := shelf.load():
        stored = State.from_arrays(served, arrays)
        if lacking := stored.sessions.keys() - marks.keys():
            # It stays for those who may see more than this history holds.
            may_store = not Session.objects.filter(pk__in=list(lacking)[:_MOST_NAMED]).exists()
        elif _caught_up(stored, history, marks, shelf):
            return stored
    turns = history.dated_turns()
    _extend(state, history, turns)
    state.sessions = _reads(marks, _by_session(turns))
    if may_store and len(turns) >= FEWEST_STORED:
        shelf.store(state.as_arrays())
    return state


def _caught_up(state: State, history: History, marks: dict[int, int], shelf: snapshots.Shelf) -> bool:
    """False, with nothing changed, unless all that is new comes after all that was read."""
    unread = Read()
    changed = {pk: mark for pk, mark in marks.items() if state.sessions.get(pk, unread).mark != mark}
    if not changed:
        return True
    if len(changed) > _MOST_NAMED:
        return False
    turns = history.dated_turns(list(changed))
    own, old = _by_session(turns), set[int]()
    for pk in changed:
        read = state.sessions.get(pk, unread)
        if _checksum(own[pk][: read.turns]) != read.checksum:  # such as by a corrected score
            return False
        old.update(map(id, own[pk][: read.turns]))
    new = [each for each in turns if id(each) not in old]
    if any(each.at.timestamp() <= state.latest for each in new):
        return False
    _extend(state, history, new)
    state.sessions |= _reads(changed, own)
    # A score that came after its turn was stored would cost a whole replay.
    if not any(turn.awaits_score and timezone.now() - at < _SCORED_WITHIN for at, turn in new):
        shelf.store(state.as_arrays())
    return True


def _extend(state: State, history: History, turns: Sequence[DatedTurn]) -> None:
    if not turns:
        return
    times = np.maximum.accumulate([each.at.timestamp() for each in turns]).tolist()
    state.began, state.latest = min(state.began, times[0]), times[-1]
    dated = zip(times, turns, strict=True)
    for day, own in groupby(dated, lambda pair: day_number(state.began, pair[0])):
        state.recall.extend(observations(history.deck, state.recall.model.deck, (t.turn for _, t in own)))
        state.days[day] = tally(history.deck, state.recall)


def _by_session(turns: Iterable[DatedTurn]) -> defaultdict[int, list[DatedTurn]]:
    found = defaultdict(list)
    for each in turns:
        found[each.turn.session].append(each)
    return found


def _reads(marks: dict[int, int], turns: defaultdict[int, list[DatedTurn]]) -> dict[int, Read]:
    """A session that began after the marks were read has none, and so is looked at again."""
    return {pk: Read(marks.get(pk, 0), len(turns[pk]), _checksum(turns[pk])) for pk in {*marks, *turns}}


def _checksum(turns: Iterable[DatedTurn]) -> int:
    return crc32("".join(f"{at.timestamp()} {turn.item} {turn.outcome}," for at, turn in turns).encode())
