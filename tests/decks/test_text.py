import pytest

from cards.errors import InputError
from cards.item import Item
from tests.decks.files import pairs, read

ANIMALS = [("gato", "cat"), ("perro", "dog"), ("ñu", "gnu")]


def test_a_byte_order_mark_is_not_part_of_the_first_prompt():
    assert pairs("\ufeffgato,cat") == [("gato", "cat")]


def test_a_semicolon_in_one_answer_is_not_the_separator():
    assert pairs("ir,go; leave\nver,see") == [("ir", "go; leave"), ("ver", "see")]


def test_ankis_separator_line_is_honoured_when_a_spreadsheet_has_padded_it():
    assert pairs("#separator:Semicolon;;\nir,irse;go,leave;\nver,mirar;see,look;") == [
        ("ir,irse", "go,leave"),
        ("ver,mirar", "see,look"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "gato\tcat\r\nperro\tdog\r\nñu\tgnu\r\n",
        "gato;cat\rperro;dog\rñu;gnu",
        '"gato", "cat"\n"perro", "dog"\n"ñu", "gnu"',
        "gato - cat\nperro - dog\nñu - gnu",
        "gato = cat\n\n\nperro = dog\nñu = gnu",
        "gato/////cat\nperro/////dog\nñu/////gnu",
        "gato,cat;perro,dog;ñu,gnu;",
        "sep=;\ngato;cat\nperro;dog\nñu;gnu",
        "My animals\n\nPROMPT;Answer;;\ngato;cat;;\n;;;\nperro;dog;;\nñu;gnu;;",
        "answer,prompt\ncat,gato\ndog,perro\ngnu,ñu",
        "Spanish,English\ngato,cat\nperro,dog\nñu,gnu",
        "id,lesson,meaning,word\n1,a,cat,gato\n2,a,dog,perro\n3,b,gnu,ñu",
        "1,gato,cat\n2,perro,dog\n3,ñu,gnu",
        ",gato,cat\n,perro,dog\n,ñu,gnu",
        "### Pets\ngato;cat\nperro;dog\n### Wild\nñu;gnu",
        "| Front | Back |\n|---|---|\n| gato | cat |\n| perro | dog |\n| ñu | gnu |",
        "#guid column:1\n#deck column:2\nxa\tZoo\tgato\tcat\nxb\tZoo\tperro\tdog\nxc\tZoo\tñu\tgnu",
        "1. gato - cat\n2. perro - dog\n3. ñu - gnu",
        "Animals\n• gato: cat\n• perro: dog\n• ñu: gnu",
        "Spanish,English,gato,cat\nSpanish,English,perro,dog\nSpanish,English,ñu,gnu",
        "el;gato;cat\nel;perro;dog\nla;ñu;gnu",
        "gato,n.,cat\nperro,noun,dog\nñu,(m),gnu",
        "gato\t[gato]\tcat\nperro\t/pero/\tdog\nñu\t[ɲu]\tgnu",
        "**gato** - cat\n**perro** - dog\n**ñu** - gnu",
        "- **gato**: cat\n- **perro**: dog\n- **ñu**: gnu",
        '"gato,cat"\n"perro,""dog"""\n"ñu,gnu"',
        '"gato;cat",\r\n"perro;dog",\r\n"ñu;gnu",',
        "Column1,Column2\ngato,cat\nperro,dog\nñu,gnu",
        ",0,1\n0,gato,cat\n1,perro,dog\n2,ñu,gnu",
        "słowo;tłumaczenie\ngato;cat\nperro;dog\nñu;gnu",
        "Испанский;Английский\ngato;cat\nperro;dog\nñu;gnu",
        "es,ph,en,ex,lv,wt\ngato,[g],cat,x,1,n\nperro,[p],dog,y,1,n\nñu,[ɲ],gnu,z,2,n",
        "#guid column:1\n#notetype column:2\na\tBasic\tgato\tcat\nb\tCore\t7\tperro\tdog\nc\tBasic\tñu\tgnu",
        "Q,A\ngato,cat\nperro,dog\nñu,gnu",
        "Question,Option A,Option B,Correct Answer\ngato,ox,cat,cat\nperro,dog,ant,dog\nñu,elk,gnu,gnu",
        "term,phrase,meaning1\ngato,un gato,cat\nperro,un perro,dog\nñu,un ñu,gnu",
    ],
)
def test_however_it_was_saved(text):
    assert pairs(text) == ANIMALS


def test_choices_overrule_the_guesses():
    assert pairs("cat,gato\ndog,perro\ngnu,ñu", prompt="2") == ANIMALS
    assert pairs("x,y,z\ncat,1,gato\ndog,2,perro\ngnu,3,ñu", prompt="Z", answer="x") == ANIMALS
    assert pairs("gato cat\nperro dog\nñu gnu", separator="space") == ANIMALS
    assert pairs("gato>cat##perro>dog##ñu>gnu", separator=">", row_separator="##") == ANIMALS
    assert pairs("gato\ncat\n\nperro\ndog\n\nñu\ngnu\n", separator=r"\n", row_separator=r"\n\n") == ANIMALS
    assert pairs("x,y\ngato,cat\nperro,dog\nñu,gnu", header="yes") == ANIMALS
    assert pairs("word,meaning\ngato,cat", header="no") == [("word", "meaning"), ("gato", "cat")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_must_be_named(encoding):
    content = "gato,cat\nperro,dog\nñu,gnu".encode(encoding)
    with pytest.raises(InputError, match=r"deck, row \d: this is not UTF-8.*name its encoding"):
        read(content)
    assert pairs(content, encoding=encoding) == ANIMALS


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("yo&nbsp;so<b>y</b>", "yo soy"),
        ("one<br>two<div>three</div>", "one\ntwo\nthree"),
        ("<ruby>猫<rt>ねこ</rt></ruby>", "猫"),
        ("a<script>alert(1)</script><!-- b -->c", "ac"),
        ("give <noun> to [sth] if a<b and c>d", "give <noun> to [sth] if a<b and c>d"),
        ("R&D &amp; more", "R&D & more"),
        ('<p <a="" href="x">open', "open"),
    ],
)
def test_markup_is_reduced_to_text(field, text):
    assert pairs(f"q\t{field}") == [("q", text)]


def test_what_is_left_out_is_counted():
    deck, report = read("gato\tcat[sound:a.mp3]\nperro\t\n<img src=a.png>\tfish\ngato\tcat\noso\tbear")
    assert [item.prompt for item in deck.items] == ["gato", "oso"]
    assert report.warnings == [
        "Skipped 1 row (2): no answer.",
        "Skipped 1 row (3): no prompt.",
        "Skipped 1 row (4): the same as an earlier row.",
        "Left out 2 pictures or sounds (a.mp3, a.png): not among the files that came with the deck.",
    ]


def test_damage_that_the_file_brought_is_reported():
    deck, report = read("gato,#N/A\nÃ±u,gnu\nNÃO,no")
    assert [item.prompt for item in deck.items] == ["Ã±u", "NÃO"]
    assert "No header row" in report.read_as
    assert report.warnings == [
        "Skipped 1 row (1): a spreadsheet's error, such as #N/A.",
        "In 1 row (2), letters look garbled, as when ü is saved as Ã¼.",
    ]


def test_ankis_tags_are_not_stray_cells():
    assert read("#tags column:3\nfront\tback\ngato\tcat\tpets")[1].warnings == []


def test_answers_with_bars_get_advice_until_they_are_split():
    text = "ir\tgo|leave\nver\tsee|watch\nhacer\tdo"
    assert "A bar is part of the answer in 2" in read(text)[1].warnings[0]
    assert read(text, alternatives="|")[1].warnings == []


def test_a_repeated_prompt_accepts_both_senses():
    assert pairs("banco,bank\nbanco,bench") == [("banco", "bank|bench"), ("banco (2)", "bench|bank")]


def test_several_accepted_answers():
    def answers(text, **choices):
        return read(text, **choices)[0].items[0].answers

    assert answers("leave\tab|fahren") == ("ab|fahren",)
    assert answers("were\tfuera|fuese", alternatives="|")[1:] == ("fuera", "fuese")
    assert answers("given\tP(A|B)") == ("P(A|B)",)
    assert answers("prompt,answer\nor,a\\|b|c") == ("a|b", "c")
    assert answers("sedet\ter/sie sitzt") == ("er/sie sitzt",)
    assert answers("ir\tgo/leave (a/b)", alternatives="/") == ("go/leave (a/b)", "go", "leave (a/b)")


def test_deck_csv():
    deck, _ = read("Prompt,Answer,Lemma,Tags,Quiz,Other\nmiro,I watch,mirar,PRS; 1,TRUE,x")
    assert deck.items == (
        Item("miro", ("I watch",), "mirar", ("PRS", "1"), quiz=True, columns=(("Other", ("x", "")),)),
    )


def test_cloze_deletions():
    assert pairs("{{c1::Yo}} {{c2::soy::ser}} y {{c1::tú}};\n{{c1::a {{c2::b}}}} c;note") == [
        ("[...] soy y [...]", "Yo, tú"),
        ("Yo [ser] y tú", "soy"),
        ("[...] c", "a b"),
        ("a [...] c", "b"),
    ]


def test_unimorph():
    deck, _ = read("kot\tkota\tN;GEN;SG\n\nkot\tkoty\tN;NOM;PL")
    assert deck.items[0] == Item("kot (N;GEN;SG)", ("kota",), "kot", ("N", "GEN", "SG"))


def test_the_headings_of_a_wide_table_become_tags():
    deck, _ = read("verb,present yo,Present tú,past 3pl\nmirar,miro,-,miraron")
    assert deck.items == (
        Item("mirar (present yo)", ("miro",), "mirar", ("PRS", "1", "SG")),
        Item("mirar (past 3pl)", ("miraron",), "mirar", ("PST", "3", "PL")),
    )


@pytest.mark.parametrize(
    ("heading", "label", "tags"),
    [
        ("passé composé je", "passé composé je", "PRF 1 SG"),
        ("plus-que-parfait", "plus-que-parfait", "PST PRF"),
        ("Pretérito perfecto simple yo", "Pretérito perfecto simple yo", "PST 1 SG"),
        ("sie/Sie", "sie/Sie", "3 PL"),
        ("Presente__1s", "Presente 1s", "PRS 1 SG"),
    ],
)
def test_a_heading_is_read_as_a_whole(heading, label, tags):
    deck, _ = read(f"verb,{heading},future\nx,y,z")
    assert deck.items[0] == Item(f"x ({label})", ("y",), "x", tuple(tags.split()))


def test_tenses_in_merged_cells_above_the_persons():
    deck, report = read(",Present,,Past,\nverb,yo,tú,yo,tú\nser,soy,eres,fui,fuiste")
    assert deck.items[3] == Item("ser (Past tú)", ("fuiste",), "ser", ("PST", "2", "SG"))
    assert (len(deck.items), report.warnings) == (4, [])


def test_a_row_for_each_form_however_long_the_table():
    rows = "".join(f"v{n}ar,past,{who},v{n}{who}\n" for n in range(400) for who in ("yo", "tú"))
    assert pairs(f"verb,tense,person,form\n{rows}")[1] == ("v0ar (past, tú)", "v0tú")


def test_what_looks_like_a_list_mark_or_an_aside_can_be_the_card():
    assert pairs("1. Mai,May Day\n3. Oktober,Unity Day")[0] == ("1. Mai", "May Day")
    assert pairs("Hund,der\nKatze,die") == [("Hund", "der"), ("Katze", "die")]
    assert pairs("der,the,m\ndie,the,f")[0] == ("der", "the")


@pytest.mark.parametrize("row", ["Question {0},Answer {0}", "front{0},back{0}"])
def test_numbered_cards_are_not_a_header(row):
    assert len(pairs("\n".join(map(row.format, range(3))))) == 3


def test_languages_come_from_the_headings():
    deck, _ = read("Deutsch;Englisch\nHund;dog")
    assert (deck.prompt_language, deck.answer_language) == ("de", "en")


@pytest.mark.parametrize(
    ("content", "choices", "message"),
    [
        (" \n", {}, "empty"),
        ("gato\nperro", {}, "row 1: no separator"),
        ("prompt,answer\n", {}, "no cards"),
        ("prompt,lemma,tags\nmiro,mirar,PRS", {}, "no column named answer"),
        ("prompt,answer\ngato,", {}, "no row has both"),
        ("prompt,answer\nir,go,leave", {}, "row 2: there are 3 cells under 2 headings"),
        ("prompt,answer,quiz\nir,go,maybe", {}, "row 2: quiz is 'maybe'"),
        ("gato,cat\npe\0rro,dog", {}, "row 2"),
        ("gato,cat", {"answer": "7"}, "no column '7'"),
        ("gato,cat", {"prompt": "1", "answer": "1"}, "the same column"),
        ("gato,cat", {"encoding": "rot13"}, "not an encoding"),
        ('[{"front": "a", "back": "b"}]', {}, "JSON"),
        ("Q: gato\nA: cat\n\nQ: perro\nA: dog", {}, "several labelled lines"),
        ("gato\ncat\n\nperro\ndog", {}, "cards of two lines"),
        ("%PDF-1.7", {}, "a PDF"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), {}, "password-protected, damaged or no workbook"),
    ],
)
def test_a_refusal_names_its_cause(content, choices, message):
    with pytest.raises(InputError, match=message):
        read(content, **choices)
