import io
from random import Random

import numpy as np
import pytest

import models_pkt
from cards.bundled import bundled_deck
from models_pkt.events import EASY, EX, FLIP, HARD, MC, NO_RESPONSE, TP
from models_pkt.fitting import fit_histories
from models_pkt.personal import PersonalModel, starter
from models_pkt.recall import standing
from models_pkt.recall.features import MEMORY, memory_features
from models_pkt.recall.model import TERMS, Recall, RecallModel, RecallParameters
from models_pkt.recall.objective import RecallTable
from models_pkt.recall.training import RecallSample, fit_recall, neutral_prior
from tests.personal.living import DAY, HOUR, Life
from tests.pkt.logs import DECK
from tests.playing import ANIMALS

SPANISH = bundled_deck("spanish").facing("production")
DECKS = {"words": ANIMALS, "verbs": bundled_deck("verbs"), "spanish": SPANISH, "latin": bundled_deck("latin")}
PAUSES = (0, 0, 0, 0, 20, 600, 5 * HOUR, DAY, 9 * DAY, 200 * DAY)
any_deck = pytest.mark.parametrize("deck", DECKS.values(), ids=DECKS)


def wander(life, rng, cards, outcome=lambda item, rng: rng.random() < 0.6):
    """Any cards, in any order, with any pauses. Before each card, gives its item and whether it is a miss."""
    kinds = rng.choice([(EX, MC, TP), (EX, MC, TP, TP, FLIP), (FLIP,), (MC,)])
    for _ in range(cards):
        life.wait(rng.choice(PAUSES))
        item, kind = rng.randrange(min(10, len(life.deck.items))), rng.choice(kinds)
        right, others = (
            outcome(item, rng),
            set(life.deck.answer_of[:10].tolist()) - {life.deck.answer_of[item]},
        )
        given = NO_RESPONSE if kind == FLIP else rng.choice([NO_RESPONSE, *others])
        yield item, kind != EX and not right
        life.card(item, kind, right, given, seconds=rng.choice([1, 5, 40]))


def lived(deck, seed, cards=40, **how):
    life = Life(deck)
    list(wander(life, Random(seed), cards, **how))
    return life


@any_deck
def test_a_miss_never_raises_its_items_chance(deck):
    for seed in range(8):
        life, missed = Life(deck), None
        for item, is_miss in wander(life, Random(seed), 40):
            if missed:
                assert standing_after_last_card(life)[missed[0]] <= missed[1] + 1e-9
            missed = (item, life.chances()[item]) if is_miss else None


def standing_after_last_card(life):
    return life.chances(life.recall.traces.clock - life.recall.moment(life.now))


@any_deck
def test_an_item_always_missed_stands_below_one_never_missed(deck):
    for seed in range(12):
        life = lived(deck, seed, 4 + 3 * seed, outcome=lambda item, rng: item % 2)
        asked = {event.prompt for event in life.events if event.kind != EX}
        for chances in life.chances(), life.chances(90 * DAY):
            missed, known = ([chances[item] for item in asked if item % 2 == odd] for odd in (0, 1))
            assert max(missed, default=0) < min(known, default=1)


@any_deck
def test_chances_fall_with_time_and_never_rise_by_waiting(deck):
    for seed in range(6):
        life = lived(deck, seed)
        by_time = np.array([life.chances(after) for after in (0, 10, 300, HOUR, DAY, 60 * DAY, 3000 * DAY)])
        assert (np.diff(by_time, axis=0) <= 1e-12).all()
        last_right = [item for item, event in {e.prompt: e for e in life.events}.items() if event.correct]
        assert (by_time[-2, last_right] < by_time[0, last_right]).all()


def test_no_term_that_changes_with_time_can_rise_or_weigh_negatively():
    traces = lived(SPANISH, 1, 200).recall.traces
    reading = traces.read(np.arange(30))
    steps = np.diff(
        [memory_features(reading, traces.clock + after) for after in (0, 20, HOUR, 40 * DAY)], axis=0
    )
    changing = [term for term, moved in zip(MEMORY, steps.any(axis=(0, 1)), strict=True) if moved]
    assert (steps <= 0).all()
    assert len(changing) > 50 and {term.sign for term in changing} == {1}


def test_choosing_the_wrong_form_four_times_makes_it_the_weakest_cell():
    life = Life(SPANISH)
    hablas, habla = life.item("hablas"), life.item("habla")
    for kind in EX, MC, MC, MC, MC:
        for item in range(6):
            life.card(item, kind, item != hablas, int(life.deck.answer_of[habla]))
    for chances in life.chances(), life.chances(DAY):
        assert chances[hablas] < 0.3 and chances[hablas] < np.delete(chances[:6], hablas).min() / 2


def after_a_review_of(answer, right):
    life = Life(SPANISH)
    items = [life.item(each) for each in ("trabajó", "habló", "hablo", "hablamos", "trabajan")]
    life.teach(items)
    for gap in 1, 3:
        life.wait(gap * DAY)
        for item in items:
            life.card(item, seconds=9)
    life.wait(DAY)
    life.card(life.item(answer), right=right)
    return life.days_to_review(life.item("trabajó"), target=0.95)


def test_an_answer_moves_the_reviews_of_the_forms_with_its_ending():
    """*Hablo* has the stem of *habló* and another ending, so the difference is the ending's."""
    assert after_a_review_of("habló", True) > 1.1 * after_a_review_of("hablo", True)
    assert after_a_review_of("habló", False) < 0.95 * after_a_review_of("hablo", False)


def test_cramming_puts_no_review_far_off():
    life = Life(ANIMALS)
    for _ in range(100):
        life.card(0, seconds=1)
    assert life.days_to_review(0, target=0.7) <= 2


def test_gaps_grow_for_a_learner_who_remembers_and_a_miss_brings_the_item_back():
    life, gaps = Life(ANIMALS), []
    life.teach(range(4))
    for _ in range(6):
        gaps.append(max(1, life.days_to_review(0)))
        life.wait(gaps[-1] * DAY)
        for item in range(4):
            life.card(item)
    assert gaps == sorted(gaps) and gaps[-1] > 30
    life.card(0, right=False)
    assert life.days_to_review(0) == pytest.approx(0.5)


def test_an_item_is_due_when_its_chance_falls_to_the_target():
    life = Life(ANIMALS)
    life.teach(range(4))
    for gap in 1, 4, 9:
        life.wait(gap * DAY)
        life.card(0)
    for target in 0.9, 0.95:
        assert life.chances(life.days_to_review(0, target) * DAY)[0] == pytest.approx(target, abs=1e-3)


def test_speed_and_a_flips_own_grade_count():
    def tomorrow(kind, **how):
        life = Life(ANIMALS)
        life.card(0, kind, **how)
        return life.chances(DAY)[0]

    assert tomorrow(TP, seconds=2) > tomorrow(TP, seconds=30)
    assert (
        tomorrow(FLIP, graded=EASY)
        > tomorrow(FLIP)
        > tomorrow(FLIP, graded=HARD)
        > tomorrow(FLIP, right=False)
    )


def test_a_right_second_try_is_no_knowledge():
    life = Life(ANIMALS)
    life.card(0, EX)
    before = life.chances()[0]
    life.card(0, MC, right=False, given=1, revealed=False)
    life.card(0, MC, attempt=2)
    assert life.chances()[0] <= before


@any_deck
def test_events_at_once_and_a_stored_state_give_what_events_one_by_one_do(deck):
    life = lived(deck, 3)
    half = life.model.recall.start()
    half.extend(life.events[:25])
    resumed = Recall.from_arrays(life.model.recall, half.as_arrays())
    resumed.extend(life.events[25:])
    for name, array in life.recall.as_arrays().items():
        assert resumed.as_arrays()[name] == pytest.approx(array)


@any_deck
def test_a_whole_history_is_predicted_as_it_is_card_by_card(deck):
    life = Life(deck)
    life.teach(range(3))
    list(wander(life, Random(0), 20))
    asked = [event.kind != EX for event in life.events]
    by_card = super(PersonalModel, life.model).chances(life.events)
    assert life.model.chances(life.events)[asked] == pytest.approx(by_card[asked])


def test_a_prediction_reads_nothing_of_its_own_answer():
    life = lived(SPANISH, 2)
    life.card(3)
    *earlier, last = life.events
    timed_out = last._replace(response=NO_RESPONSE, revealed=True, seconds=60, answered_at=None)
    assert life.model.chances([*earlier, timed_out])[-1] == life.model.chances(life.events)[-1]


def test_rows_without_times_or_out_of_order_lose_nothing():
    life = Life(ANIMALS)
    life.card(0, served_at=None, answered_at=None)
    life.card(1)
    life.wait(-DAY)
    life.card(2)
    assert 0.6 < life.chances()[:3].min() <= life.chances()[:3].max() < 1


def forgetful(seed, half_life, hard=0):
    life, rng = Life(DECK), Random(seed)
    life.teach(range(8))
    for item in rng.sample(range(8), 8) * 2:
        life.wait(rng.choice([0, DAY]))
        last = next(event for event in reversed(life.events) if event.prompt == item).answered_at
        life.card(
            item, right=item != hard and rng.random() < 0.5 ** ((life.now - last).total_seconds() / half_life)
        )
    return life.events


def test_a_fit_learns_how_fast_its_learners_forget_and_which_item_is_hard():
    deck, found = starter(DECK).deck, []
    for half_life in DAY / 2, 60 * DAY:
        sample = RecallSample(deck, [forgetful(seed, half_life) for seed in range(12)])
        (parameters,) = fit_recall([sample], neutral_prior())
        assert all(term.sign * weight >= 0 for term, weight in zip(TERMS, parameters.weights, strict=True))
        life = Life(
            DECK, PersonalModel(RecallModel(deck, parameters), starter(DECK).associations, np.zeros(3))
        )
        life.teach(range(8))
        found.append(life.chances(3 * DAY))
    assert found[0][1:8].max() < 0.4 and found[1][1:8].min() > 0.7
    assert found[1][0] < found[1][1:8].min() - 0.2


def test_a_log_of_flips_alone_fits_and_its_file_keeps_the_endings():
    life, rng = Life(SPANISH), Random(0)
    for _ in range(60):
        life.wait(rng.choice(PAUSES))
        life.card(rng.randrange(30), FLIP, rng.random() < 0.8)
    model = fit_histories(life.deck, [life.events], "personal")
    model.save(file := io.BytesIO())
    loaded = models_pkt.load(file)
    assert any(loaded.deck.endings) and loaded.chances(life.events) == pytest.approx(
        model.chances(life.events)
    )
    with pytest.raises(models_pkt.ModelError, match="nothing to fit"):
        fit_histories(life.deck, [life.events], "rng+vm")


def test_fitting_and_tracing_give_the_same_loss_and_the_slopes_are_its_own():
    lives, random = [lived(SPANISH, seed) for seed in range(4)], np.random.default_rng(0)
    deck, shipped = lives[0].deck, lives[0].model.recall.parameters
    weights, ease = shipped.weights + 0.1, random.normal(0, 0.3, shipped.ease.size)
    model, traced = RecallModel(deck, RecallParameters(weights, ease.reshape(-1, 2))), 0
    for life in lives:
        for event, log_odds in zip(life.events, model.start().extend(life.events).served, strict=True):
            traced += bool(event.grade) * (np.logaddexp(0, log_odds) - event.correct * log_odds)
    table = RecallTable(RecallSample(deck, [life.events for life in lives]))
    loss, by_weights, by_ease = table.loss_and_slopes(weights, ease)
    assert loss == pytest.approx(traced, rel=1e-5)
    step, ease_step = random.normal(0, 1e-3, len(weights)), random.normal(0, 1e-3, len(ease))
    up, down = (table.loss_and_slopes(weights + way * step, ease + way * ease_step)[0] for way in (1, -1))
    assert by_weights @ step + by_ease @ ease_step == pytest.approx((up - down) / 2, rel=1e-2)


def test_one_item_that_is_always_missed_does_not_hold_the_others_at_short_gaps():
    life = Life(SPANISH)
    life.teach(range(40, 60))
    for day in range(15):
        life.wait(DAY)
        for item in range(41, 60) if day in (0, 4, 14) else ():
            life.card(item)
        for _ in range(3):
            life.card(40, right=False)
    assert life.days_to_review(59) > 7


def test_gaps_grow_for_a_learner_whose_slips_keep_them_under_their_target():
    life, others = Life(SPANISH), range(1, 40)
    life.teach(range(40))
    for day in range(12):
        life.wait(DAY)
        for item in others:
            life.card(item, right=(item + day) % 3 > 0)
        life.card(0)
    assert life.chances(after=3 * DAY)[0] < 0.9
    assert life.days_to_review(0) > 5.9 > life.days_to_review(0, target=0.97)
    is_due = [
        standing.due_from_target(life.recall, np.array([0]), life.recall.moment(life.now) + days * DAY) <= 0.9
        for days in (5.9, 6.1)
    ]
    assert is_due == [False, True]
