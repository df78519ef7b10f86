from datetime import date

import pytest

from cards.errors import InputError
from tests.decks.files import BASIC, CLOZE, GENERATIONS, collection, package, pairs, read, workbook, zipped


@pytest.mark.parametrize("generation", GENERATIONS)
def test_a_package_gives_an_item_for_each_note_or_deletion(generation):
    notes = [
        (0, "gato[sound:g.mp3]", "<b>cat</b>"),
        (1, "{{c1::Yo}} {{c2::soy}}", "extra"),
        (0, "oso", "bear"),
    ]
    content = package(notes, (BASIC, CLOZE), generation)
    assert pairs(content) == [("gato", "cat"), ("[...] soy", "Yo"), ("Yo [...]", "soy"), ("oso", "bear")]
    assert "(g.mp3): not among the files" in read(content)[1].warnings[0]


def test_the_newest_collection_wins():
    members = {name: collection([(0, name, "x")]) for name in GENERATIONS[:2]}
    assert pairs(zipped(members)) == [("collection.anki21", "x")]


@pytest.mark.parametrize("generation", GENERATIONS)
def test_the_authors_template_decides_the_sides(generation):
    note_type = (["A", "B", "C"], "{{#A}}{{/A}}{{furigana:C}}", "{{FrontSide}}{{B}}")
    content = package([(0, "neko", "cat", "猫")], [note_type], generation)
    assert pairs(content) == [("猫", "cat")]
    assert pairs(content, answer="A") == [("猫", "neko")]


def test_a_workbook():
    content = workbook(
        Notes=[["Read me"]],
        Words=[
            ["Week one"],
            [],
            ["Word", "Meaning"],
            ["uno", 1],
            ["medio", 0.5],
            ["hoy", date(2020, 1, 2)],
        ],
        More=[["gato", "cat"]],
    )
    assert pairs(content) == [("uno", "1"), ("medio", "0.5"), ("hoy", "2020-01-02")]
    assert "only this one of Notes, Words, More" in read(content)[1].read_as[0]
    assert pairs(content, sheet="more") == pairs(content, sheet="3") == [("gato", "cat")]
    with pytest.raises(InputError, match=r"no sheet is named Verbs\. The sheets are Notes"):
        read(content, sheet="Verbs")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"photo.jpg": "x"}), "neither a workbook nor an Anki package"),
        (zipped({"collection.anki21b": "not zstd"}), "damaged"),
        (zipped({"collection.anki2": "not a database" * 20}), "damaged"),
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
        (package([(0, "a", "b")])[:200], "cut short"),
        (package([]), "no cards"),
    ],
    ids=range(6),
)
def test_a_refusal_names_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)
