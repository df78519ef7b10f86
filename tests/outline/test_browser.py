"""A design that is no template, built in the pages alone and then played on a phone."""

import re
from contextlib import suppress
from itertools import product

import pytest
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect

from benchmarks.servers import wait_until
from cards import store
from cards.deck import Deck
from cards.item import Item
from studies.models import Study
from tests.conftest import PHONE
from tests.studies.helpers import days_pass

WORDS = {"gato": "cat", "perro": "dog", "casa": "house", "libro": "book"}
ANSWERS = WORDS | {meaning: word for word, meaning in WORDS.items()}
DIRECTIONS = "recognition\nproduction"


def save(page, **settings):
    for name, value in settings.items():
        field = page.locator(f"[name={name}]")
        is_menu = field.evaluate("field => field.tagName") == "SELECT"
        field.select_option(label=value) if is_menu else field.fill(value)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**/design/#*")


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).last.click()


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(page, part, action):
    page.get_by_label(f"More for {part}", exact=True).last.click()
    with page.expect_navigation():
        page.get_by_role("button", name=action, exact=True).click()


def add_cards(page, visit):
    page.get_by_text(f"Add to {visit}").click()
    follow(page, "Cards")


def build(page):
    page.goto("/studies/new/")
    page.get_by_label("Name", exact=True).fill("Crossed")
    page.get_by_label("An empty outline").check()
    page.get_by_role("button", name="Create the draft").click()
    follow(page, "Design")
    follow(page, "Edit condition all")
    save(page, deck="pets: Pets")
    for factor in ("trained", "tested"):
        follow(page, "Add a factor")
        save(page, name=factor, levels=DIRECTIONS)
    for trial in ("study", "recall"):
        follow(page, f"Edit trial {trial}")
        save(page, direction_from="The factor trained")
    choose(page, "trial recall", "Copy")
    follow(page, "Edit trial recall_2")
    save(page, name="exam", direction_from="The factor tested")

    add_cards(page, "main")
    save(page, name="meet", trial="study")
    add_cards(page, "main")
    expect(page.get_by_label("Count them from")).to_be_hidden()
    page.get_by_label("Repeat until").fill("1")
    expect(page.get_by_label("Count them from")).to_be_visible()
    save(page, name="relearn", trial="recall", drop_after="1")
    expect(page.locator(".line-fault")).to_contain_text("at most 1 round")
    follow(page, "Edit block relearn")
    save(page, rounds="10")

    choose(page, "visit main", "Copy")
    choose(page, "block meet", "Remove")
    follow(page, "Edit visit main_2")
    save(page, name="second", after_days="2")
    choose(page, "visit second", "Copy")
    follow(page, "Edit visit second_2")
    save(page, name="third")
    add_cards(page, "third")
    page.get_by_label("Column", exact=True).first.select_option("trained")
    page.get_by_label("Value", exact=True).first.fill("production")
    page.get_by_role("button", name="Another line").first.click()
    page.get_by_label("Column", exact=True).nth(1).select_option("tested")
    follow(page, "Studies")
    page.go_back()
    expect(page.get_by_label("Value", exact=True).first).to_have_value("production")
    expect(page.get_by_label("Column", exact=True).nth(1)).to_have_value("tested")
    for _ in range(2):
        page.get_by_label("Remove this line").first.click()
    save(page, name="final", trial="exam", role="Test")
    choose(page, "block final", "Remove")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("finds no fault")).to_be_visible()


def take_visit(page, slips=0):
    press(page, "Begin")
    page.wait_for_selector("#play")
    way_on = page.locator("#play :is(a, button):visible").filter(has_text=re.compile("Next|Continue"))
    wrong = ["nothing"] * slips

    def is_over():
        page.wait_for_timeout(450)  # the card page ignores the second half of a double click
        with suppress(BrowserError):  # it may move on by itself
            if way_on.count():
                way_on.first.click(timeout=2000)
            elif page.locator("#response").is_visible():
                shown = [each for each in page.inner_text("#screen").split() if each in ANSWERS]
                if len(shown) == 1:
                    page.fill("#response", wrong.pop() if wrong else ANSWERS[shown[0]], timeout=2000)
                    page.keyboard.press("Enter")
        return "/join/" in page.url

    wait_until(is_over, "the last card", seconds=120)


@pytest.mark.slow
def test_direction_is_crossed_and_relearned_over_three_visits(page, log_in, staff):
    items = tuple(Item(word, (meaning,)) for word, meaning in WORDS.items())
    store.save_deck(Deck(items, title="Pets"), "pets", owner=staff)
    page.set_default_timeout(20000)
    log_in(staff)
    build(page)
    page.get_by_label("Answers right").select_option("100%")
    expect(page.locator(".timeline li").last).to_contain_text("8 cards")
    page.get_by_role("button", name="Preview block final").click()
    follow(page, "End the preview, and go back to the outline")
    expect(page.get_by_label("Answers right")).to_have_value("100")

    follow(page, "Overview")
    press(page, "Open the study")
    page.goto(Study.objects.get().join_path)
    press(page, "I agree")
    page.get_by_label("Yes").check()
    press(page, "Continue")
    take_visit(page, slips=1)
    for _ in range(2):
        days_pass(2.1)
        page.reload()
        take_visit(page)
    for answer in ("Hard", "Seldom", "No", "Disagree"):
        page.get_by_label(answer, exact=True).check()
    press(page, "Finish")
    expect(page.locator("#ending")).to_be_visible()

    person = Study.objects.get().participants.counted().get()
    cards = {each.name: list(each.session.events.order_by("sequence")) for each in person.attendances.all()}
    assert {name: len(each) for name, each in cards.items()} == {"main": 9, "second": 4, "third": 8}
    prompts = [each.prompt for each in cards["third"]]
    trained, tested = prompts[:4], prompts[4:]
    assert {each.prompt for each in cards["main"] + cards["second"]} == set(trained)
    assert {(word in trained, word in tested) for word in WORDS} == set(product((True, False), repeat=2))
