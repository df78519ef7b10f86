"""Exports, and files that are imported over a deck."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from cards.cells import Cell
from cards.exporting import deck_csv
from cards.item import Item
from cards.updating import updated
from tests.decks.files import pairs, read

RICH = (
    "prompt,answer,lemma,tags,quiz,high_context,note,=sum\n"
    "書[か]く,write|pen,書く,V;PRS,true,,,<i>x</i>\n"
    "10<sup>3</sup>,\\(\\frac{1}{2}\\),,,,So it is,one<br>two,y\n"
)
PICTURE = f'<img src="{"a" * 64}.png">'


def over(deck, text, **choices):
    return updated(deck, *read(text, **choices), replacing=True)


def test_an_export_keeps_markup_columns_and_settings():
    chosen = {"title": "=1, 2", "answer_language": "pt-BR", "forgive_accents": True, "with_prompt": ("=sum",)}
    deck = replace(read(RICH)[0], after_answer=(), **chosen)
    header, first, *rest = deck_csv(deck).splitlines(keepends=True)
    assert read(deck_csv(deck))[0] == deck
    assert read("".join([header, *rest, first]))[0].title == "=1, 2"
    assert header.startswith("prompt,answer,") and rest[0].startswith("10³,1/2,")


PIECES = "a 書 [か] <b> </b> <br> <sup> <li> &lt; \\( \\) ^2 $ | \\ ' = [sound:a]".split()  # noqa: SIM905
fields = st.lists(st.sampled_from([*PIECES, " "]), max_size=6).map("".join)


@settings(max_examples=60)
@given(fields, fields, st.sampled_from(["yes", "no"]))
def test_whatever_was_read_is_exported_whole(answer, note, html):
    deck, _ = read(f"word\tmeaning\tnote\nq\ta{answer}\t{note}\nq\tb\t", html=html)
    assert read(deck_csv(deck))[0] == deck


def test_an_export_of_plain_text_from_an_earlier_release_stays_plain():
    export = "prompt,answer,melil_id\n書[か]く,\\\\(x\\\\),i0123456789\n&lt;b&gt;,&#91;sound:a],i0123456780\n"
    assert pairs(export) == [("書[か]く", "\\(x\\)"), ("<b>", "[sound:a]")]


def test_text_that_was_corrected_in_a_spreadsheet_overrules_its_markup():
    deck, report = read(deck_csv(read(RICH)[0]).replace("10³", "10⁴"))
    assert deck.items[1].cell("prompt") == Cell("10⁴")
    assert "differs from its _html column" in report.warnings[0]


def test_a_file_leaves_what_it_lacks():
    deck, _ = read(RICH)
    assert over(deck, "書く\twrite\n10³\t1/2") == over(deck, "prompt,answer\n書く,write\n10³,1/2") == deck
    corrected = over(deck, "prompt,answer,Note,example\n書く,to write,new,here")
    assert corrected.items[0] == replace(
        deck.items[0],
        answers=("to write", "pen"),
        columns=(*deck.items[0].columns, ("note", Cell("new")), ("example", Cell("here"))),
    )
    assert corrected.after_answer == ("note", "example")


def test_a_file_empties_the_columns_that_it_has():
    deck, _ = read(RICH)
    item = over(deck, "prompt,answer,tags,quiz,=sum,melil_id,prompt_html\n書く,write,,,,,").items[0]
    assert item == Item("書く", ("write",), "書く")


def test_a_corrected_side_keeps_its_picture():
    deck, _ = read("gatto,cat")
    deck = replace(deck, items=(replace(deck.items[0], prompt_html=f"<b>gatto</b>{PICTURE}"),))
    assert over(deck, "gato,cat").items[0].prompt_html == f"gato {PICTURE}"
