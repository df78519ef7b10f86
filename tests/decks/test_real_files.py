import json

import pytest

from cards.exporting import deck_csv
from cards.importing import Choices, import_file
from tests.decks.files import read

# Each file that reads, with the choices that its manifest entry says a person may make.
NAMED_CHOICES = {
    "anki-cloze-es.csv": {},
    "anki-txt-headers-pl.txt": {},
    "anki-txt-legacy-fr.txt": {},
    "apkg-anki2-ar-de.apkg": {},
    "apkg-anki21b-ru.apkg": {},
    "cp1252-de.csv": {"encoding": "cp1252"},
    "experiment-sw.csv": {},
    "jehle-wide-es.csv": {"prompt": "infinitive,mood_english,tense_english", "answer": "form_1s-form_3p"},
    "jlpt-ja.csv": {"prompt": "expression", "answer": "meaning"},
    "quizlet-custom-sep-en.txt": {"separator": "/////"},
    "semicolon-sections-la-de.csv": {},
    "stacked-tables-fr.csv": {},
    "unimorph-he.tsv": {},
    "wide-html-es.csv": {"prompt": "1", "answer": "3-8"},
}


@pytest.fixture(scope="module")
def manifest(shared):
    return {entry["file"]: entry for entry in json.loads((shared / "decks/manifest.json").read_bytes())}


@pytest.mark.parametrize(("name", "choices"), NAMED_CHOICES.items())
def test_it_reads_as_the_manifest_says(shared, manifest, name, choices):
    path, expected = shared / "decks" / name, manifest[name]
    deck = import_file(path, Choices(**choices)).deck
    assert len(deck.items) == len(deck.index_of) == expected["expected_items"]
    assert deck.items[0].prompt == expected["first_prompt"]
    assert " ".join(deck.items[0].answer.split())[:200] == expected["first_answer"][:200]
    assert import_file(path, Choices(encoding=choices.get("encoding", ""))).deck == deck
    assert read(deck_csv(deck))[0] == deck


def test_one_answer_column_of_a_wide_table(shared):
    deck = import_file(shared / "decks/wide-html-es.csv", Choices(prompt="1", answer="2")).deck
    assert len(deck.items) == 21
