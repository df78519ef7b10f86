"""The card page in Chromium. Its clock is a fake one that also runs, so pauses can be skipped."""

import pytest
from playwright.sync_api import expect

from cards.deck import Deck
from cards.item import Item
from students.models import Event, Session
from tests.playing import start_scripted

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]
expect.set_options(timeout=20_000)


def open_cards(page, kinds, *deck, **settings):
    session = start_scripted(kinds, *deck, **settings)
    page.clock.install()
    page.goto(session.get_absolute_url())
    settle(page)
    return session


def settle(page):
    page.clock.fast_forward(400)


def stage(page):
    return page.locator(".stage:visible")


def enter(page, text=""):
    settle(page)
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def hold_the_clock(page):
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 2)


def responses():
    return list(Event.objects.order_by("sequence").values_list("response", flat=True))


def test_a_whole_session_by_keyboard(page, verbs):
    page.clock.install()
    page.goto("/")
    page.get_by_role("button", name="Start the session").press("Enter")
    expect(stage(page)).to_contain_text("Card 1 of 35")
    session, requests = Session.objects.get(), []
    page.on("request", lambda request: request.method == "POST" and requests.append(request))
    while card := session.card:
        expect(page.locator("[name=step]")).to_have_value(str(session.step))
        if page.locator(".review:visible").count():
            enter(page)
        item = session.deck.items[card.item]
        expect(stage(page).locator(".phrase")).to_have_text(item.prompt)
        settle(page)
        with page.expect_response(lambda response: response.request.method == "POST"):
            if card.kind == "EX":
                page.clock.run_for(7100)
            elif card.kind == "MC":
                page.keyboard.press(stage(page).locator(".options :enabled").first.get_attribute("data-key"))
            else:
                enter(page, item.answer.upper())
        session = Session.objects.get()
    expect(page.locator(".stats")).to_contain_text("7 of 7")
    assert len(requests) == session.events.count() >= 42
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_example_stays_for_its_whole_time(page):
    start = start_scripted("EX TP")
    page.clock.install()
    hold_the_clock(page)
    page.goto(start.get_absolute_url())
    page.clock.run_for(6500)
    page.keyboard.press("Enter")
    expect(page.get_by_role("timer")).to_have_text("1")
    assert responses() == []
    page.clock.run_for(600)
    expect(stage(page)).to_contain_text("perro")
    assert Event.objects.get().client_ms == pytest.approx(7000, abs=100)


def test_a_second_press_does_not_answer_the_next_card(page):
    open_cards(page, "EX EX EX", example_seconds=0)
    hold_the_clock(page)
    page.get_by_role("button", name="Next").dblclick()
    expect(stage(page)).to_contain_text("perro")
    page.clock.run_for(150)
    page.get_by_role("button", name="Next").click()
    page.reload()
    assert responses() == [""]


@pytest.mark.parametrize("fault", ["request lost", "reply lost", "database down", "login page of a hotel"])
def test_a_failed_delivery_is_retried_visibly(page, fault):
    open_cards(page, "TP TP")

    def fail(route):
        if fault == "reply lost":
            route.fetch()
        if fault.endswith("lost"):
            route.abort()
        else:
            route.fulfill(status=503 if fault == "database down" else 200, body="<p>Elsewhere</p>")

    page.route("**/play/*/", fail)
    enter(page, "cat")
    expect(page.get_by_role("alert")).to_contain_text("Your answer is kept")
    page.unroute_all(behavior="wait")
    expect(stage(page)).to_contain_text("Correct")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert responses() == ["cat"]


def test_back_reload_and_a_second_tab_change_nothing(page):
    session = open_cards(page, "TP TP MC")
    old_tab = page.context.new_page()
    old_tab.goto(session.get_absolute_url())
    page.bring_to_front()
    for word in ("cat", "dog"):
        enter(page, word)
        expect(stage(page)).to_contain_text("Correct")
        enter(page)
    card = stage(page).inner_text()
    page.reload()
    page.goto("/")
    page.go_back()
    assert stage(page).inner_text() == card
    enter(old_tab, "fish")
    expect(stage(old_tab)).to_contain_text("This page was behind")
    assert responses() == ["cat", "dog"]


def test_the_field_keeps_its_focus_between_cards(page):
    open_cards(page, "TP TP", reveal_chance=1)
    field = page.get_by_label("Your answer")
    field.evaluate("field => { window.blurs = 0; field.addEventListener('blur', () => window.blurs++) }")
    page.keyboard.type("kat")
    page.get_by_role("button", name="Check").click()
    expect(stage(page)).to_contain_text("not one of this lesson’s phrases")
    expect(field).to_have_value("kat")
    settle(page)
    page.get_by_role("button", name="I don’t know").click()
    expect(page.get_by_role("status")).to_contain_text("The answer is cat")
    settle(page)
    page.get_by_role("button", name="Continue").click()
    expect(stage(page)).to_contain_text("perro")
    expect(field).to_have_value("")
    assert page.evaluate("[blurs, document.activeElement.id]") == [0, "response"]
    helps = ("autocapitalize", "autocorrect", "autocomplete", "spellcheck")
    assert [field.get_attribute(name) for name in helps] == ["none", "off", "off", "false"]


def test_enter_that_confirms_an_input_method_does_not_submit(page):
    open_cards(page, "TP", Deck((Item("ate", ("食べた",)), Item("saw", ("たべた",)))))
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "たべた", "selectionStart": 3, "selectionEnd": 3})
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    keyboard.send("Input.insertText", {"text": "食べた"})
    enter(page)
    expect(stage(page)).to_contain_text("Correct")
    assert responses() == ["食べた"]


def test_accent_buttons_type_at_the_cursor(page):
    open_cards(page, "TP", Deck((Item("niño", ("boy",)),)), direction="production")
    page.keyboard.type("nio")
    page.keyboard.press("ArrowLeft")
    page.get_by_role("button", name="ñ").click()
    enter(page)
    expect(stage(page)).to_contain_text("Correct")


def test_pasting_and_leaving_the_tab_are_noted(page):
    open_cards(page, "TP TP")
    page.get_by_label("Your answer").dispatch_event("paste")
    page.evaluate("""() => {
        Object.defineProperty(document, "hidden", {value: true, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
        delete document.hidden;
    }""")
    for word in ("cat", "dog"):
        enter(page, word)
        expect(stage(page)).to_contain_text("Correct")
        enter(page)
    assert list(Event.objects.order_by("sequence").values_list("pasted", "tabbed_away")) == [
        (True, True),
        (False, False),
    ]


def test_a_blank_in_a_right_to_left_sentence_stays_on_its_side(page):
    open_cards(page, "TP", Deck((Item("אני אוהב […]", ("מים",)),)))
    word, blank = page.evaluate("""() => {
        const text = document.querySelector(".phrase").firstChild, range = new Range();
        return [0, text.length - 2].map((at) => {
            range.setStart(text, at), range.setEnd(text, at + 1);
            return range.getBoundingClientRect().x;
        });
    }""")
    assert blank < word


def test_stimuli_are_neither_translated_nor_run(page):
    markup = "<img src=x onerror=alert(1)>"
    open_cards(page, "MC", Deck((Item(markup, (f'">{markup}',)), Item("b", ("bee",)))))
    expect(page.locator(".phrase")).to_have_text(markup)
    assert (
        page.locator(".phrase, .options bdi").evaluate_all("all => all.map(e => e.translate)") == [False] * 3
    )
    page.get_by_role("button", name=markup).click()
    expect(stage(page)).to_contain_text("Correct")
    assert page.locator("main img").count() == 0


def test_a_tab_that_is_older_than_the_site_reloads_to_its_feedback(page):
    open_cards(page, "TP MC")
    page.evaluate("delete document.getElementById('play').dataset.version")
    page.fill("#response", "cat")
    with page.expect_event("load"):
        page.keyboard.press("Enter")
    expect(stage(page)).to_contain_text("Correct")
    assert responses() == ["cat"]
