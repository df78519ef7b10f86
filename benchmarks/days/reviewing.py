"""Simulated reviews on `spanish` over 90 days: Melil's schedule against FSRS by card, at the same recall.

Both meet the same new items each day. Recall is the simulated learner's true chance over all the items met,
taken before each day's sitting and averaged over the days.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any, Protocol

import numpy as np
from fsrs import Card, Rating, Scheduler

from benchmarks.days.pupil import IDLE_RATE, Pupil
from cards.bundled import bundled_deck
from cards.deck import PRODUCTION
from models_pkt.events import EX, MC, NO_RESPONSE, TP, Observation
from models_pkt.personal import starter
from models_pkt.recall import standing
from models_pkt.recall.model import RecallModel
from models_pkt.recall.training import RecallSample, fit_recall

DECK = bundled_deck("spanish").facing(PRODUCTION)
DAYS, NEW_A_DAY, LEARNERS = 90, 6, 3
TARGETS = (0.6, 0.7, 0.8, 0.9)
_START, _CARD, _DAY = datetime(2026, 1, 1, tzinfo=UTC), timedelta(seconds=10), timedelta(days=1)
_MOST_TRIES = 3  # at an item in one sitting


class Scheduling(Protocol):
    """Says what is `due`, after it has been told to `note` each sitting."""

    def due(self, now: datetime) -> list[int]: ...
    def note(self, sitting: Sequence[Observation]) -> None: ...


class ByModel:
    """The shipped parameters, as practice uses them."""

    def __init__(self, target: float, pupil: Pupil) -> None:
        self.target, self.recall = target, starter(DECK).recall.start()

    def due(self, now: datetime) -> list[int]:
        met = standing.met_items(self.recall)
        return met[standing.due_moments(self.recall, met, self.target) <= self.recall.moment(now)].tolist()

    def note(self, sitting: Sequence[Observation]) -> None:
        self.recall.extend(sitting)


class ByRefits(ByModel):
    """Refitted to this one learner after 1,000 cards, and whenever those have doubled."""

    def __init__(self, target: float, pupil: Pupil) -> None:
        super().__init__(target, pupil)
        self.history: list[Observation] = []
        self.next_fit = 1000

    def note(self, sitting: Sequence[Observation]) -> None:
        self.history += sitting
        if len(self.history) >= self.next_fit:
            shipped, self.next_fit, sitting = starter(DECK).recall, 2 * self.next_fit, self.history
            (fitted,) = fit_recall([RecallSample(shipped.deck, [self.history])], shipped.parameters)
            self.recall = RecallModel(shipped.deck, fitted).start()
        super().note(sitting)


class ByTruth:
    """Reads the simulated learner's true chances: what a perfect model would do with the same rule."""

    def __init__(self, target: float, pupil: Pupil) -> None:
        self.target, self.pupil, self.met = target, pupil, set[int]()

    def due(self, now: datetime) -> list[int]:
        return [item for item in sorted(self.met) if self.pupil.chance(item) <= self.target]

    def note(self, sitting: Sequence[Observation]) -> None:
        self.met.update(event.prompt for event in sitting)


class ByCard:
    """FSRS-6 with its defaults. A choice is "hard", and a repeat counts only if the outcome changes."""

    def __init__(self, target: float, pupil: Pupil) -> None:
        self.fsrs = Scheduler(
            desired_retention=target, learning_steps=(), relearning_steps=(), enable_fuzzing=False
        )
        self.cards: dict[int, Card] = {}

    def due(self, now: datetime) -> list[int]:
        return [item for item, card in sorted(self.cards.items()) if card.due <= now]

    def note(self, sitting: Sequence[Observation]) -> None:
        outcomes: dict[int, bool] = {}
        for event in sitting:
            if event.kind != EX and outcomes.get(event.prompt) != event.correct:
                outcomes[event.prompt] = event.correct
                rating = (Rating.Hard if event.kind == MC else Rating.Good) if event.correct else Rating.Again
                card = self.cards.get(event.prompt, Card(card_id=0))
                self.cards[event.prompt] = self.fsrs.review_card(card, rating, sitting[0].served_at)[0]


_RIVALS: dict[str, Callable[[float, Pupil], Scheduling]] = {
    "shipped": ByModel,
    "refitted": ByRefits,
    "knowing": ByTruth,
}


def live(pupil: Pupil, schedule: Scheduling, random: np.random.Generator) -> tuple[int, float]:
    """The cards spent on items of earlier days, and the mean recall."""
    reviews, recall = 0, []
    for day in range(DAYS):
        now, met = _START + day * _DAY, DECK.training[: day * NEW_A_DAY]
        new = DECK.training[len(met) : len(met) + NEW_A_DAY]
        pupil.clock += IDLE_RATE * _DAY.total_seconds()
        if met:
            recall.append(np.mean([pupil.chance(item) for item in met]))
        due = random.permutation(schedule.due(now)).tolist() if met else []
        cards = [*((item, TP) for item in due), *((item, kind) for kind in (EX, MC, TP) for item in new)]
        sitting = sit(pupil, cards, now)
        reviews += sum(event.prompt not in new for event in sitting)
        schedule.note(sitting)
    return reviews, float(np.mean(recall))


def sit(
    pupil: Pupil, cards: list[tuple[int, int]], now: datetime, most: int | None = None
) -> list[Observation]:
    deck, sitting = starter(DECK).deck, []
    for item, kind in islice(cards, most):
        answer, right = int(deck.answer_of[item]), kind != EX and pupil.answers(item, 0.2 * (kind == MC))
        options = (answer + 40 * np.arange(5)) % len(deck.answers) if kind == MC else deck.every_answer
        event = Observation(
            kind, item, answer, options, answer if right else NO_RESPONSE, kind != EX, not right
        )
        sitting.append(event._replace(served_at=now, answered_at=now + _CARD))
        pupil.practise(item)
        now, pupil.clock = now + _CARD, pupil.clock + _CARD.total_seconds()
        if kind == TP and not right and cards.count((item, TP)) < _MOST_TRIES:
            cards.append((item, TP))
    return sitting


def _mean(schedule: Callable[[float, Pupil], Scheduling], target: float, transfer: bool) -> list[float]:
    pupils = {seed: Pupil(DECK, transfer, seed) for seed in range(LEARNERS)}
    lives = [
        live(pupil, schedule(target, pupil), np.random.default_rng(seed)) for seed, pupil in pupils.items()
    ]
    return np.mean(lives, axis=0).round(3).tolist()


def simulated_saving() -> dict[str, Any]:
    """`fewer` is against FSRS at 90%, read off a curve of reviews by recall. None if it is off it."""
    found: dict[str, Any] = {}
    for name, transfer in ("with_transfer", True), ("without_transfer", False):
        reviews, recall = _mean(ByCard, 0.9, transfer)
        found[name] = {"fsrs": [reviews, recall]}
        for label, schedule in _RIVALS.items():
            curve = {target: _mean(schedule, target, transfer) for target in TARGETS}
            spent, reached = np.array(list(curve.values())).T
            needed = np.exp(np.interp(recall, reached, np.log(spent), left=np.nan, right=np.nan))
            found[name][label] = curve | {
                "fewer": None if np.isnan(needed) else round(1 - needed / reviews, 3)
            }
    return found
