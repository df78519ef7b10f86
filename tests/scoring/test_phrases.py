"""Phrases and slips. None of these words' responses was fitted on."""

from importlib.resources import files

import numpy as np
import pytest

from scoring.lexicon.crude import crude_words
from scoring.methods import CURRENT
from scoring.model import ScoringModel
from scoring.pairs import Pair
from scoring.scorer import Scorer
from scoring.synonymy import is_close_synonym
from scoring.verdict import Note

CARDS = {
    "ameliorate": (("improve", "better"), "to make something bad better"),
    "impecunious": (("poor", "penniless", "broke"), "having little or no money"),
    "abstruse": (("obscure", "difficult", "complex"), "hard to understand"),
    "diffident": (("shy", "timid"), "lacking confidence in oneself"),
    "maladroit": (("clumsy", "awkward"), "lacking skill or grace"),
    "cajole": (("coax", "persuade"), "to talk someone into something with flattery"),
}


def pair(target, response):
    return Pair(target, response, *CARDS[target])


@pytest.mark.parametrize(
    ("target", "right", "opposite"),
    [
        ("ameliorate", "make things better", "make worse"),
        ("impecunious", "no money", "has money"),
        ("abstruse", "not easy to understand", "not hard to understand"),
        ("diffident", "lacking confidence", "full of confidence"),
    ],
)
def test_a_phrase_is_read_with_its_polarity(scorer, target, right, opposite):
    assert scorer.score(pair(target, right)).level >= 3
    assert scorer.score(pair(target, opposite)).note == Note.OPPOSITE


@pytest.mark.parametrize(
    ("target", "typed", "meant"),
    [
        ("maladroit", "akward", "awkward"),
        ("cajole", "coaks", "coax"),
        ("diffident", "timud", "timid"),
        ("impecunious", "nomoney", "no money"),
        ("maladroit", "award", ""),
    ],
)
def test_a_slip_is_corrected_toward_the_card_and_a_word_stays(offline, target, typed, meant):
    verdict = offline.score(pair(target, typed))
    assert (verdict.read_as, verdict.level >= 3) == (meant, bool(meant))


def test_a_misspelt_ending_is_mended_and_a_rare_form_stays(offline):
    assert offline.score(Pair("incipient", "begining", ("beginning",))).read_as == "beginning"
    assert offline.score(pair("cajole", "coaxes")).read_as == ""


def test_a_misspelt_opposite_is_not_drawn_to_the_answer(offline):
    verdict = offline.score(Pair("jocund", "unhapy", ("happy",)))
    assert (verdict.read_as, verdict.level) == ("unhappy", 1)
    assert offline.score(pair("diffident", "untimid")).read_as != "timid"


@pytest.mark.parametrize("typed", ["coaks", "fuk", "shitt", "bich", "pennis"])
def test_no_crude_word_is_offered(typed):
    assert crude_words().isdisjoint(CURRENT.rule_on(pair("abstruse", typed)).read_as.split())


@pytest.mark.slow
def test_format_1_does_not_show_the_crude_word_that_it_reads():
    model = ScoringModel.from_bytes((files("scoring.first") / "model.npz").read_bytes(), "")
    assert model.method.rule_on(pair("cajole", "coaks")).read_as in crude_words()
    assert Scorer(model, None).score(pair("cajole", "coaks")).read_as == ""


def test_texts_that_are_inferred_together_do_not_see_each_other(encoder):
    one, other = ("A man eats a pie.", "A man eats."), ("A man eats a pie.", "Nobody eats.")
    together = encoder.infer(one, other).logits
    assert together == pytest.approx(
        np.vstack([encoder.infer(each).logits for each in (one, other)]), abs=1e-3
    )
    assert together.argmax(axis=1).tolist() == [1, 0]


@pytest.mark.parametrize(("typed", "key"), [("large", "big"), ("begin", "to start"), ("sofa", "couch")])
def test_a_close_synonym_is_known(scorer, typed, key):
    assert is_close_synonym(scorer, typed, [key])


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        *[("small", "big"), ("cat", "dog"), ("monday", "tuesday"), ("four", "three"), ("red", "blue")],
        *[("bigger", "big"), ("hosue", "house"), ("I spoke", "I speak"), ("he speaks", "I speak")],
    ],
)
def test_what_is_only_of_a_kind_or_a_form_is_no_synonym(scorer, typed, key):
    assert not is_close_synonym(scorer, typed, [key])
