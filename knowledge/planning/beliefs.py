"""What the planner believes about a learner, kept between cards so that none replays the session."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cards.policies import Setup, Turn
from knowledge.planning.turns import event_of
from models_pkt.personal.model import PersonalLearner, PersonalModel

MOST_KEPT = 1000
# Of earlier sittings, older rows leave their traces but are not asked about the learner's type.
_TELLING_ROWS = 200

_kept: OrderedDict[tuple[PersonalModel, int | None, int], tuple[PersonalLearner, list[Turn]]] = OrderedDict()
_lock = threading.Lock()


@contextmanager
def belief(model: PersonalModel, setup: Setup, history: Sequence[Turn]) -> Iterator[PersonalLearner]:
    """It is out of the store while in use, so a parallel submit builds its own."""
    key = model, setup.session_id, setup.seed
    turns = [turn._replace(options=tuple(turn.options)) for turn in history]
    with _lock:
        learner, read = _kept.pop(key, (None, []))
    # A submit that lost a race has read a turn that was never stored.
    if learner is None or not turns or turns[: len(read)] != read:
        learner, read = _on_arrival(model, setup), []
    for turn in turns[len(read) :]:
        learner.update(event_of(setup.deck, model.deck, turn))
    yield learner
    if turns and turns[-1].number + 1 >= setup.protocol.cards:
        return  # that was the last choice
    with _lock:
        _kept[key] = learner, turns
        if len(_kept) > MOST_KEPT:
            _kept.popitem(last=False)


def _on_arrival(model: PersonalModel, setup: Setup) -> PersonalLearner:
    learner = model.start()
    if setup.plan.get("returning"):
        from knowledge.history import history_at
        from students.models import Session

        session = Session.objects.get(pk=setup.session_id or 0)
        events = list(history_at(session, 0, Session.objects.filter(preview=False)))
        for event in events[:-_TELLING_ROWS]:
            learner.memory.add(event)
        for event in events[-_TELLING_ROWS:]:
            learner.update(event)
    return learner
