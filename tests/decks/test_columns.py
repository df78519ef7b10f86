"""Which column is the answer, what the others are, and what the file says of its languages."""

import pytest

from cards.cells import Cell
from tests.decks.files import pairs, read


@pytest.mark.parametrize(
    "text",
    [
        "天\t天\ttiān\tsky\n書\t书\tshū\tbook\n心\t心\txīn\theart",
        "天,tian1,sky\n書,shu1,book\n心,xin1,heart",
        "天,tian,sky\n書,shu,book\n心,xin,heart",
        "하늘,haneul,sky\n책,chaek,book\n마음,maeum,heart",
        "небо,nyebo,sky\nкнига,kniga,book\nсердце,serdtse,heart",
        "天;てん;ten;sky\n書;しょ;sho;book\n心;こころ;kokoro;heart",
    ],
)
def test_the_prompt_again_or_its_reading_is_not_the_answer(text):
    deck, _ = read(text)
    assert [item.answer for item in deck.items] == ["sky", "book", "heart"]
    assert deck.with_prompt == ("reading",)


def test_a_bar_inside_words_is_not_the_separator():
    assert pairs("ab|fahren - leave\nauf|stehen - get up")[0] == ("ab|fahren", "leave")


def test_a_word_without_its_stress_marks_is_not_the_answer():
    assert pairs("во́да,вода,water\nнога́,нога,leg") == [("во́да", "water"), ("нога́", "leg")]


WORDS = "word,reading,meaning,example,condition\n読む,よむ,read,本を読む,A\n書く,かく,write,,B"


@pytest.mark.parametrize(
    ("choices", "early", "late"),
    [
        ({}, ("reading",), ("example",)),
        ({"prompt": "meaning", "answer": "word"}, (), ("reading", "example")),
        ({"answer": "reading"}, (), ("meaning", "example")),
    ],
)
def test_nothing_with_the_prompt_gives_the_answer_away(choices, early, late):
    deck, _ = read(WORDS, **choices)
    assert (deck.with_prompt, deck.after_answer) == (early, late)
    assert deck.items[1].cell("condition") == Cell("B")


def test_a_reading_is_hidden_where_the_answer_is_another_reading():
    assert read("prompt,answer,kana\n読む,yomu,よむ\n書く,kaku,かく")[0].with_prompt == ()


def test_no_column_is_taken_for_another():
    deck, _ = read("word,meaning,tags,note,Note,definition\ngato,cat,pets,a,b,c")
    assert deck.columns == ("prompt", "answer", "topics", "note", "Note 2", "definition 2")


def test_the_column_beside_a_deletion_follows_the_answer():
    deck, _ = read("{{c1::Yo}} soy\tstressed\n{{c1::Tú}} eres\t")
    assert deck.items[0].cell(*deck.after_answer) == Cell("stressed")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("読む,to read\n書く,to write", ("ja", "")),
        ("물,water\n불,fire", ("ko", "")),
        ("рыба,fish\nсыр,cheese", ("ru", "")),
        ("їжа,food\nніч,night", ("uk", "")),
        ("水,water\n火,fire", ("", "")),
        ("水,shuǐ,water\n火,huǒ,fire", ("zh", "")),
        ("α,alpha\nβ,beta", ("", "")),
        ("table,der Tisch\ndoor,die Tür", ("", "")),
    ],
)
def test_languages_come_from_letters_that_leave_no_doubt(text, codes):
    deck, _ = read(text)
    assert (deck.prompt_language, deck.answer_language) == codes


@pytest.mark.parametrize("header", ["prompt,answer\n", ""])
def test_a_deck_about_markup_is_read_as_written(header):
    rows = [("a rule", "<hr>"), ("# in Python", "a comment"), ("italics", "the <i> tag"), ("and", "&amp;")]
    assert pairs(header + "\n".join(map(",".join, rows))) == rows


def test_a_person_says_whether_tags_are_markup():
    assert pairs("bold,<b>x</b>") == [("bold", "x")]
    assert pairs("bold,<b>x</b>", html="no") == [("bold", "<b>x</b>")]
    assert "only HTML tags" in read("a,<b>x</b>\nb,<i>y</i>\nc,<hr>")[1].warnings[0]
    assert pairs("<html>,the root\n<p>,a paragraph")[0] == ("<html>", "the root")


def test_a_line_with_no_separator_is_named_or_joined():
    text = "tide\tthe rise\nand fall of the sea\nebb\tits fall\n# Fish\nray\t\n"
    assert read(text)[1].warnings[1].startswith("Skipped 1 row (2): the line has no separator")
    assert pairs(text, join_lines="yes") == [("tide", "the rise\nand fall of the sea"), ("ebb", "its fall")]
    assert pairs("a\tb\nc;;d\te", row_separator=";;") == [("a", "b\nc"), ("d", "e")]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_names_the_encoding(encoding):
    rows = [(f"ñu {n}", "😀") for n in range(3000)]  # more than is decoded at once
    assert pairs(("\ufeff" + "\r\n".join(map("\t".join, rows))).encode(encoding)) == rows


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (
            ",*DAR,to give\n,present,past\nyo,doy,di\ntú,das,diste\n,VER\n,present,past\nyo,veo,vi\ntú,ves,-",
            7,
        ),
        ("dar,present,past\nyo,doy,di\ntú,das,diste\nél,da,dio", 6),
        ("Saved,today\nBy,me\n\n,dar\n,<b>present</b>,potencial\nyo,doy,daría\ntú,das,\nél,da,", 4),
        ("present,ver,dar\nyo,veo,doy\ntú,ves,das\nél,ve,da", 6),
        ("dar,present\nyo,doy\ntú,das\n\nver,present\nyo,veo\ntú,ves", 4),
        (
            ",ver,,dar,\n,past,present,past,present\nyo,vi,veo,di,doy\ntú,viste,ves,diste,das\nél,vio,ve,dio,da",
            12,
        ),
    ],
)
def test_a_table_with_a_person_to_a_row(text, count):
    items = {item.answer: item for item in read(text)[0].items}
    das = items["das"]
    assert (das.prompt.lower(), das.lemma.lower(), das.tags) == (
        "dar (present, tú)",
        "dar",
        ("PRS", "2", "SG"),
    )
    assert len(items) == count


def test_a_table_of_cases_and_one_that_names_no_word():
    cases = "rosa,singular,plural\nnominative,rosa,rosae\naccusative,rosam,rosas\ngenitive,rosae,rosarum"
    assert pairs(cases)[2] == ("rosa (singular, accusative)", "rosam")
    assert pairs("Person,present,past\nyo,doy,di\ntú,das,diste\nél,da,dio")[0] == ("yo (present)", "doy")


@pytest.mark.parametrize("top", ["", "Pronouns\n", "Spanish,English\n"])
def test_a_list_of_pronouns_is_no_table(top):
    assert pairs(f"{top}yo,I\ntú,you\nél,he\nnosotros,we")[0] == ("yo", "I")


def test_a_synonym_deck_is_said_to_be_one():
    deck, report = read("word,answer,definition,high context\nwan,pale,ashen,A wan face\nglib,smooth,,")
    assert (deck.items[0].definition, deck.sentence_share) == ("ashen", 0.5)
    assert report.read_as[-1].startswith("Synonym cards")
    assert report.warnings[0].startswith("No sentence for glib.")


@pytest.mark.parametrize("top", ["dar,present,past,Remarks", "dar,present,past,English", ",dar,ver,Notes"])
def test_remarks_beside_a_tables_forms_are_shown_after_the_answer(top):
    deck, report = read(f"{top}\nyo,doy,di,irregular\ntú,das,diste,\nél,da,dio,also usted")
    assert [item.answer for item in deck.items] == ["doy", "di", "das", "diste", "da", "dio"]
    assert [item.cell(*deck.after_answer).text for item in deck.items[::2]] == ["irregular", "", "also usted"]
    assert report.read_as[-1].endswith("Also kept: note")


def test_a_reading_with_numbered_tones_is_not_the_answer():
    assert pairs("飲\tjam2\tdrink\n學校\thok6 haau6\tschool") == [("飲", "drink"), ("學校", "school")]
