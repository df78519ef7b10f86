"""Whatever the bytes and choices, the result is a sound deck or an InputError."""

import csv
import io
import random
from contextlib import suppress
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cards.deck import Deck
from cards.errors import InputError
from cards.exporting import deck_csv
from cards.importing.items import fault
from cards.importing.markup import tidy
from cards.item import Item
from cards.tables import read_table
from tests.decks.files import BASIC, CLOZE, GENERATIONS, package, pairs, read, workbook, zipped

PIECES = [
    *'ab,;\t|"\n\r\\=# \0é猫א1-',
    *("prompt", "answer", "quiz", "lemma", "yo", "tú", "past", "N;SG", "9" * 30, "\ufeff", "\u2028", "sep="),
    *("{{c1::", "}}", "::", "<b>", "<!--", "&#0;", "&#xD800;", "[sound:a]", "#separator:", "#html:true"),
    *("#columns:", "#guid column:", "prompt,answer\n", "a,b\n"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
some = st.sampled_from(["", "", "", "1", "2", "1-3", "0", "answer", ",", '"', "\\n", "\r", "²", "]^", " "])
encodings = st.sampled_from(["", "", "", "utf-16", "utf-7", "cp1252", "idna", "unicode_escape", "hex", "\0"])
choices = st.fixed_dictionaries(
    {"encoding": encodings}
    | dict.fromkeys(("prompt", "answer", "separator", "row_separator", "alternatives"), some)
)
cells = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).map(tidy).filter(bool)


def assert_sound_or_refused(content, **chosen):
    with suppress(InputError):
        deck, _ = read(content, **chosen)
        assert deck.items and len(deck.index_of) == len(deck.items)
        assert not any(map(fault, deck.items))
        assert b"\0" not in deck_csv(deck).encode()


@settings(max_examples=400)
@given(texts | st.binary(max_size=60), choices | st.just({}))
def test_any_text(content, chosen):
    assert_sound_or_refused(content, **chosen)


@pytest.mark.parametrize("kind", [*GENERATIONS, "xlsx"])
def test_damaged_archives(kind):
    notes = [(0, "gato", "cat"), (1, "{{c1::Yo}} soy", "")]
    whole = workbook(Words=[["gato", "cat"]]) if kind == "xlsx" else package(notes, (BASIC, CLOZE), kind)
    archive, generator = ZipFile(io.BytesIO(whole)), random.Random(0)
    members = {name: archive.read(name) for name in archive.namelist()}

    def damaged(content):
        content = bytearray(content)
        for position in generator.sample([n for n, byte in enumerate(content) if byte], 2):
            content[position] = generator.randrange(256)
        return bytes(content)

    for _ in range(60):
        name = generator.choice(list(members))
        assert_sound_or_refused(damaged(whole))
        assert_sound_or_refused(zipped(members | {name: damaged(members[name])}))


@settings(max_examples=150)
@given(
    st.dictionaries(cells, st.tuples(st.lists(cells, min_size=1, max_size=3, unique=True), cells), min_size=1)
)
def test_an_export_imports_back(rows):
    items = tuple(Item(prompt, tuple(answers), lemma) for prompt, (answers, lemma) in rows.items())
    assert read(deck_csv(Deck(items)))[0].items == items


words = st.text("bcñ猫א ,;\"'", min_size=1, max_size=8).map(tidy).filter(bool)


@given(st.dictionaries(words, words, min_size=1), st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]))
def test_any_spreadsheets_csv(rows, separator, ending):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=ending).writerows([("Front", "Back"), *rows.items()])
    assert pairs(out.getvalue()) == list(rows.items())


@settings(max_examples=150)
@given(texts)
def test_any_table(text):
    with suppress(InputError):
        for row in read_table(io.BytesIO(f"prompt,answer\n{text}".encode()), "table", ["prompt", "answer"]):
            assert set(row.cells) == {"prompt", "answer"}
            assert "\0" not in "".join(row.cells.values())
