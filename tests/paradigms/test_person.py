"""Simulated people, and the scheduler that serves them, with no database."""

from datetime import UTC, datetime, timedelta
from random import Random
from statistics import fmean

import pytest

from cards.bundled import bundled_deck
from cards.kinds import TP
from cards.outcomes import Outcome
from cards.policies import Plan, Setup
from cards.protocol import Protocol
from cards.questions import Question
from cards.steps import Turn
from knowledge.planning.weakest import Weakest
from studies.bots.person import SimulatedPerson, answer_to
from studies.design.sampling import sample_people
from studies.schema import Design

DECK = bundled_deck("template-feedback")
TRIALS = {
    "type": {"respond": "type"},
    "backward": {"respond": "type", "direction": "production"},
    "flip": {"respond": "flip"},
}


def score(trial, rounds, days):
    study = {"name": "study", "trial": trial, "rounds": rounds}
    visits = [
        {"name": "first", "blocks": [study, {"name": "thanks", "text": "Thank you"}]},
        {"name": "later", "after_days": days, "blocks": [{"name": "test", "role": "test", "trial": trial}]},
    ]
    about = {"format": 2, "title": "T", "consent": "C", "conditions": [{"name": "all"}]}
    design = Design.parse(about | {"trials": TRIALS, "visits": visits})
    crowd = sample_people(design, {"all": DECK}, 5, SimulatedPerson)
    return fmean(each.turn.outcome.is_right for person in crowd for each in person.visits[1].cards)


@pytest.mark.slow
@pytest.mark.parametrize("trial", ["type", "backward", "flip"])
def test_people_learn_from_cards_and_forget_between_visits(trial):
    fresh = score(trial, rounds=4, days=0)
    assert fresh > score(trial, rounds=0, days=0) + 0.1
    assert fresh > score(trial, rounds=4, days=300) + 0.1


@pytest.mark.parametrize(
    "settings",
    [
        {"options": ("No", "Yes"), "accept": ("Yes",)},
        {"kind": "number", "accept": ("..12",)},
        {"kind": "number", "accept": ("1990..2005",)},
        {"kind": "text", "accept": ("purple",)},
    ],
)
def test_a_question_is_answered_so_as_to_pass(settings):
    question = Question("Well?", "q", **settings)
    assert all(question.passes(answer_to(question, Random(seed))) for seed in range(5))


def asked(item, day, right=True):
    at = datetime(2030, 1, 1, tzinfo=UTC) + timedelta(days=day, seconds=10 * item)
    told = (DECK.items[item].answer, Outcome.RIGHT, "correct") if right else ("", Outcome.PASSED, "incorrect")
    return Turn(1, 1, "train", TP, item, (), *told, served_at=at, answered_at=at + timedelta(seconds=5))


def scheduled(pool, earlier, turns=()):
    setup = Setup(DECK, Protocol(policy="weakest"), 0, Plan(pool=pool))
    setup = Setup(DECK, setup.protocol, 0, Weakest.plan(setup, earlier))
    return Weakest(setup, earlier).choose(turns, Random(0)).item


@pytest.mark.parametrize(("weak", "strong"), [(0, 1), (1, 0)])
def test_the_scheduler_asks_what_was_learned_longest_ago_or_missed(weak, strong):
    now = asked(9, 31)
    assert scheduled([0, 1], [asked(weak, 0), asked(strong, 30), now]) == weak
    assert scheduled([0, 1], [asked(strong, 29), asked(weak, 30, right=False), now]) == weak


def test_the_scheduler_lets_an_item_rest_unless_it_has_no_other():
    earlier, missed = [asked(1, 0), asked(1, 1)], [asked(0, 2, right=False)]
    assert (scheduled([0, 1], earlier, missed), scheduled([0], earlier, missed)) == (1, 0)
