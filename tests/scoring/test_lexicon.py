import math

import numpy as np
import pytest

from scoring.features import extractor
from scoring.lexicon.graph import STAY
from scoring.lexicon.morphology import parts_of, same_family
from scoring.lexicon.thesaurus import thesaurus
from scoring.lexicon.vectors import read_table, unit, write_table
from scoring.lexicon.wordnet import wordnet
from scoring.pairs import Pair


@pytest.fixture(scope="module")
def graph():
    return extractor().graph


@pytest.mark.parametrize("near", ["glad", "joy", "happiness"], ids=["synonymy", "association", "morphology"])
def test_the_walk_follows_each_kind_of_edge(graph, near):
    assert graph.log_likelihood(["happy"], [near]) > graph.log_likelihood(["happy"], ["gravel"]) + 4


def test_an_unknown_word_is_joined_to_every_node_alike(graph):
    assert graph.log_likelihood(["happy"], []) == pytest.approx(-math.log(len(wordnet().words)), abs=0.05)


def test_the_papers_features_are_over_the_reference_words():
    def features(*references):
        return extractor().paper_features(Pair("limpid", "lucid", references))

    both, alone = features("clear", "wet"), [features("clear"), features("wet")]
    walks = [each["walk_mean"] for each in alone]
    assert (both["walk_max"], both["walk_min"], both["walk_mean"]) == pytest.approx((*walks, np.mean(walks)))
    assert both["lsa"] == pytest.approx(np.mean([each["lsa"] for each in alone]))
    assert alone[0]["lsa"] > alone[1]["lsa"]


@pytest.mark.parametrize(
    ("form", "lemma"), [("mice", "mouse"), ("hoping", "hope"), ("happiest", "happy"), ("churches", "church")]
)
def test_inflections_are_undone(form, lemma):
    assert lemma in wordnet().lemmas(form)


@pytest.mark.parametrize(
    ("word", "parts"), [("rainjacket", ["rain", "jacket"]), ("reheatable", ["reheat"]), ("xkqzvw", [])]
)
def test_an_unlisted_word_is_known_by_its_parts(word, parts):
    assert parts_of(wordnet(), word) == parts


def test_a_likeness_of_spelling_makes_no_family():
    assert same_family(wordnet(), "ameliorate", "amelioration")
    assert not same_family(wordnet(), "early", "ear")


def test_the_thesaurus_links_both_ways():
    book = thesaurus()
    limpid, clear, potato = (book.rows[word] for word in ("limpid", "clear", "potato"))
    assert clear in book.profile(limpid)
    assert limpid in book.profile(clear)
    assert potato not in book.profile(limpid)


def test_a_table_keeps_the_direction_of_its_vectors(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(50, 64)).astype(np.float32)
    write_table(tmp_path / "table.npz", [f"word {row}" for row in range(50)], vectors)
    rows, stored = read_table(tmp_path / "table.npz")
    assert rows["word 7"] == 7
    assert (stored * unit(vectors)).sum(axis=1).min() > 0.98


def test_meeting_in_the_middle_gives_the_five_step_walk(graph):
    number = wordnet().number
    where = np.equal(np.arange(len(number)), number["happy"]).astype(np.float32)
    for _ in range(5):
        where = STAY * where + (1 - STAY) * (where @ graph._step)
    expected = math.log(where[[number["cheer"], number["luck"]]].mean())
    assert graph.log_likelihood(["happy"], ["cheer", "luck"]) == pytest.approx(expected, abs=1e-3)


@pytest.mark.slow
def test_one_profile_is_a_row_of_them_all():
    book = thesaurus()
    profile = book.profile(book.rows["limpid"])
    row = book.profiles()[[book.rows["limpid"]]].toarray()[0]
    assert row[list(profile)] == pytest.approx(list(profile.values()), abs=1e-5)
