"""Log loss on right or wrong, over all attempts and over those after a night."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from fsrs import Card, Rating, Scheduler
from sklearn.metrics import log_loss

from benchmarks.days.shipping import for_any_deck, on_deck
from models_pkt.events import Observations
from models_pkt.fitting import fit_histories
from models_pkt.numeric import sigmoid
from models_pkt.recall.model import RecallModel
from models_pkt.recall.training import RecallSample

NIGHT = timedelta(hours=12)
EARLIER = 0.6  # of one person's reviews

Predictor = Callable[[Observations], np.ndarray]


def judge(predict: Predictor, learners: Sequence[Observations], start: int = 0) -> dict[str, float]:
    """On each learner's events from `start` on."""
    rows = []
    for history in learners:
        seen: dict[int, datetime | None] = {}
        for index, (event, chance) in enumerate(zip(history, predict(history), strict=True)):
            last = seen.get(event.prompt)
            if event.grade and index >= start:
                rows.append(
                    (event.correct, chance, bool(last and event.served_at and event.served_at - last > NIGHT))
                )
            seen[event.prompt] = event.served_at
    right, chances, night = np.array(rows, float).T
    found = {} if np.isnan(chances).any() else {"all": log_loss(right, chances)}
    if (after := night > 0).any():
        found |= {"night": log_loss(right[after], chances[after]), "night_expected": chances[after].mean()}
        found |= {"night_right": right[after].mean(), "night_rows": after.sum()}
    return {key: round(float(value), 4) for key, value in found.items()}


def constant(learners: Sequence[Observations]) -> Predictor:
    """The best one for these very learners."""
    share = np.mean([event.correct for history in learners for event in history if event.grade])
    return lambda history: np.full(len(history), share)


def default_fsrs(history: Observations) -> np.ndarray:
    """NaN within a day, of which it says nothing. It counts whole days, so gaps are rounded."""
    scheduler, chances = Scheduler(enable_fuzzing=False), np.full(len(history), np.nan)
    cards: dict[int, tuple[Card, datetime]] = {}
    for index, event in enumerate(history):
        assert event.served_at
        card, last = cards.get(event.prompt, (Card(card_id=0), event.served_at))
        days = (event.served_at - last + NIGHT) // (2 * NIGHT)
        at = (card.last_review or last) + timedelta(days=days)
        if days and card.last_review:
            chances[index] = scheduler.get_card_retrievability(card, at)
        # An example is told to it as "again", which is how a new card is first met.
        cards[event.prompt] = scheduler.review_card(card, Rating(event.grade or 1), at)[0], event.served_at
    return chances


def by_recall(model: RecallModel) -> Predictor:
    return lambda history: sigmoid(model.start().extend(history).served)


def cloze(logs: dict[str, RecallSample]) -> dict[str, Any]:
    """Every third learner is tested. The model was designed on the others, and is fitted to them."""
    log = logs["cloze"]
    tested, others = log.learners[2::3], [each for index, each in enumerate(log.learners) if index % 3 != 2]
    fitted: Any = fit_histories(log.deck, others, "personal")
    general = for_any_deck((logs | {"cloze": log._replace(learners=others)}).values())
    predictors = {
        "constant": constant(tested),
        "fsrs": default_fsrs,
        "associations_alone": fitted.associations.chances,
        "fitted": fitted.chances,
        "shipped_without_these_learners": by_recall(on_deck(general, log.deck)),
    }
    return {name: judge(predict, tested) for name, predict in predictors.items()}


def reviews(logs: dict[str, RecallSample]) -> dict[str, Any]:
    deck, (history,), *_ = logs["reviews"]
    cut = int(EARLIER * len(history))
    predictors = {
        "constant": constant([history[cut:]]),
        "fsrs": default_fsrs,
        "fitted": fit_histories(deck, [history[:cut]], "personal").chances,
    }
    return {name: judge(predict, [history], cut) for name, predict in predictors.items()}


def left_out(logs: dict[str, RecallSample]) -> dict[str, Any]:
    """Each log, under the parameters that would be shipped if there were only the other three."""
    found = {}
    for name, log in logs.items():
        model = on_deck(for_any_deck(logs[other] for other in logs if other != name), log.deck)
        predictors = {"constant": constant(log.learners), "shipped": by_recall(model)}
        predictors |= {"fsrs": default_fsrs} if log.learners[0][0].served_at else {}
        found[name] = {key: judge(predict, log.learners) for key, predict in predictors.items()}
    return found
