"""Undo and a card's menu in Chromium, at a phone's width."""

import pytest
from django.db.models import Q
from playwright.sync_api import expect

from cards import store
from students.models import Amendment, Event
from tests.playing import until_it_listens
from tests.practice.helpers import Person
from tests.practice.test_browser import check, press
from tests.practice.test_editing_a_card import MISSPELT, until

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.slow]


@pytest.fixture
def at_card(page, live_server, teacher):
    """Opens the owner's sitting at the card of this kind on the misspelt item."""

    def open_at(kind):
        store.save_deck(MISSPELT, "five", owner=teacher)
        session = until((owner := Person(teacher)).start(), kind)
        cookies = [
            {"name": name, "value": each.value, "url": live_server.url}
            for name, each in owner.cookies.items()
        ]
        page.context.add_cookies(cookies)
        page.set_viewport_size({"width": 360, "height": 640})
        page.goto(f"{live_server.url}{session.get_absolute_url()}?seen={session.step}")
        until_it_listens(page)
        return session

    return open_at


def told(page, text):
    expect(page.locator("#last-action")).to_contain_text(text)
    until_it_listens(page)


def test_a_miss_is_mended_undone_and_typed_again(page, at_card):
    at_card("TP")
    page.keyboard.type("cat\n")
    expect(page.locator(".stage:visible")).to_contain_text("The answer is kitchen")
    press(page, "More for this card")
    check(page, "Correct it in the deck")
    press(page, "Edit")
    check(page, "Edit this card")
    page.get_by_label("Answers").fill("cat")
    press(page, "Save and go on")
    told(page, "Your edit is saved.")
    page.keyboard.press("Control+z")
    told(page, "Undone.")
    page.keyboard.type("cat\n")
    expect(page.locator(".stage:visible")).to_contain_text("Correct")
    assert not Event.objects.counted().filter(Q(correct=False) | Q(interrupted=True))


def test_a_double_click_and_a_lost_reply_undo_once(page, at_card):
    session, lost = at_card("TP"), []

    def lose_the_first(route):
        if lost:
            return route.continue_()
        lost.append(route.fetch())
        route.abort()

    page.route("**/undo/*/", lose_the_first)
    page.get_by_role("button", name="Undo").dblclick()
    told(page, "Undone.")
    assert Event.objects.counted().count() == session.step - 2


def test_letters_act_only_in_the_menu_and_a_tap_beside_it_answers_nothing(page, at_card):
    session = at_card("MC")
    page.keyboard.type("ks")
    press(page, "More for this card")
    page.locator(".stage:visible .options button").last.click()
    expect(page.locator(":popover-open")).to_have_count(0)
    page.keyboard.press("Escape")
    page.keyboard.press("s")
    told(page, "is suspended.")
    assert Amendment.objects.get().kind == "suspended" and Event.objects.count() == session.step - 1


def test_an_action_loads_no_page_and_leaves_the_typing_field_its_focus(page, at_card):
    at_card("TP")
    page.keyboard.type("dog\n")
    expect(page.locator(".stage:visible")).to_contain_text("Not right")
    page.evaluate("response.addEventListener('blur', () => (window.blurs += 1)); window.blurs = 0")
    for button, verdict in ("I was right", "Counted as right"), ("Take back", "Not right"):
        until_it_listens(page)
        page.get_by_role("button", name=button).click()
        expect(page.locator(".stage:visible")).to_contain_text(verdict)
    until_it_listens(page)
    page.get_by_role("button", name="Undo").click()
    told(page, "Undone.")
    expect(page.locator("#response")).to_have_value("")
    page.keyboard.type("kitchen\n")
    expect(page.locator(".stage:visible")).to_contain_text("Correct")
    assert page.evaluate("window.blurs") == 0
