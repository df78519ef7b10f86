"""What one learner knows at one moment, ready for a page. It needs NumPy and nothing heavier."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.db.models import Max, Q, QuerySet

from cards.deck import Deck
from knowledge.grid import KnowledgeGrid, grid
from knowledge.observations import observations
from knowledge.statements import Statement, is_known, statements
from knowledge.states import past_state
from knowledge.unlocking import unlocked
from models_pkt import Model
from models_pkt.events import TP
from models_pkt.personal import PersonalModel, starter
from models_pkt.recall import standing
from models_pkt.recall.model import Recall
from models_pkt.recall.record import ItemRecord
from students.history import History
from students.models import Session


class Knowledge(NamedTuple):
    """What a learner knows, as a grid and in words."""

    grid: KnowledgeGrid
    statements: list[Statement]


def knowledge_at(deck: Deck, recall: Recall, at: datetime | None, who: str = "You") -> Knowledge:
    """With no time, just after their last card."""
    moment = recall.moment(at)

    def chances(items: list[int]) -> list[float]:
        return standing.chances(recall, np.array(items, np.intp), moment).tolist()

    return _knowledge(deck, recall, moment, unlocked(recall, moment).tolist(), chances, who)


def count_known(recall: Recall, at: datetime) -> int:
    """Of all the items met, as the statements judge them."""
    met = standing.met_items(recall)
    percents = np.round(100 * standing.chances(recall, met, recall.moment(at)))
    return int(is_known(recall, met, percents).sum())


def card_time(session: Session, card: int) -> datetime | None:
    """When that card was last answered, or for card 0 when the first was served. None in an untimed log."""
    if not card:
        return session.events.order_by("sequence").values_list("served_at", flat=True).first()
    return session.events.filter(card__lte=card).aggregate(at=Max("answered_at"))["at"]


def knowledge_after(session: Session, card: int, model: Model, among: QuerySet[Session]) -> Knowledge:
    """For those who teach or study the learner, from the sessions that they may see."""
    history, so_far = History.up_to(session, among), ~Q(session=session, card__gt=card)
    if at := card_time(session, card):
        # Another tab may have been used meanwhile, whichever of the two was opened first.
        own = among.filter(learner=session.learner_id)
        untimed = Q(answered_at=None, session__in=history.sessions.values("pk"))
        history = History(own, session.deck_version_id, session.direction, preview=session.preview)
        so_far &= Q(answered_at__lte=at) | untimed
    if isinstance(model, PersonalModel):
        return knowledge_at(session.deck, _recall_in(session, at, history, so_far, model), at, "They")

    # The paper's models are picked to see how they generalise, so every form gets its number.
    events = observations(session.deck, model.deck, history.turns(only=so_far))
    recall, state = starter(model.deck).recall.start(), model.start()
    recall.extend(events)
    state.extend(events)
    unmet = np.flatnonzero(ItemRecord(*recall.traces.records.T).met == 0).tolist()

    def chances(items: list[int]) -> list[float]:
        return [state.chance(item, TP, model.deck.every_answer) for item in items]

    return _knowledge(session.deck, recall, recall.moment(at), unmet, chances, "They")


def _recall_in(
    session: Session, at: datetime | None, history: History, so_far: Q, model: PersonalModel
) -> Recall:
    """The sittings that ended before this one are read once, and not at every move of the slider."""
    if at:
        ended = Q(active_at__lt=session.started_at) & ~Q(pk=session.pk)
        before, since = history.of(ended), history.of(~ended).turns(only=so_far)
        state = past_state(before, model)
        times = [at, *(turn.answered_at for turn in since)]
        if all(time and time.timestamp() > state.latest for time in times):  # unless tabs overlapped
            state.recall.extend(observations(session.deck, model.deck, since))
            return state.recall
    recall = model.recall.start()
    recall.extend(observations(session.deck, model.deck, history.turns(only=so_far)))
    return recall


def _knowledge(
    deck: Deck,
    recall: Recall,
    moment: float,
    unseen: Sequence[int],
    chances: Callable[[list[int]], list[float]],
    who: str,
) -> Knowledge:
    met = standing.met_items(recall)
    latest_first = met[np.argsort(-ItemRecord(*recall.traces.records.T).seen_at[met], kind="stable")]
    table = grid(deck, latest_first.tolist(), unseen, chances)
    return Knowledge(table, statements(deck, table.cells, recall, moment, who))
