"""Cards that are more than two strings, as the page and the API give them."""

import re
from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from cards import store
from cards.cells import Cell
from cards.deck import Deck
from cards.item import Item
from students.sessions.start import start_session
from tests.media.making import WORDS, animals, drawing, stored
from tests.playing import ANIMALS, scripted, start_scripted
from tests.sessions.test_answers import post

pytestmark = pytest.mark.django_db
NOTED = replace(
    ANIMALS,
    items=tuple(
        replace(item, columns=(("say", Cell(f"[{item.prompt}]")), ("note", Cell(f"NOTE on {item.prompt}"))))
        for item in ANIMALS.items
    ),
    with_prompt=("say",),
    after_answer=("note",),
)


def start(kinds, row="{0}.svg,{0}", **settings):
    return start_session(stored(animals(row)), scripted(kinds, **settings), seed=1)


@pytest.mark.parametrize(("kind", "row"), [("TP", "{0}.svg,{0}"), ("MC", "{0}.wav,{0}.svg")])
def test_no_files_name_reaches_the_page(client, kind, row):
    session = start(f"{kind} {kind}", row, reveal_chance=0, explain_errors=True, closed_vocabulary=False)
    given = {"option": 1} if kind == "MC" else {}
    pages = client.get(session.get_absolute_url()).text, post(session, 1, "hen", **given).text
    assert session.media_path in pages[0]
    assert not re.search(rf"\b({'|'.join(WORDS)})\b", "".join(pages).replace(session.token, ""))


def test_an_option_is_chosen_by_its_place_among_those_still_open(client):
    session = start("MC", "{0},{0}.svg", retry_chance=1)
    wrong = next(place for place, item in enumerate(session.card.options, 1) if item)
    assert "not one of the open options" in post(session, 1, option=5).text
    still_open = LexborHTMLParser(post(session, 1, option=wrong).text).css("[name=option]:not([disabled])")
    assert [each.attributes["value"] for each in still_open] == ["1", "2", "3"]
    [cat] = [
        b for b in still_open if client.get(b.css_first("img").attributes["src"]).content == drawing("cat")
    ]
    assert "Correct" in post(session, 2, option=cat.attributes["value"]).text
    assert list(session.events.order_by("pk").values_list("correct", flat=True)) == [False, True]
    assert session.events.last().response == "cat.svg"


def test_an_option_of_any_length_can_be_chosen():
    session = start_scripted("MC", Deck((Item("rule", ("word " * 500 + "end",)), Item("a", ("b",)))))
    assert "Correct" in post(session, 1, option=session.card.options.index(0) + 1).text


def test_an_option_does_not_carry_the_prompts_recording(client):
    page = client.get(start("MC", "{0}.wav,{0} [sound:{0}.wav]").get_absolute_url()).text
    assert page.count("<audio") == 1


def test_the_api_gives_cells_and_takes_a_text_or_a_position(client):
    address = f"/api/v1/sessions/{start('MC MC', '{0}.wav,{0}.svg').token}/"
    cells = client.get(address).json()["card"]["cells"]
    assert (cells["prompt"]["text"], len(cells["prompt"]["sounds"]), "answer" in cells) == ("", 1, False)
    place = [client.get(each["pictures"][0]).content for each in cells["options"]].index(drawing("cat")) + 1

    def answer(**given):
        return client.post(f"{address}answers/", given, "application/json")

    assert [answer(step=1, **bad).status_code for bad in ({}, {"option": 9})] == [400, 400]
    assert answer(step=1, option=place).json()["feedback"]["result"] == "correct"
    assert answer(step=2, response="dog.svg").json()["feedback"]["result"] == "correct"


@pytest.mark.parametrize(
    ("response", "settings", "is_shown"),
    [
        ("cat", {}, True),
        ("dog", {"reveal_chance": 1}, True),
        ("dog", {"reveal_chance": 0, "choice_reveal_chance": 1}, False),
        ("cat", {"reveal_chance": 0}, False),
    ],
)
def test_further_columns_follow_only_an_answer_that_may_be_shown(client, response, settings, is_shown):
    session = start_scripted("TP TP", NOTED, **settings)
    first = client.get(session.get_absolute_url()).text
    assert "[gato]" in first and "NOTE" not in first
    assert re.findall(r"NOTE on \w+", post(session, 1, response).text) == ["NOTE on gato"] * is_shown
    assert ("NOTE" in client.get(f"/api/v1/sessions/{session.token}/").text) == is_shown


@pytest.mark.parametrize("kind", ["EX", "FLIP"])
def test_a_card_that_shows_its_answer_shows_them_too(client, kind):
    assert "NOTE on gato" in client.get(start_scripted(kind, NOTED).get_absolute_url()).text


def test_a_study_has_no_speech(client):
    version = store.save_deck(ANIMALS, "animals")
    sessions = start_session(version), start_session(version, exit_path="/join/x/")
    assert ["data-speech" in client.get(each.get_absolute_url()).text for each in sessions] == [True, False]
