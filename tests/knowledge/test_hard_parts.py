"""What a learner or a class finds hard is the part that they miss, and not what shared its cards."""

from random import Random

import pytest

from cards.bundled import bundled_deck
from cards.kinds import TP
from cards.outcomes import Outcome
from knowledge.hard_parts import hard_parts
from students.history import TurnCount
from tests.playing import ANIMALS

SPANISH, LATIN = bundled_deck("spanish"), bundled_deck("latin")
REGULAR = ("hablar", "comer", "vivir", "trabajar", "beber", "tener")
BOTH_WAYS = pytest.mark.parametrize("direction", ["recognition", "production"])


def form(deck, index):
    return deck.paradigms.words(deck.items[index])[-1]


def found(deck, misses, wrong=lambda deck, index: "", items=None, noise=0.0, seed=0):
    """Each item is asked three times."""
    random, counts = Random(seed), []
    for index in list(items or (at for at, item in enumerate(deck.items) if item.lemma in REGULAR)) * 3:
        if misses(index) or random.random() < noise:
            response = wrong(deck, index)
            counts.append(
                TurnCount(0, index, TP, response, Outcome.WRONG if response else Outcome.PASSED, 1, None)
            )
        else:
            counts.append(TurnCount(0, index, TP, deck.items[index].answer, Outcome.RIGHT, 1, None))
    return list(hard_parts(deck, counts))


def another_form(deck, index):
    asked = deck.items[index]
    return next(
        item.answer for item in deck.items if item.lemma == asked.lemma and item.answer not in asked.answers
    )


def texts(parts):
    return [part.text for part in parts]


@BOTH_WAYS
@pytest.mark.parametrize(
    "wrong", [lambda *_: "", lambda *_: "no idea", lambda deck, index: deck.items[index + 1].answer]
)
def test_an_ending_is_named_and_not_the_verbs_that_carried_it(direction, wrong):
    deck = SPANISH.facing(direction)
    parts = found(deck, lambda index: deck.endings[index] == "as", wrong)
    assert parts == [("-as", "present second person singular", 6, 6)]


@BOTH_WAYS
@pytest.mark.parametrize("wrong", [lambda *_: "", lambda *_: "no idea", another_form])
def test_a_verb_is_named_and_not_its_endings(direction, wrong):
    deck = SPANISH.facing(direction)
    assert texts(found(deck, lambda index: deck.items[index].lemma == "comer", wrong)) == ["comer"]


@BOTH_WAYS
def test_a_stem_an_ending_and_an_irregular_form_are_told_apart(direction):
    deck = SPANISH.facing(direction)
    parts = found(deck, lambda at: form(deck, at).startswith(("beb", "tuve")) or deck.endings[at] == "aste")
    assert set(texts(parts)) == {"beber", "-aste", "tuve"}


def test_two_endings_are_not_blurred_into_what_they_share():
    parts = found(SPANISH, lambda index: SPANISH.endings[index] in ("as", "a"), items=range(7))
    assert set(texts(parts)) == {"-a", "-as"}


def test_a_whole_tense_or_form_is_named_as_such():
    assert texts(found(SPANISH, lambda index: "FUT" in SPANISH.items[index].tags)) == ["future"]
    parts = found(SPANISH, lambda index: SPANISH.items[index].tags == ("PRS", "2", "SG"))
    assert texts(parts) == ["-as, -es"]


@BOTH_WAYS
def test_a_latin_ending_is_named(direction):
    deck = LATIN.facing(direction)
    assert texts(found(deck, lambda index: deck.endings[index] == "ārum", items=range(80))) == ["-ārum"]


def test_a_word_list_names_words():
    assert found(ANIMALS, lambda index: index == 2, items=range(6)) == [("pez", "fish", 3, 3)]


@pytest.mark.parametrize("seed", range(10))
def test_stray_misses_do_not_hide_the_ending_or_bring_in_its_verbs(seed):
    parts = texts(found(SPANISH, lambda index: SPANISH.endings[index] == "as", noise=0.1, seed=seed))
    assert parts[0] == "-as" and not {"hablar", "trabajar"} & set(parts)


def test_nothing_stands_out_where_all_or_none_is_missed():
    assert found(SPANISH, lambda index: True) == found(SPANISH, lambda index: False) == []
