"""Features, updates and training, against what the paper says."""

import numpy as np
import pytest

import models_pkt
from benchmarks.fit.data import real_attempts
from cards.bundled import bundled_deck
from cards.deck import Deck
from cards.item import Item
from models_pkt.events import MC, NO_RESPONSE, OUTSIDE, TP, encode
from models_pkt.features import features_of
from models_pkt.fitting import Stopping
from models_pkt.lexicon import Lexicon
from models_pkt.model import Epoch
from models_pkt.paper.model import PaperModel
from models_pkt.paper.scheme import RIGHT, SHOWN, WRONG, Context, GateParameters, Scheme, steps_of
from models_pkt.paper.training import PENALTIES
from tests.pkt.logs import DECK, log, row

LEXICON = Lexicon.of(DECK)
FEATURES = features_of(LEXICON)
OPTIONS = ("I sing", "you sing", "I fly")


def halves(name):
    """A model whose every gate is one half."""
    scheme = Scheme.named(name)
    shape = scheme.gate_count, scheme.input_count, len(FEATURES)
    return PaperModel(name, LEXICON, GateParameters(np.zeros(shape[0]), np.zeros(shape)), 0)


def phi(answer):
    return np.isin(np.arange(len(FEATURES)), FEATURES.of_pair(0, LEXICON.answer_id(answer))).astype(float)


def test_the_papers_deck_has_its_4626_features():
    assert len(features_of(Lexicon.of(bundled_deck("verbs")))) == 4626


def test_a_pair_fires_phrase_word_morpheme_and_affix_features():
    fired = set(map(FEATURES.describe, FEATURES.of_pair(2, LEXICON.answer_id("I will sing"))))
    assert fired >= {
        "phrase: mo kanturo → I will sing",
        "word: kanturo → will",
        "morpheme: mo → 1",
        "prefix4: kant- → sing-",
        "suffix3-morpheme: -uro → FUT",
    }
    assert not any("PST" in feature for feature in fired)


@pytest.mark.parametrize("update", ["fg", "rg", "ng", "rng"])
def test_updates_are_those_of_table_2(update):
    true, chosen, other = map(phi, OPTIONS)
    expected = (true + chosen + other) / 3
    wrong = {"fg": -chosen, "rg": (true + other) / 2 - expected, "ng": expected - chosen}
    wrong["rng"] = (wrong["rg"] + wrong["ng"]) / 2

    def after(response):
        return halves(f"{update}+sm").learner([row("MC", "mo kanto", response, options=OPTIONS)]).weights

    np.testing.assert_allclose(after("you sing"), wrong[update] / 2, atol=1e-7)
    np.testing.assert_allclose(after("I sing"), (true if update == "fg" else true - expected) / 2, atol=1e-7)


def test_the_retention_gate_reads_the_context_before():
    model = halves("fg+cm")
    model.parameters.weights[1, 0] = 30  # nothing is forgotten after an EX card
    taught, other = row("EX", "mo kanto"), row("TP", "ti volas", "you fly")
    phrase = FEATURES.of_pair(0, 0)[0]

    assert model.learner([taught, other]).weights[phrase] == pytest.approx(0.5)
    assert model.learner([taught, other, other]).weights[phrase] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("attempt", "steps"),
    [
        (row("EX", "mo kanto"), [(0, False, Context(0, SHOWN, 18))]),
        (row("MC", "mo kanto", "I sing", options=OPTIONS), [(0, True, Context(MC, RIGHT, 3))]),
        (
            row("TP", "mo kanto", "you sing", revealed=True),
            [(1, True, Context(TP, WRONG, 18)), (0, False, Context(TP, SHOWN, 18))],
        ),
        (row("TP", "mo kanto", "", revealed=True), [(0, False, Context(TP, SHOWN, 18))]),
        (row("TP", "mo kanto", "banana"), []),
        (row("TP", "mo kanto", "you sing", phase="quiz", feedback="none"), [(1, True, None)]),
    ],
    ids=["example", "right", "reveal", "don't know", "outside the deck", "quiz"],
)
def test_what_a_row_scores_and_teaches(attempt, steps):
    assert list(steps_of(encode(LEXICON, attempt))) == steps


@pytest.mark.parametrize(
    ("response", "feedback", "expected"),
    [
        (" YOU  sing", "incorrect", 1),
        ("i sign", "correct", 0),
        ("I sing", "incorrect", OUTSIDE),
        ("banana", "incorrect", OUTSIDE),
        ("  ", "incorrect", NO_RESPONSE),
    ],
)
def test_a_response_is_read_as_the_tutor_judged_it(response, feedback, expected):
    assert encode(LEXICON, row("TP", "mo kanto", response, feedback=feedback)).response == expected


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"prompt": "hola"}, "“hola” is not in the deck"),
        ({"answer": "I fly"}, "and the deck with “I sing”"),
        ({"kind": "XX"}, "card kind “XX”"),
        ({"options": ("I fly", "you fly")}, "not among the options"),
        ({"options": ("I sing", "cat")}, "“cat” is not an answer"),
        ({"options": ("I sing", "i SING")}, "same answer twice"),
    ],
)
def test_a_row_that_does_not_suit_the_deck_is_named(changes, cause):
    with pytest.raises(models_pkt.ModelError, match=f"Learner L, card 1, attempt 1: .*{cause}"):
        models_pkt.fit(DECK, [row("MC", "mo kanto", "I sing")._replace(**changes)], "rng+vm")


def test_training_stops_when_the_held_out_loss_no_longer_falls():
    stopping = Stopping()
    stopped = [stopping.after(Epoch(1, loss)) for loss in [3, 2, 1.5, *[1.6] * Stopping.PATIENCE]]
    assert (stopped.index(True), stopping.best_epoch) == (len(stopped) - 1, 3)


def test_a_fit_learns_and_reports_its_progress():
    shares = []
    model = models_pkt.fit(DECK, log(20), "RNG + VM", progress=lambda share, note: shares.append(share))

    assert model.penalty in PENALTIES
    assert min(epoch.held_out for epoch in model.curve) < model.curve[0].held_out - 0.05
    assert shares == sorted(shares) and 0.5 < shares[-1] <= 1
    taught = model.learner([row("EX", "mo kanto")])
    assert taught.chance_right("mo kanto") > 3 * model.start().chance_right("mo kanto")


def test_items_may_share_an_answer():
    deck = Deck(tuple(Item(f"p{number}", (f"a{number % 5}",)) for number in range(8)))
    chances = models_pkt.fit(deck, log(4, deck=deck), "rng+cm").start().probabilities("p7")
    assert chances == pytest.approx({f"a{number}": 0.2 for number in range(5)})


def test_one_learner_is_enough_and_none_is_refused():
    assert models_pkt.fit(DECK, log(1), "rng+vm").curve == []
    with pytest.raises(models_pkt.ModelError, match="nothing to fit"):
        models_pkt.fit(DECK, [row("EX", "mo kanto")], "rng+vm")


@pytest.mark.slow
def test_the_real_learners_are_predicted_within_1_80_nats(shared):
    comparison = models_pkt.compare(bundled_deck("verbs"), real_attempts(), ["uniform", "rng+vm"], jobs=1)
    uniform, fitted = (own.cross_entropy.value for own in comparison.rows)
    assert uniform == pytest.approx(2.463, abs=0.002)
    assert fitted <= 1.80
