"""A learner's state on a deck, which is all that the pages and the schedule read of them.

It is always what a replay of their history gives. A snapshot only spares reading the start of that again.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import groupby
from zlib import crc32

import numpy as np
from django.utils import timezone

from knowledge import snapshots
from knowledge.observations import observations
from knowledge.serving import ServedModel
from knowledge.tallies import Tally, day_numbers, tally
from models_pkt.personal import PersonalModel
from models_pkt.recall.model import Recall
from students.days import Calendar
from students.history import DatedTurn, History
from students.models import Session

FEWEST_STORED = 100  # turns; fewer are replayed about as quickly as a snapshot is written
_SCORED_WITHIN = timedelta(minutes=10)  # where a worker runs at all; chosen by judgement
_MOST_NAMED = 500  # sessions in one query. If more have changed, most of the work is to be done anyway
_MOST_TALLIES = 128  # each reads every met item, and a chart shows under half as many
# A session's id, its mark from before it was read, how many of its turns were read, and their checksum.
_READ = np.dtype([(name, np.int64) for name in ("id", "mark", "turns", "checksum")])


@dataclass
class State:
    """One learner after some turns.

    Attributes:
        calendar: Whose days are counted.
        days: Their tally at the end of each day with answers, as `day_numbers` has it. In a long history,
            only at the last of each span of days.
        sessions: A `_READ` for each.
        began, latest: The Unix times of the first and the last of those turns.
    """

    recall: Recall
    calendar: Calendar
    days: dict[int, np.ndarray] = field(default_factory=dict)
    sessions: np.ndarray = field(default_factory=lambda: np.zeros(0, _READ))
    began: float = math.inf
    latest: float = -math.inf

    def tally(self, day: int, target: int, typing: bool) -> Tally:
        return Tally.of(self.days[day], target, typing)

    def as_arrays(self) -> dict[str, np.ndarray]:
        return self.recall.as_arrays() | {
            "zone": np.array(self.calendar.zone),
            "span": np.array([self.began, self.latest]),
            "days": np.array(list(self.days)),
            "tallies": np.array(list(self.days.values())),
            "sessions": self.sessions,
        }

    @classmethod
    def from_arrays(cls, served: ServedModel, arrays: dict[str, np.ndarray]) -> "State":
        return cls(
            Recall.from_arrays(served.model.recall, arrays),
            Calendar(str(arrays["zone"])),
            dict(zip(arrays["days"].tolist(), arrays["tallies"], strict=True)),
            arrays["sessions"],
            *arrays["span"].tolist(),
        )


def recall_of(history: History, served: ServedModel) -> Recall:
    """After all of one learner's history."""
    return state_of(history, served).recall


def past_state(history: History, model: PersonalModel) -> State:
    """Of the start of a learner's history. The one last asked for is kept, beside that of the whole."""
    return _state(history, ServedModel("past", model), None, replaces_longer=True)


def state_of(history: History, served: ServedModel, calendar: Calendar | None = None) -> State:
    """The history may be a part of the learner's. Nothing outside it ever bears on the result.

    Whoever reads its `days` gives the calendar. For others any will do, which spares a replay.
    """
    return _state(history, served, calendar, replaces_longer=False)


def _state(
    history: History, served: ServedModel, calendar: Calendar | None, *, replaces_longer: bool
) -> State:
    if not (marks := history.marks):
        return State(served.model.recall.start(), calendar or Calendar())
    shelf, may_store = snapshots.Shelf(min(marks), history.version, history.direction, served), True
    if arrays := shelf.load():
        stored = State.from_arrays(served, arrays)
        calendar = calendar or stored.calendar
        if lacking := set(stored.sessions["id"].tolist()) - marks.keys():
            # It stays for those who may see more than this history holds.
            others = Session.objects.filter(pk__in=list(lacking)[:_MOST_NAMED])
            may_store = replaces_longer or not others.exists()
        elif stored.calendar == calendar and _caught_up(stored, history, marks, shelf):
            return stored
    state, turns = State(served.model.recall.start(), calendar or Calendar()), history.dated_turns()
    _extend(state, history, turns)
    _note(state, marks, _by_session(turns))
    if may_store and len(turns) >= FEWEST_STORED:
        shelf.store(state.as_arrays())
    return state


def _caught_up(state: State, history: History, marks: dict[int, int], shelf: snapshots.Shelf) -> bool:
    """False, with nothing changed, unless all that is new comes after all that was read."""
    seen = dict(zip(state.sessions["id"].tolist(), state.sessions["mark"].tolist(), strict=True))
    changed = {pk: mark for pk, mark in marks.items() if seen.get(pk) != mark}
    if not changed:
        return True
    if len(changed) > _MOST_NAMED:
        return False
    turns = history.dated_turns(list(changed))
    own, old = _by_session(turns), set[int]()
    for pk, _, count, checksum in state.sessions[np.isin(state.sessions["id"], list(changed))].tolist():
        if _checksum(own[pk][:count]) != checksum:  # such as by a corrected score
            return False
        old.update(map(id, own[pk][:count]))
    new = [each for each in turns if id(each) not in old]
    if any(each.at.timestamp() <= state.latest for each in new):
        return False
    _extend(state, history, new)
    _note(state, changed, own)
    # A score that came after its turn was stored would cost a whole replay.
    if not any(turn.awaits_score and timezone.now() - at < _SCORED_WITHIN for at, turn in new):
        shelf.store(state.as_arrays())
    return True


def _extend(state: State, history: History, turns: Sequence[DatedTurn]) -> None:
    if not turns:
        return
    times = np.maximum.accumulate([each.at.timestamp() for each in turns]).tolist()
    state.began, state.latest = min(state.began, times[0]), times[-1]
    days = list(day_numbers(state.calendar, state.began, times))
    # A power of two, so that spans only ever merge, and catching up leaves the same days as a replay.
    span = 2 ** (days[-1] // _MOST_TALLIES).bit_length()
    for _, group in groupby(zip(days, turns, strict=True), lambda pair: pair[0] // span):
        own = list(group)
        state.recall.extend(observations(history.deck, state.recall.model.deck, (t.turn for _, t in own)))
        state.days[own[-1][0]] = tally(history.deck, state.recall)
    state.days = {day: state.days[day] for day in {day // span: day for day in state.days}.values()}


def _by_session(turns: Iterable[DatedTurn]) -> defaultdict[int, list[DatedTurn]]:
    found = defaultdict(list)
    for each in turns:
        found[each.turn.session].append(each)
    return found


def _note(state: State, marks: dict[int, int], turns: defaultdict[int, list[DatedTurn]]) -> None:
    """A session that was first answered after the marks were read has none, and so is looked at again."""
    rows = [(pk, marks.get(pk, 0), len(turns[pk]), _checksum(turns[pk])) for pk in {*marks, *turns}]
    read = np.array(rows, _READ)
    state.sessions = np.append(state.sessions[~np.isin(state.sessions["id"], read["id"])], read)


def _checksum(turns: Iterable[DatedTurn]) -> int:
    return crc32("".join(f"{at.timestamp()} {turn.item} {turn.outcome}," for at, turn in turns).encode())
