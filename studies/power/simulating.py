"""A study's conditions, played by simulated learners."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from operator import attrgetter
from typing import Any, NamedTuple

from cards import bundled, store
from cards.blocks.scenes import recall_in_test
from cards.errors import InputError
from cards.policies import Plan, Setup
from cards.protocol import PAPER, Protocol
from studies.models import Condition, Study
from studies.upgrading import DELAYED

# Long sessions get fewer learners, so that no condition takes more than a few minutes.
MOST_LEARNERS, FEWEST_LEARNERS, CARDS_PER_CONDITION = 400, 40, 20_000
SEED = 0


class Simulated(NamedTuple):
    """One simulated condition's scores, as percentages.

    Attributes:
        calibrated: The deck, the cards and the test are those on which the simulator was checked on people.
        delayed: They are of the delayed test, and not of the quiz.
    """

    name: str
    learners: int
    mean: float
    deviation: float
    calibrated: bool
    delayed: bool = False

    @property
    def label(self) -> str:
        return f"{self.name}, at the delayed test" if self.delayed else self.name


def check_suitable(study: Study) -> None:
    for condition in study.conditions.all():
        setup = _setup(condition)
        deck, protocol = setup.deck, setup.protocol
        if not recall_in_test(setup.protocol, setup.deck).is_traced:
            lack = "has synonym cards, which simulated learners cannot answer"
        elif not (protocol.quiz and deck.quiz) and not (protocol.quiz_trained and protocol.cards):
            lack = "has no quiz, so there is no score to compare"
        elif len({item.answer for item in deck.items}) < 2:
            lack = "has a deck with only one answer"
        else:
            continue
        raise InputError(f"There is no power estimate for this design: condition {condition.name} {lack}.")


def fingerprint(study: Study) -> list[Any]:
    """All that a simulation depends on, as JSON."""
    conditions = [list(row) for row in study.conditions.values_list("name", "deck_version", "protocol")]
    return [*conditions, days] if (days := _retest_days(study)) else conditions


def simulate_study(study: Study, report: Callable[[float, str], None], learners: int = 0) -> list[Simulated]:
    import numpy as np

    from knowledge.planning.rollout import simulate
    from models_pkt.personal import starter

    check_suitable(study)
    conditions, results = list(study.conditions.all()), []
    gap = timedelta(days=_retest_days(study))
    for done, condition in enumerate(conditions):
        setup = _setup(condition)
        affordable = CARDS_PER_CONDITION // max(setup.protocol.cards + len(setup.deck.quiz), 1)
        count = learners or max(FEWEST_LEARNERS, min(MOST_LEARNERS, affordable))
        scores = []
        for history in simulate(starter(setup.deck), setup, count, gap):
            answers = np.array([event.correct for event in history if event.quiz])
            scores.append(100 * answers.reshape(2 if gap else 1, -1).mean(axis=1))
            report((done + len(scores) / count) / len(conditions), f"Simulating {condition.name}")
        for own, delayed in zip(np.transpose(scores), (False, True), strict=False):
            figures = float(own.mean()), float(own.std(ddof=1))
            results.append(
                Simulated(condition.name, count, *figures, _is_the_papers(setup) and not delayed, delayed)
            )
    return sorted(results, key=attrgetter("delayed"))


def _retest_days(study: Study) -> float:
    occasions = study.itinerary(study.design.conditions[0].name).occasions
    return next((each.after_days for each in occasions if each.name == DELAYED), 0)


def _setup(condition: Condition) -> Setup:
    protocol = Protocol(**condition.protocol)
    deck = store.load(condition.deck_version_id).facing(protocol.direction)
    return Setup(deck, protocol, SEED, Plan(model=condition.model))


def _is_the_papers(setup: Setup) -> bool:
    same_deck = setup.deck.items == bundled.bundled_deck("verbs").items
    return (
        same_deck
        and replace(setup.protocol, show_knowledge=True, grading=PAPER.grading, show_columns=True).to_json()
        == PAPER.to_json()
    )
