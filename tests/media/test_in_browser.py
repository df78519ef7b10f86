"""Sound, speech and the keys of a flip, in Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from cards.deck import Deck
from cards.item import Item
from cards.media.naming import files_in
from students.sessions.start import start_session
from tests.media.making import animals, drawing, read, stored, zipped
from tests.playing import ANIMALS, scripted
from tests.sessions.test_card_page import open_cards, responses, settle, stage

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]
LISTEN = """window.heard = [];
HTMLMediaElement.prototype.play = async function () { heard.push(this.src.split("/").pop()) };
speechSynthesis.getVoices = () => [];
speechSynthesis.speak = ({ text, lang }) => heard.push(`${lang}: ${text}`);"""


def test_a_recording_plays_when_its_side_is_seen_and_again_on_r(page):
    session = start_session(stored(animals("{0},{0}.wav")), scripted("FLIP FLIP"), seed=1)
    cat = files_in(session.deck)[0]
    page.add_init_script(LISTEN)
    page.clock.install()
    page.goto(session.get_absolute_url())
    settle(page)
    page.keyboard.press("r")
    assert page.evaluate("heard") == []
    page.keyboard.press("Space")
    page.keyboard.press("r")
    page.get_by_role("button", name="Play the sound").click()
    assert page.evaluate("heard") == [cat] * 3
    page.keyboard.press("Space")
    expect(stage(page)).to_contain_text("dog")
    settle(page)
    page.get_by_text("Show the answer").dblclick()
    page.keyboard.press("2")
    expect(page.get_by_role("heading", name="Your results")).to_be_visible()
    assert responses() == ["good", "hard"]


def test_speech_never_gives_the_answer_early(page):
    page.add_init_script(LISTEN)
    open_cards(page, "FLIP", replace(ANIMALS, prompt_language="es", answer_language="de"))
    for key in "r", "Enter", "r":
        page.keyboard.press(key)
    assert page.evaluate("heard") == ["es: gato", "de: cat"]

    open_cards(page, "FLIP", Deck((Item("猫", ("ねこ",)),), prompt_language="ja"))
    page.keyboard.press("r")
    assert page.evaluate("heard") == []
    for key in "Enter", "r":
        page.keyboard.press(key)
    assert page.evaluate("heard") == ["ja: 猫"]


def test_a_drawing_runs_no_script_even_when_opened_by_itself(page):
    script = "<script>document.documentElement.setAttribute('ran', '')</script>"
    version = stored(zipped({"t.csv": "prompt,answer\na.svg,a", "a.svg": drawing("a", script)}), public=True)
    page.goto(f"/media/{version.deck.media.get().file_id}")
    expect(page.locator("circle")).to_be_visible()
    assert page.locator("svg").get_attribute("ran") is None


def test_a_formula_brings_a_font_that_can_draw_a_root(page):
    open_cards(page, "EX", read(b"diagonal,\\(\\sqrt{2}\\)\nside,one")[0])
    page.wait_for_function("() => [...document.fonts].some((font) => font.status === 'loaded')")
    root, under = (page.locator(tag).first.bounding_box()["width"] for tag in ("msqrt", "msqrt mn"))
    assert root > 1.5 * under
