import copy

import numpy as np
import pytest

from models_pkt.events import EX, MC, TP
from models_pkt.personal import PersonalModel, starter
from models_pkt.planning.appraisal import ChoiceScope, appraise
from models_pkt.planning.associating import by_associations
from models_pkt.planning.kinds import open_kinds, quotas, readiest_kind
from models_pkt.planning.outlook import Outlook
from models_pkt.planning.terms import FeedbackRules, Horizon
from models_pkt.recall.record import DAY
from tests.pkt.logs import DECK, log, row

ITEMS = np.arange(len(DECK.items))
RULES = FeedbackRules(options=4, retry_chance=0.5, reveal_chance=0.5, choice_reveal_chance=0)
WRONG_OPTIONS = ~np.eye(len(ITEMS), dtype=bool)


@pytest.fixture(scope="module")
def learner():
    return starter(DECK).associations.learner(each for each in log(1) if each.phase == "train")


def knowledge_after(learner, card, horizon=5):
    learner = copy.deepcopy(learner, {id(learner.model): learner.model})
    types = learner.types
    learner.observe(card)
    learner.types = types  # a gain is what is learned, and not what is found out
    return Outlook(learner, ITEMS, horizon - 1).chance_later.mean()


def test_the_outlook_is_the_models_own_prediction(learner):
    outlook, every = Outlook(learner, ITEMS, 0), learner.deck.every_answer
    typed = [learner._chances(item, TP, every, False) for item in ITEMS]
    assert pytest.approx(np.array(typed), abs=0.005) == outlook.responses(TP).T
    quiz = [learner.chance(item, TP, every, quiz=True) for item in ITEMS]
    assert outlook.chance_later == pytest.approx(quiz, abs=0.005)
    options = (ITEMS[:, None] + [0, 1, 7]) % len(ITEMS)
    chosen = [learner._chances(item, MC, options[item], False) for item in ITEMS]
    assert pytest.approx(np.array(chosen), abs=0.005) == outlook.responses(MC, options.T[:, None])[:, 0].T


def test_first_order_gains_follow_what_examples_really_add(learner):
    outlook = Outlook(learner, ITEMS, 5)
    exact = [knowledge_after(learner, row("EX", item.prompt)) for item in DECK.items]
    gains = by_associations(outlook, RULES, WRONG_OPTIONS).gain[:, EX]
    assert np.corrcoef(gains, exact)[0, 1] > 0.9
    assert 0.5 < gains.mean() / (np.mean(exact) - outlook.chance_later.mean()) < 2


def test_first_order_gains_follow_what_errors_really_add(learner):
    prompt, wrong = DECK.items[0].prompt, DECK.items[1:]
    exact = [knowledge_after(learner, row("TP", prompt, item.answer)) for item in wrong]
    assert np.corrcoef(Outlook(learner, ITEMS, 5).gain_if_refuted()[1:, 0], exact)[0, 1] > 0.9


def test_a_question_is_worth_more_when_its_answer_will_be_revealed(learner):
    outlook = Outlook(learner, ITEMS, 5)
    usual = by_associations(outlook, RULES, WRONG_OPTIONS).gain.mean(axis=0)
    told = by_associations(outlook, FeedbackRules(4, 0.5, 1, 1), WRONG_OPTIONS).gain.mean(axis=0)
    assert (told > usual).tolist() == [False, True, True]


def traced(trust, rows=None):
    shipped = starter(DECK)
    model = PersonalModel(shipped.recall, shipped.associations, None if trust is None else np.array(trust))
    return model.learner([each for each in log(1) if each.phase == "train"] if rows is None else rows)


def appraised(state, seconds=0, idle=0, rules=RULES):
    scope = ChoiceScope(ITEMS, WRONG_OPTIONS, ITEMS)
    return appraise(
        state, scope, state.recall.traces.clock + idle, Horizon(0 if seconds else 5, seconds), rules
    )


@pytest.mark.parametrize("trust", [None, (0, 0.8, 0.8), (0, 0.8, 0), (0, 0.3, 0.5)])
def test_the_chances_of_cards_are_the_whole_models(trust):
    state = traced(trust)
    found = appraised(state)
    typed = [state.chance(item, TP, state.deck.every_answer) for item in ITEMS]
    chosen = [state.chance(item, MC, np.append(item, found.distractors.answers[item])) for item in ITEMS]
    assert pytest.approx(np.array([typed, chosen]), abs=0.005) == found.chance_right[:, [TP, MC]].T


def test_gains_are_mixed_as_the_chance_of_typing_is():
    recall, half, associations = (
        appraised(traced(trust)).gain[:, EX] for trust in ((0, 0, 0), (0, 0, 0.5), None)
    )
    assert recall != pytest.approx(associations, abs=1e-3)
    assert half == pytest.approx((recall + associations) / 2, abs=1e-6)
    tomorrow = [appraised(traced(trust), DAY).gain[:, EX] for trust in ((0, 0, 0), (0, 0.8, 0.8))]
    assert tomorrow[0] == pytest.approx(tomorrow[1])


def test_recalls_gain_is_what_a_card_adds_tomorrow_with_form_held_still():
    def tomorrow(state, card=None):
        state, form = copy.deepcopy(state, {id(state.model): state.model}), state.recall.form.sums.copy()
        if card:
            state.observe(card)
        state.recall.form.sums, state.recall.traces.cards = form, 100
        return 1 / (1 + np.exp(-state.recall.log_odds(ITEMS, state.recall.traces.clock + DAY)))

    state = traced((0, 0, 0))
    state.recall.traces.cards = 100
    found, before = appraised(state, DAY, rules=RULES._replace(reveal_chance=1)), tomorrow(state)
    for item, right, gain in zip(DECK.items, found.chance_right[:, TP], found.gain, strict=True):
        shown, typed, missed = (
            tomorrow(state, card) - before
            for card in (
                row("EX", item.prompt),
                row("TP", item.prompt, item.answer),
                row("TP", item.prompt, "", revealed=True),
            )
        )
        assert (typed > 1e-4).sum() > 1  # other forms gain too
        exact = shown.mean(), (right * typed + (1 - right) * missed).mean()
        assert gain[[EX, TP]] == pytest.approx(exact, rel=0.05, abs=2e-4)


def test_after_a_week_cards_are_harder_and_less_is_known():
    state = traced((0, 0, 0), [row("TP", item.prompt, item.answer) for item in DECK.items])
    today, later = (appraised(state, DAY, idle) for idle in (0, 7 * DAY))
    assert (later.chance_right[:, TP] < today.chance_right[:, TP]).all()
    assert later.knowledge < today.knowledge


def test_a_few_types_stand_well_for_all(learner):
    few, every = (by_associations(Outlook(learner, ITEMS, 5, n), RULES, WRONG_OPTIONS) for n in (8, None))
    assert np.corrcoef(few.gain.ravel(), every.gain.ravel())[0, 1] > 0.97
    assert few.chance_right[:, TP] == pytest.approx(every.chance_right[:, TP], abs=0.04)


def test_the_kind_is_that_whose_best_card_stands_out():
    assert readiest_kind(np.array([[5, 1, -np.inf], [6, 3, -np.inf]]), np.array([5.5, 2, 0])) == MC


@pytest.mark.parametrize("cards", [1, 2, 10, 35])
@pytest.mark.parametrize("shares", [(0.25, 0.41, 0.34), (0, 0, 1), (0.2, 0.8, 0)])
def test_even_a_greedy_chooser_ends_on_the_shares(shares, cards):
    shown = []
    for _ in range(cards):
        shown.append(int(np.flatnonzero(open_kinds(shares, cards, shown))[0]))
    counts = np.bincount(shown, minlength=3)
    assert counts.tolist() == quotas(shares, cards).tolist()
    assert abs(counts - np.array(shares) * cards).max() < 1
