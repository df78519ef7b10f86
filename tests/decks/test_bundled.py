from dataclasses import replace

import pytest

from cards import bundled
from cards.bundled import bundled_deck
from cards.deck import PRODUCTION
from cards.exporting import deck_csv
from cards.grading import grade
from cards.grammar import OTHER, analyse
from cards.importing import read_deck
from tests.decks.files import read


def forms(name, lemma, *tags):
    items = bundled_deck(name).items
    return [item.prompt for item in items if item.lemma == lemma and set(tags) <= set(item.tags)]


def accepts(deck, prompt, typed):
    return grade(deck, deck.index_of[prompt], typed).correct


@pytest.mark.parametrize("name", bundled.PUBLIC)
def test_it_has_distinct_prompts_and_survives_an_export(name):
    deck = bundled_deck(name)
    assert len(deck.index_of) == len(deck.items)
    assert read(deck_csv(deck))[0].items == deck.items


@pytest.mark.parametrize("name", ["spanish", "latin"])
def test_a_few_hundred_forms_with_tags_that_can_be_explained(name):
    items = bundled_deck(name).items
    assert len(items) > 250
    assert all(item.lemma and item.tags and OTHER not in analyse(item.tags) for item in items)


def test_the_papers_deck_is_the_one_that_its_learners_saw(shared):
    seen = read_deck(shared / "learners/verbs-deck.csv").items
    assert set(bundled_deck("verbs").items) == {replace(item, columns=()) for item in seen}


def test_spanish_forms():
    assert " ".join(forms("spanish", "vivir", "PRS")) == "vivo vives vive vivimos vivís viven"
    assert " ".join(forms("spanish", "hacer", "PST")) == "hice hiciste hizo hicimos hicisteis hicieron"
    assert " ".join(forms("spanish", "poner", "FUT", "SG")) == "pondré pondrás pondrá"


def test_latin_forms():
    assert forms("latin", "rēx", "SG") == ["rēx", "ad rēgem", "rēgis", "rēgī", "cum rēge"]
    assert forms("latin", "urbs", "GEN") == ["urbis", "urbium"]


@pytest.mark.parametrize(
    ("name", "prompt", "meanings"),
    [
        ("spanish", "fue", ["he went", "she was"]),
        ("spanish", "hablamos", ["we speak", "we spoke"]),
        ("latin", "puellae", ["of the girl", "for a girl", "girls"]),
    ],
)
def test_a_form_with_several_meanings_accepts_each(name, prompt, meanings):
    assert all(accepts(bundled_deck(name), prompt, meaning) for meaning in meanings)


@pytest.mark.parametrize(
    ("name", "prompt", "typed", "correct"),
    [
        ("spanish", "I am", "soy", True),
        ("spanish", "I am", "estoy", True),
        ("spanish", "he spoke", "habló", True),
        ("spanish", "he spoke", "hablo", False),
        ("spanish", "I was", "fui", True),
        ("spanish", "you speak", "habláis", True),
        ("spanish", "you all speak", "hablas", False),
        ("latin", "for the king", "regi", True),
        ("latin", "for the king", "regis", False),
    ],
)
def test_production(name, prompt, typed, correct):
    assert accepts(bundled_deck(name).facing(PRODUCTION), prompt, typed) is correct


def test_production_offers_the_accented_letters():
    assert bundled_deck("spanish").facing(PRODUCTION).accented_letters == tuple("áéíó")
    assert bundled_deck("latin").facing(PRODUCTION).accented_letters == tuple("āēīōū")
