import html
import re

import pytest

from cards.importing import Choices, import_file
from cards.importing.anki.templates import is_filled, references
from tests.anki.packages import BASIC, CLOZE, PICTURE, REVERSED, SOUND

BACK = "{{FrontSide}}<hr id=answer>"
TEMPLATES = [
    "<!-- {{B}} {{#C}} {{/C}} -->{{A}}",
    "{{#C}}{{B}}{{/C}}{{^C}}{{A}}{{/C}}",
    "{{# B }}{{^C}}{{ B }}{{/C}}{{#C}}{{#A}}{{C}}{{/A}}{{/C}}{{/ B }} {{A}}",
    "{{#Tags}}{{B}}{{/Tags}}{{#Deck}}{{A}}{{/Deck}}{{^Subdeck}}{{C}}{{/Subdeck}}",
    "{{kanji:A}} {{kana:A}} {{furigana:A}} {{text:B}} {{kana:text:A}} {{unknown:C}}",
    "{{=<% %>=}}<%#B%><%B%><%/B%><%A%>",
]
NOTES = [("お 酒[さけ]を 飲[の]む", "<b>b</b> &amp; b", "c"), ("a", "b", " <br> <div></div>"), ("a", "", "c")]


def sides(deck):
    return [(item.prompt, item.answer) for item in deck.items]


def text_of(markup):
    return re.sub(r"<!--.*?-->|<[^>]*>|\s", "", markup)


def test_a_template_shows_what_anki_shows(user):
    for template in TEMPLATES:
        note_type = user.note_type("A B C", (template, BACK))
        for tags, fields in zip(("x", "", ""), NOTES, strict=True):
            (card,) = user.add(note_type, *fields, tags=tags)
            values = dict(zip("ABC", fields, strict=True))
            filled = {name for name in values if is_filled(values[name])}
            filled |= {"Deck", "Subdeck", *["Tags"] * bool(tags)}
            ours = "".join(each.apply(values[each.field]) for each in references(template, filled))
            theirs = card.render_output().question_text
            theirs = "" if "this card is blank" in theirs else theirs
            assert html.unescape(text_of(ours)) == html.unescape(text_of(theirs)), (template, fields)


@pytest.mark.parametrize(
    ("front", "back", "expected"),
    [
        ("<!-- {{A}} -->{{B}}", "{{C}}", ("b", "c")),
        ("{{^C}}{{B}}{{/C}}{{#C}}{{A}}{{/C}}", "{{^C}}{{A}}{{/C}}{{#C}}{{B}}{{/C}}", ("a", "b")),
        ("<script>x = '{{A}}'</script><a href='?{{C}}'>{{B}}</a>", "{{A}}", ("b", "a")),
        ("{{hint:A}}<p style='display: none'>{{C}}</p>{{B}}", "{{hint:A}}{{C}}", ("b", "c")),
        ("{{Deck}} {{A}} {{type:C}}", "{{B}} {{type:C}}", ("a", "c")),
        ("{{tts es_ES:B}}", "{{A}}", ("b", "a")),
    ],
)
def test_the_sides_are_those_that_a_learner_sees(user, front, back, expected):
    user.add(user.note_type("A B C", (front, BACK + back)), "a", "b", "c")
    assert sides(import_file(user.package()).deck) == [expected]


def test_each_note_follows_its_own_branch(user):
    front, back = "{{#Swap}}{{B}}{{/Swap}}{{^Swap}}{{A}}{{/Swap}}", BACK + "{{A}} {{B}}"
    note_type = user.note_type("A B Swap", (front, back))
    user.add(note_type, "gato", "cat", "")
    user.add(note_type, "perro", "dog", "y")
    assert sides(import_file(user.package()).deck) == [("gato", "cat"), ("dog", "perro")]


@pytest.mark.parametrize("legacy", [False, True])
def test_a_whole_deck_comes_with_its_media_labels_and_title(user, legacy):
    user.col.media.write_data("a cup.gif", PICTURE)
    user.col.media.write_data("のむ.ogg", SOUND)
    back = BACK + "{{furigana:Word}} {{Example}} {{Meaning}} {{Picture}} {{tts ja_JP:Word}}"
    note_type = user.note_type("Word Meaning Example Audio Picture", ("{{Audio}} {{kanji:Word}}", back))
    fields = "飲[の]む", "to drink", "水を飲む", "[sound:のむ.ogg]", '<img src="a cup.gif">'
    user.add(note_type, *fields, deck="Japanese::Verbs::Godan", tags="n5 verb")
    user.add(note_type, "水[みず]", "water", deck="Japanese::Nouns")
    deck, report = import_file(user.package(legacy))
    drink = deck.items[0]
    assert sides(deck) == [("飲む", "to drink"), ("水", "water")]
    assert (deck.title, deck.prompt_language, report.warnings) == ("Japanese", "ja-JP", [])
    assert not drink.prompt_html and "<rt>の</rt>" in drink.cell("Word (furigana)").html
    assert deck.with_prompt == ("Audio",)
    assert set(deck.after_answer) == {"Word (furigana)", "Example", "Picture"}
    assert (drink.cell("labels").text, drink.cell("subdeck").text) == ("n5 verb", "Verbs::Godan")
    assert drink.tags == ()
    assert {report.files.read(name) for name in report.files.sizes} == {PICTURE, SOUND}


def test_cards_become_items_or_their_other_direction(user):
    three = user.note_type(
        "Word Meaning Reading",
        ("{{Word}}", "{{Meaning}}"),
        ("{{Meaning}}", "{{Word}}"),
        ("{{Word}}?", "{{Reading}}"),
    )
    cards = [
        *user.add(three, "猫", "cat", "ねこ"),
        *user.add(CLOZE, "{{c1::Yo}} {{c3::soy::ser}}", "note"),
        *user.add(BASIC, "oso", "bear"),
        *user.add(BASIC, "oso", "bear"),
    ]
    deck, report = import_file(user.package())
    assert sides(deck) == [
        *(("猫", "cat"), ("猫 (Reading)", "ねこ")),
        *(("[...] soy", "Yo"), ("Yo [ser]", "soy"), ("oso", "bear")),
    ]
    assert [report.progress.cards[card.id][:2] for card in cards] == [
        *(("猫", "recognition"), ("猫", "production"), ("猫 (Reading)", "recognition")),
        *((prompt, "recognition") for prompt in ("[...] soy", "Yo [ser]", "oso", "oso")),
    ]
    assert deck.after_answer == ("Back Extra",)


def test_swapping_the_columns_swaps_the_cards(user):
    cards = user.add(REVERSED, "gato", "cat")
    deck, report = import_file(user.package(), Choices(prompt="Back"))
    assert sides(deck) == [("cat", "gato")]
    assert [report.progress.cards[card.id].direction for card in cards] == ["production", "recognition"]


def test_a_deletion_inside_a_formula_is_a_formula(user):
    user.add(CLOZE, r"\(E = {{c1::mc^2}}\)")
    (item,) = import_file(user.package()).deck.items
    assert item.answer == "mc²" and "<math" in item.answer_html


def test_a_reading_that_no_card_shows_is_kept_and_not_shown(user):
    user.add(user.note_type("A B", ("{{kanji:A}}", "{{B}}")), "飲[の]む", "drink")
    deck = import_file(user.package()).deck
    assert "<rt>の</rt>" in deck.items[0].cell("A (whole)").html
    assert not (deck.items[0].prompt_html or deck.with_prompt or deck.after_answer)
