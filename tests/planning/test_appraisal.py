import copy

import numpy as np
import pytest

from models_pkt.events import EX, MC, TP
from models_pkt.personal import starter
from models_pkt.planning.appraisal import FeedbackRules, appraise
from models_pkt.planning.kinds import open_kinds, quotas
from models_pkt.planning.outlook import Outlook
from tests.pkt.logs import DECK, log, row

ITEMS = np.arange(len(DECK.items))
RULES = FeedbackRules(options=4, retry_chance=0.5, reveal_chance=0.5, choice_reveal_chance=0)
WRONG_OPTIONS = ~np.eye(len(ITEMS), dtype=bool)


@pytest.fixture(scope="module")
def learner():
    return starter(DECK).learner(each for each in log(1) if each.phase == "train")


def knowledge_after(learner, card, horizon=5):
    learner = copy.deepcopy(learner, {id(learner.model): learner.model})
    types = learner.types
    learner.observe(card)
    learner.types = types  # a gain is what is learned, and not what is found out
    return Outlook(learner, ITEMS, horizon - 1).chance_later.mean()


def test_the_outlook_is_the_models_own_prediction(learner):
    outlook, every = Outlook(learner, ITEMS, 0), learner.deck.every_answer
    typed = [learner._chances(item, TP, every, False) for item in ITEMS]
    assert outlook.responses(TP) == pytest.approx(np.array(typed), abs=0.005)
    quiz = [learner.chance(item, TP, every, quiz=True) for item in ITEMS]
    assert outlook.chance_later == pytest.approx(quiz, abs=0.005)
    options = (ITEMS[:, None] + [0, 1, 7]) % len(ITEMS)
    chosen = [learner._chances(item, MC, options[item], False) for item in ITEMS]
    assert outlook.responses(MC, options[:, None])[:, 0] == pytest.approx(np.array(chosen), abs=0.005)


def test_first_order_gains_follow_what_examples_really_add(learner):
    outlook = Outlook(learner, ITEMS, 5)
    exact = [knowledge_after(learner, row("EX", item.prompt)) for item in DECK.items]
    gains = appraise(outlook, RULES, WRONG_OPTIONS).gain[:, EX]
    assert np.corrcoef(gains, exact)[0, 1] > 0.9
    assert 0.5 < gains.mean() / (np.mean(exact) - outlook.chance_later.mean()) < 2


def test_first_order_gains_follow_what_errors_really_add(learner):
    prompt, wrong = DECK.items[0].prompt, DECK.items[1:]
    exact = [knowledge_after(learner, row("TP", prompt, item.answer)) for item in wrong]
    assert np.corrcoef(Outlook(learner, ITEMS, 5).gain_if_refuted()[0, 1:], exact)[0, 1] > 0.9


def test_a_question_is_worth_more_when_its_answer_will_be_revealed(learner):
    outlook = Outlook(learner, ITEMS, 5)
    usual = appraise(outlook, RULES, WRONG_OPTIONS).gain.mean(axis=0)
    told = appraise(outlook, FeedbackRules(4, 0.5, 1, 1), WRONG_OPTIONS).gain.mean(axis=0)
    assert (told > usual).tolist() == [False, True, True]


@pytest.mark.parametrize("cards", [1, 2, 10, 35])
@pytest.mark.parametrize("shares", [(0.25, 0.41, 0.34), (0, 0, 1), (0.2, 0.8, 0)])
def test_even_a_greedy_chooser_ends_on_the_shares(shares, cards):
    shown = []
    for _ in range(cards):
        shown.append(int(np.flatnonzero(open_kinds(shares, cards, shown))[0]))
    counts = np.bincount(shown, minlength=3)
    assert counts.tolist() == quotas(shares, cards).tolist()
    assert abs(counts - np.array(shares) * cards).max() < 1
