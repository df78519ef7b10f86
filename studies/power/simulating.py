"""A study's conditions, played by simulated learners."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from cards import bundled, store
from cards.errors import InputError
from cards.play import quiz_kind
from cards.policies import Setup
from cards.protocol import PAPER, Protocol
from studies.models import Condition, Study

# Long sessions get fewer learners, so that no condition takes more than a few minutes.
MOST_LEARNERS, FEWEST_LEARNERS, CARDS_PER_CONDITION = 400, 40, 20_000
SEED = 0


class Simulated(NamedTuple):
    """One simulated condition's quiz scores, as percentages."""

    name: str
    learners: int
    mean: float
    deviation: float
    calibrated: bool  # the deck and the cards are those on which the simulator was checked against people


def check_suitable(study: Study) -> None:
    for condition in study.conditions.all():
        setup = _setup(condition)
        deck, protocol = setup.deck, setup.protocol
        if not quiz_kind(setup).is_traced:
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
    return [list(row) for row in study.conditions.values_list("name", "deck_version", "protocol")]


def simulate_study(study: Study, report: Callable[[float, str], None], learners: int = 0) -> list[Simulated]:
    import numpy as np

    from knowledge.planning.rollout import simulate
    from models_pkt.personal import starter

    check_suitable(study)
    conditions, results = list(study.conditions.all()), []
    for done, condition in enumerate(conditions):
        setup = _setup(condition)
        affordable = CARDS_PER_CONDITION // max(setup.protocol.cards + len(setup.deck.quiz), 1)
        count = learners or max(FEWEST_LEARNERS, min(MOST_LEARNERS, affordable))
        scores = []
        for history in simulate(starter(setup.deck), setup, count):
            scores.append(100 * np.mean([event.correct for event in history if event.quiz]))
            report((done + len(scores) / count) / len(conditions), f"Simulating {condition.name}")
        mean, deviation = float(np.mean(scores)), float(np.std(scores, ddof=1))
        results.append(Simulated(condition.name, count, mean, deviation, _is_the_papers(setup)))
    return results


def _setup(condition: Condition) -> Setup:
    protocol = Protocol(**condition.protocol)
    return Setup(store.load(condition.deck_version_id).facing(protocol.direction), protocol, SEED)


def _is_the_papers(setup: Setup) -> bool:
    same_deck = setup.deck.items == bundled.bundled_deck("verbs").items
    return same_deck and replace(setup.protocol, show_knowledge=True).to_json() == PAPER.to_json()
