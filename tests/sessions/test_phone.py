"""Where the card page puts things on a phone. Chromium has no on-screen keyboard, so it is imitated."""

import pytest
from playwright.sync_api import expect

from cards.cells import Cell
from cards.deck import Deck
from cards.item import Item
from students.models import Session
from tests.sessions.test_card_page import enter, open_cards, responses, settle, stage

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

TARGET = 44  # pixels
UPRIGHT, SMALL, SIDEWAYS = (360, 740), (320, 520), (740, 330)
SENTENCE = "The ferry to the island leaves at dawn, unless the wind has turned in the night. "
HEBREW = "המעבורת אל האי יוצאת עם שחר, אלא אם כן הרוח השתנתה בלילה. "
ACCENTS = Deck(
    tuple(
        Item(prompt, (answer,))
        for prompt, answer in [
            ("the child", "el niño"),
            ("the tree", "el árbol"),
            ("the coffee", "el café"),
            ("the day", "el día"),
            ("the song", "la canción"),
            ("the penguin", "el pingüino"),
            ("the menu", "el menú"),
        ]
    )
)
# iOS leaves the page its size, shows a part of it, and may slide that part down the page.
IOS_KEYBOARD = """([height, offsetTop]) => {
    Object.defineProperties(visualViewport, {
        height: {value: height, configurable: true}, offsetTop: {value: offsetTop, configurable: true},
    });
    visualViewport.dispatchEvent(new Event("resize"));
}"""
IS_UNCOVERED = """(element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const isOnTop = (y) => element.contains(document.elementFromPoint((left + right) / 2, y));
    return isOnTop(top + 2) && isOnTop(bottom - 2);
}"""


def wordy(text, times):
    note = (("note", Cell(text * 25)),)
    items = (Item(f"{text * times}{n}", (f"{n} {text * min(times, 2)}",), columns=note) for n in range(6))
    return Deck(tuple(items), after_answer=("note",))


def resize(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})


def box(locator):
    found = locator.bounding_box()
    return {name: round(value) for name, value in found.items()} | {
        "end": round(found["y"] + found["height"])
    }


def button(page, name):
    return page.locator("button:visible, .button:visible").filter(has_text=name)


def press(page, name):
    settle(page)
    button(page, name).click()


def assert_no_page_scroll(page):
    sizes = "[scrollWidth - clientWidth, scrollHeight - clientHeight]"
    measure = f"({{scrollWidth, clientWidth, scrollHeight, clientHeight}}) => {sizes}"
    assert page.locator("html").evaluate(measure) == [0, 0]


@pytest.mark.parametrize("size", [UPRIGHT, SMALL, SIDEWAYS])
def test_the_way_on_is_in_one_place_at_the_bottom_of_every_card(page, size):
    resize(page, size)
    open_cards(page, "EX MC TP FLIP EX", example_seconds=0, reveal_chance=1)
    rows, phrases = set(), set()

    def look(name):
        found = box(button(page, name))
        rows.add((found["y"], found["end"]))
        phrases.add(box(stage(page).locator(".phrase"))["y"])
        for control in page.locator(":is(button, .button, #response):visible").all():
            assert min(box(control)["width"], box(control)["height"]) >= TARGET
            assert control.evaluate(IS_UNCOVERED)
        assert_no_page_scroll(page)

    look("Next")
    press(page, "Next")
    expect(stage(page)).to_contain_text("perro")
    look("I don’t know")
    options = [box(each) for each in stage(page).locator("[name=option]").all()]
    press(page, "dog")
    expect(stage(page)).to_contain_text("Correct")
    assert [box(each) for each in stage(page).locator("[name=option]").all()] == options
    look("Continue")
    press(page, "Continue")
    look("Check")
    field = box(page.get_by_label("Your answer"))
    press(page, "I don’t know")
    expect(stage(page)).to_contain_text("The answer is")
    assert box(page.get_by_label("Your answer")) == field
    look("Continue")
    press(page, "Continue")
    look("Show the answer")
    press(page, "Show the answer")
    look("Good")
    ((_, bottom),) = rows
    assert size[1] - 16 <= bottom <= size[1]
    assert len(phrases) == 1


@pytest.mark.parametrize("left", [380, 290])
@pytest.mark.parametrize("system", ["Android", "iOS"])
def test_a_keyboard_hides_nothing_that_is_needed(page, system, left):
    open_cards(page, "TP TP", ACCENTS, reveal_chance=1)
    assert "interactive-widget=resizes-content" in page.locator("[name=viewport]").get_attribute("content")
    top = 0 if system == "Android" else 210
    if system == "Android":
        resize(page, (360, left))
    else:
        page.evaluate(IOS_KEYBOARD, [left, top])

    def assert_seen(selector, count):
        parts = page.locator(f":is({selector}):visible").all()
        assert len(parts) == count
        for part in parts:
            assert top <= box(part)["y"] < box(part)["end"] <= top + left
            assert part.evaluate(IS_UNCOVERED)

    assert_seen(".phrase, #response, .letters button, #check, #pass", 11)
    enter(page, "el árbol")
    expect(stage(page)).to_contain_text("The answer is")
    assert_seen(".phrase, .reveal, #response, #check", 4)
    if system == "iOS":
        page.evaluate(IOS_KEYBOARD, [UPRIGHT[1], 0])
        assert box(page.locator("#check"))["end"] >= UPRIGHT[1] - 16


def test_controls_keep_clear_of_a_notch_and_a_home_bar(page):
    insets = {"top": 40, "bottom": 34}
    page.context.new_cdp_session(page).send("Emulation.setSafeAreaInsetsOverride", {"insets": insets})
    open_cards(page, "TP")
    assert box(page.get_by_role("link", name="Stop for now"))["y"] == 40
    assert box(page.locator("#check"))["end"] == UPRIGHT[1] - 34


@pytest.mark.parametrize(("text", "side"), [(SENTENCE, "left"), (HEBREW, "right")], ids=["ltr", "rtl"])
def test_a_sentence_is_small_and_flush_with_its_start(page, text, side):
    open_cards(page, "EX", wordy(text, 1), example_seconds=0)
    ragged = """(element, side) => {
        const range = new Range();
        range.selectNodeContents(element);
        const lines = [...range.getClientRects()], last = lines.filter(({top}) => top === lines.at(-1).top);
        return Math.min(...last.map((line) => Math.abs(line[side] - element.getBoundingClientRect()[side])));
    }"""
    for part in stage(page).locator(".phrase, .meaning, .after p").all():
        assert part.evaluate(ragged, side) < 1
        assert part.evaluate("element => parseFloat(getComputedStyle(element).fontSize)") < 20


def test_long_text_scrolls_and_hides_neither_controls_nor_feedback(page):
    open_cards(page, "MC FLIP", wordy(SENTENCE, 24), choice_reveal_chance=1)
    assert button(page, "I don’t know").evaluate(IS_UNCOVERED)
    press(page, "I don’t know")
    expect(stage(page)).to_contain_text("Passed")
    for part in ".bad", ".right", ".continue":
        assert stage(page).locator(part).evaluate(IS_UNCOVERED)
    resize(page, SMALL)
    expect(stage(page).locator(".bad")).to_be_in_viewport(ratio=1)
    resize(page, UPRIGHT)
    press(page, "Continue")
    press(page, "Show the answer")
    assert stage(page).locator(".meaning").evaluate(IS_UNCOVERED)
    page.mouse.move(180, 300)
    page.mouse.wheel(0, 9000)
    page.wait_for_timeout(300)
    assert box(stage(page).locator(".after"))["end"] <= box(button(page, "Good"))["y"]
    assert_no_page_scroll(page)


def test_a_double_tap_turns_a_card_and_does_not_grade_it(page):
    page.context.new_cdp_session(page).send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    open_cards(page, "FLIP FLIP")
    page.evaluate("for (const each of ['summary', '[value=good]']) document.querySelector(each).click()")
    expect(stage(page).get_by_text("cat")).to_be_visible()
    page.wait_for_timeout(400)
    button(page, "Again").click()
    expect(stage(page)).to_contain_text("perro")
    assert responses() == ["again"]


def test_a_participant_sees_the_way_out_in_words_beside_their_progress(page):
    open_cards(page, "TP")
    Session.objects.update(exit_path="/")
    page.reload()
    heading, link = box(stage(page).locator(".heading")), box(page.get_by_text("Instructions, or withdraw"))
    assert heading["x"] + heading["width"] < link["x"] and link["height"] >= TARGET
