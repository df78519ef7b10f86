"""A list of words with their articles or pronouns is no table of persons."""

import pytest

from cards.importing import grammar
from cards.importing.reading import read_deck


@pytest.mark.parametrize(
    "listed",
    [
        "la casa,house;el perro,dog;la mesa,table;el libro,book;la llave,key;el pan,bread",
        "el perro,dog;el libro,book;el pan,bread;la llave,key;el río,river",
        "la casa,house;il cane,dog;il libro,book;la porta,door;il pane,bread",
        "to speak,hablar;I speak,hablo;you speak,hablas;to eat,comer;I eat,como;we eat,comemos",
        "danke,thanks;ich bin,I am;du bist,you are;bitte,please;er ist,he is;wir sind,we are",
    ],
)
def test_each_line_is_one_card(listed, tmp_path):
    lines = listed.split(";")
    (path := tmp_path / "words.csv").write_text("\n".join(lines), encoding="utf-8")
    deck = read_deck(path)
    assert [f"{item.prompt},{item.answer}" for item in deck.items] == lines


@pytest.mark.parametrize(
    "label", ["il, elle, on", "je/j'", "que je", "tú (informal)", "you all", "he or she", "you plural"]
)
def test_a_tables_labels_still_name_persons(label):
    assert grammar.names_a_person(label) and not grammar.is_phrase(label)
