"""Each row is a deck, written `prompt=answer` with its items on ` // `, and responses to its first item."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cards.bundled import bundled_deck
from cards.cells import Cell
from cards.deck import PRODUCTION, Deck
from cards.explaining import explain
from cards.grading import grade, is_also_right
from cards.item import Item
from cards.kinds import TP
from cards.policies.base import Setup, draw_distractors
from cards.protocol import NATURAL, STRICT, Protocol


def deck_of(text, language="", **settings):
    pairs = (each.split("=", 1) for each in text.split(" // "))
    return Deck(tuple(Item(prompt, (answer,)) for prompt, answer in pairs), "", "", language, **settings)


def check(deck, right, wrong):
    responses = dict.fromkeys(right, True) | dict.fromkeys(wrong, False)
    assert {typed: grade(deck, 0, typed).correct for typed in responses} == responses


@pytest.mark.parametrize(
    ("items", "right", "wrong"),
    [
        ("lento=slow, sluggish", ["slow", "sluggish,slow", "slow / sluggish"], ["slow, fast", ","]),
        ("ver=to see; to watch", ["see", "to watch", "watch, see"], ["to", "the watch"]),
        ("hoja=leaf\nsheet", ["leaf", "sheet", "leaf sheet"], ["lea"]),
        ("big=大きい、でかい", ["でかい"], ["でか"]),
        ("fast=سریع، تند", ["تند"], []),
        ("x=1. coast 2. shore", ["coast", "shore"], ["1"]),
        ("ser=fuera/fuese", ["fuera", "fuese"], ["fue"]),
        ("x=hubiera/hubiese ido", ["hubiera ido", "hubiese ido"], ["hubiera", "ido"]),
        ("canta=he/she sings", ["he sings", "she sings"], ["he", "sings", "they sings"]),
        ("x=to knock [sth] down/cut [sth] down/slay", ["knock down", "cut down", "to slay"], ["down"]),
        ("friend=amigo/a", ["amigo", "amiga"], ["a"]),
        ("tall=alto, -a", ["alto", "alta"], ["a", "altoa"]),
        ("tired=cansado(a)", ["cansado", "cansada"], ["a"]),
        ("dog=Hund {m}", ["Hund", "hund {m}"], ["m"]),
        ("x=set {a, b}", [], ["set"]),
        ("glad=laetus/a/um", ["laetus", "laeta"], ["a", "um"]),
        ("x=to agree with [sb]/offer [sth]", ["agree with", "to offer"], []),
        ("pan=bread\nExample: pan seco", ["bread"], ["Example: pan seco"]),
        ("speed=km/h", ["km/h"], ["km", "h"]),
        ("half=1/2", ["½"], ["1", "2"]),
        ("pi=3,14", ["3,14"], ["3", "314"]),
        ("x=(0, 1]", ["(0,1]"], ["(0,1)", "0"]),
        ("x=Ca(OH)2", ["ca(oh)2"], ["Ca2"]),
        ("x=f(x)", [], ["f"]),
        ("sí, por favor=yes, please", ["yes please"], ["yes", "please"]),
        ("Hi, how are you?=Hola, ¿qué tal?", ["hola qué tal"], ["hola", "qué tal", "hola que tal"]),
        ("I know that he comes=Ich weiß, dass er kommt", ["ich weiß dass er kommt"], ["Ich weiß"]),
        ("ああ=Ah!, Oh!", ["oh"], []),
        ("a=sing, sang, sung // b=ring, rang, rung", ["sing sang sung"], ["sang"]),
        ("table=der Tisch, -e", ["der Tisch"], ["e", "die Tisch"]),
        ("x=(to) dive [in water, head first]", ["dive", "to dive"], ["head first", "to"]),
        ("x=colo(u)r", ["color", "colour"], ["colo"]),
        ("study=勉強（する）", ["勉強", "勉強する"], ["する"]),
        ("a=bat (animal) // b=bat (for games)", ["bat"], ["bat (for games)"]),
        ("arrive=an|kommen", ["ankommen"], ["an", "kommen"]),
    ],
)
def test_lists_slashes_and_brackets(items, right, wrong):
    check(deck_of(items), right, wrong)


@pytest.mark.parametrize(
    ("items", "language", "right", "wrong"),
    [
        ("el perro=the dog", "", ["dog"], ["the", "a dog", "to dog"]),
        ("perro=dog", "", ["the dog", "a dog"], ["my dog"]),
        ("perro=dog // ir=to go", "en", ["the dog"], ["to dog"]),
        ("ir=to go // dog=der Hund // cat=die Katze", "", ["go"], []),
        ("el perro=the dog // un perro=a dog", "", [], ["dog", "a dog"]),
        ("pescar=to fish // pez=fish", "", [], ["fish"]),
        ("pescar=to fish // el pez=the fish", "", ["fish"], []),
        ("algunos=a few", "", [], ["few"]),
        ("x=the dog is old", "", [], ["dog is old"]),
        ("chair=der Stuhl", "", ["der stuhl"], ["die Stuhl", "Stuhl"]),
        ("chair=Stuhl", "de", [], ["die Stuhl", "the Stuhl"]),
        ("table=a mesa // dog=o cão", "", [], ["mesa", "o mesa"]),
        ("the table=a mesa", "", [], ["mesa"]),
        ("eat=att äta", "", ["äta"], []),
        ("eat=å spise", "nb", ["spise"], []),
        ("go=a merge", "ro", ["merge"], []),
        ("en casa=at home", "", [], ["home"]),
        ("I have=tengo", "", ["yo tengo"], ["tú tengo", "I tengo"]),
        ("I have=tengo", "es", ["Yo tengo"], ["io tengo"]),
        ("she has=tiene", "es", ["ella tiene"], ["él tiene"]),
        ("we have=noi abbiamo", "", ["abbiamo"], ["voi abbiamo"]),
        ("ich habe=mam", "pl", ["ja mam"], ["ty mam"]),
        ("avoir (je)=ai", "", ["j'ai", "j’ai"], ["tu ai"]),
        ("I have=ich habe", "", [], ["habe"]),
        ("tengo=I have", "", [], ["have"]),
        ("mi casa=my house", "", [], ["house"]),
        ("he has=él tiene // she has=ella tiene", "es", [], ["tiene", "ella tiene"]),
    ],
)
def test_articles_markers_and_pronouns(items, language, right, wrong):
    check(deck_of(items, language), right, wrong)


@pytest.mark.parametrize(
    ("items", "language", "right", "wrong"),
    [
        ("x=¡Qué bien!", "", ["qué bien", "Qué bien."], ["que bien", "!"]),
        ("x=お元気ですか。", "", ["お元気ですか", "お元気ですか？"], []),
        ("x=?", "", ["?"], ["!"]),
        ("fine=die Buße // buses=die Busse", "", ["die buße"], ["die Busse", "die busse"]),
        ("street=Straße", "", ["strasse"], []),
        ("food=Essen // eat=essen", "", [], ["essen"]),
        ("x=İnce", "", ["ince"], ["ınce"]),
        ("x=Irmak", "tr", ["ırmak"], ["irmak"]),
        ("x=gʻoya", "", ["g'oya", "g‘oya"], ["goya"]),
        ("x=și", "", ["şi"], ["si"]),
        ("x=یک", "", ["يك"], []),
        ("x=ёлка", "ru", ["елка"], []),
        ("x=вода́", "", ["вода", "вoдa"], []),
        ("all=всё // everybody=все", "ru", [], ["все"]),
        ("x=نمی\u200cدانم", "", ["نمیدانم", "نمی دانم"], []),
        ("x=well-known", "", ["well—known", "well known"], []),
        ("x=−5", "", ["-5"], ["5"]),
        ("x=10⁻⁴", "", ["10^-4", "10^(-4)"], ["10-4", "10^4"]),
        ("x=y³ + 1", "", ["y^3+1"], ["y3 + 1"]),
        ("x=CO₂", "", ["co2"], ["co"]),
        ("x=SO₄²⁻", "", ["SO4^2-"], []),
        ("x=it's", "", [], ["its"]),
    ],
)
def test_keyboards_and_punctuation(items, language, right, wrong):
    check(deck_of(items, language), right, wrong)


@pytest.mark.parametrize(
    ("answer", "typed"),
    [("שָׁלוֹם", "שלום"), ("قَلَم", "قلم"), ("łódź", "lodz"), ("brød", "brod"), ("sœur", "soeur"), ("đi", "di")],
)
def test_marks_that_count_as_accents(answer, typed):
    assert grade(deck_of(f"x={answer}", forgive_accents=True), 0, typed).correct
    assert "accents" in explain(deck_of(f"x={answer}"), 0, typed).text


@pytest.mark.parametrize(
    ("answer", "typed"), [("чай", "чаи"), ("їжа", "іжа"), ("kız", "kiz"), ("がく", "かく")]
)
def test_letters_of_their_own_are_never_forgiven(answer, typed):
    assert not grade(deck_of(f"x={answer}", forgive_accents=True), 0, typed).correct


def test_a_reading_is_right():
    ruby = Item(
        "to read", ("読み物",), answer_html="<ruby>読<rt>よ</rt></ruby>み<ruby>物<rt>もの</rt></ruby>"
    )
    check(Deck((ruby,)), ["読み物", "よみもの"], ["よ"])
    listed = Deck((Item("見る", ("to see",), columns=(("Reading", Cell("みる")),)),))
    check(listed, [], ["みる"])
    check(listed.facing(PRODUCTION), ["みる"], [])


@pytest.mark.parametrize(
    ("answer", "typed", "right"),
    [("the dog", "dog", False), ("a, b", "a", False), ("sí.", "sí", False), ("y³", "y3", True)],
)
def test_strict_grading_parses_nothing(answer, typed, right):
    assert grade(deck_of(f"x={answer}"), 0, typed, STRICT).correct is right


def test_a_closed_vocabulary_takes_a_wrong_guess_in_the_spellings_that_a_right_one_may_have():
    deck = deck_of("perro=the dog // gato=the cat, the tomcat // pez=fish")
    assert grade(deck, 0, "tomcat") == ("the cat, the tomcat", False, True)
    assert grade(deck, 0, "a fish!") == ("fish", False, True)


def test_no_distractor_is_also_right():
    deck = deck_of("a=slow // b=slow, late // c=slow (of a clock) // d=Slow! // e=quick")

    def drawn(grading):
        return set(draw_distractors(Setup(deck, Protocol(grading=grading), 1), 0, Random(1)))

    assert (drawn(NATURAL), drawn(STRICT)) == ({4}, {1, 2, 3, 4})
    assert not is_also_right(deck_of("tú=you (one) // vosotros=you (several)"), 0, 1)


@pytest.mark.parametrize("name", ["verbs", "spanish"])
def test_the_bundled_decks_offer_the_same_distractors_under_either_grading(name):
    deck = bundled_deck(name)
    for item in range(0, len(deck.items), 9):
        natural, strict = (
            draw_distractors(Setup(deck, Protocol(grading=grading), 1), item, Random(item))
            for grading in (NATURAL, STRICT)
        )
        assert natural == strict


FORMS = {"o": ("1", "SG"), "as": ("2", "SG"), "amos": ("1", "PL")}
TABLE = Deck(
    tuple(
        Item(f"{stem}ar ({' '.join(tags)})", (stem + ending,), f"{stem}ar", tags)
        for stem in ("cant", "mir")
        for ending, tags in FORMS.items()
    )
)


@pytest.mark.parametrize(
    ("deck", "item", "typed", "is_slip"),
    [
        *((TABLE, 1, typed, False) for typed in ("cantes", "canta", "cantass", "cantsa")),
        *((TABLE, 2, typed, False) for typed in ("cantemos", "cantaamos", "cantmos")),
        (TABLE, 2, "cnatamos", True),
        (deck_of("you sing=cantas"), 0, "cantes", False),
        (deck_of("we sing=cantamos // I sing=canto // you sing=cantas"), 0, "cantemos", False),
        (deck_of("x=las gatas negras"), 0, "las gata negras", False),
        (deck_of("x=der Schrank"), 0, "den Schrank", False),
        (deck_of("x=slow, sluggish"), 0, "slugish", True),
    ],
)
def test_a_change_in_the_ending_is_never_a_typo(deck, item, typed, is_slip):
    assert TP.is_slip(deck, item, typed) is is_slip


def test_a_verb_whose_stem_changes_has_endings_too():
    deck = bundled_deck("spanish")
    forms = "pensamos", "pienso", "tuviste", "soy"
    assert [deck.endings[deck.index_of[form]] for form in forms] == ["amos", "o", "iste", ""]


def test_only_the_items_that_bear_on_a_response_are_parsed(monkeypatch):
    deck = Deck(tuple(Item(f"p{n}", (f"the w{n}, a v{n}",)) for n in range(2000)))
    parsed, parse = [], deck.key.parse
    monkeypatch.setattr(deck.key, "parse", lambda item: parsed.append(item.prompt) or parse(item))
    assert grade(deck, 0, "v7") == ("the w7, a v7", False, True)
    assert parsed == ["p0", "p7"]


TEXT = st.text("ab Aé,;/()[]-.!'^²\n1|", min_size=1, max_size=14).filter(str.strip)


@given(TEXT, TEXT, TEXT)
def test_any_answer_is_right_for_itself_and_any_response_is_safe(answer, other, typed):
    deck = Deck((Item("one, two", (answer,)), Item("three", (other,))))
    assert grade(deck, 0, f" {answer} ").correct
    assert is_also_right(deck, 0, 0)
    assert not (grade(deck, 0, typed).correct and explain(deck, 0, typed))
    deck.key.also_accepted(deck.items[0])


@pytest.mark.parametrize(
    ("items", "right", "wrong"),
    [
        ("estoy=I am", ["I'm", "i’m"], ["I'll", "im"]),
        ("no sé=I don't know", ["I do not know"], ["I do know"]),
        ("x=she won't, she cannot", ["she will not", "she can't"], ["she can"]),
        ("son=its", [], ["it's", "it is"]),
        ("x=Ann's", [], ["Ann is"]),
        ("Shorten: do not=don't", ["don’t"], ["do not"]),
        ("we're=we are", ["We are"], ["we're"]),
        ("ONU=the U.N.", ["the UN", "U.N"], ["N"]),
        ("x=3.5", [], ["35"]),
        ("school=col·legi", ["col.legi"], ["colegi"]),
        ("teacher=lǎo shī", ["lǎoshī"], ["laoshi"]),
        ("teacher=lǎoshī", ["lǎo shī"], ["lǎo"]),
        ("x=a part", [], ["apart"]),
        ("weight=12 kg", ["12kg"], ["1 2kg"]),
        ("x=1 1/2", [], ["11/2"]),
        ("x=aˣ", ["a^x"], ["ax"]),
        ("second=2ⁿᵈ", ["2nd"], ["2"]),
        ("who=Ո՞վ", ["ով"], ["ո"]),
        ("yes=አዎ።", ["አዎ"], ["አ"]),
        ("he/she has=tiene", ["él tiene", "ella tiene"], ["yo tiene"]),
        ("I wash=me lavo // you wash=te lavas", ["yo me lavo"], ["tú me lavo", "lavo"]),
    ],
)
def test_other_ways_to_write_the_same_words(items, right, wrong):
    check(deck_of(items), right, wrong)


def test_a_subscript_iota_is_an_accent():
    check(deck_of("by a word=λόγῳ"), ["Λόγῳ"], ["λόγω"])
    check(deck_of("by a word=λόγῳ", forgive_accents=True), ["λογω"], ["λογο"])


def test_a_wrong_response_is_logged_as_the_card_that_shows_those_words():
    deck = Deck(
        (Item("you live", ("vives", "vivís")), Item("you all live", ("vivís",)), Item("I am", ("soy",)))
    )
    assert grade(deck, 2, "Vivís") == ("vivís", False, True)
