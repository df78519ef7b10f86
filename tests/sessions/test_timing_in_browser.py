"""A trial's parts in Chromium, on a clock that moves only when it is told to."""

import pytest
from playwright.sync_api import expect

from tests.media.making import animals, stored
from tests.sessions.test_card_page import hold_the_clock, stage
from tests.sessions.timed import IN_ORDER, SURE, logged, start_trial

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]
FLASH = [{"show": ["answer"], "seconds": 0.5}]
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied') }})"


def begin(page, session):
    page.clock.install()
    hold_the_clock(page)
    page.goto(session.get_absolute_url())
    return session


def replied(page, step):
    expect(page.locator("[name=step]")).to_have_value(str(step))


def test_steps_a_deadline_a_rating_and_timed_feedback(page):
    session = begin(page, start_trial(steps=FLASH, seconds=1, feedback_seconds=0.5, **SURE))
    page.clock.run_for(300)
    expect(page.locator(".step")).to_have_text("cat")
    expect(page.locator("h1")).to_be_hidden()
    page.keyboard.type("early")
    page.clock.run_for(420)
    page.keyboard.type("ca")
    page.clock.run_for(1300)
    expect(page.locator(".late")).to_be_visible()
    page.reload()
    page.clock.run_for(400)
    page.keyboard.press("2")
    replied(page, 2)
    page.clock.run_for(400)
    page.keyboard.press("Enter")
    expect(stage(page)).to_contain_text("The answer is cat")
    page.clock.run_for(800)
    page.keyboard.type("dog\n")
    page.clock.run_for(400)
    page.get_by_role("button", name="Unsure").click()
    replied(page, 3)
    assert logged(session, "typed", "rating", "timed_out", "interrupted") == [
        ("ca", "Sure", True, True),
        ("dog", "Unsure", False, False),
    ]
    (steps, lasted, first_key, _), (*_, feedback) = logged(
        session, "steps_ms", "client_ms", "first_key_ms", "prior_feedback_ms"
    )
    assert [*steps, lasted, first_key, feedback] == pytest.approx([500, 1000, 200, 500], abs=20)


@pytest.mark.parametrize("again", ["reload", "reload without storage", "second tab"])
def test_there_is_no_second_look(page, again):
    if again.endswith("storage"):
        page.add_init_script(NO_STORAGE)
    session = begin(page, start_trial(respond="none", steps=FLASH, seconds=1))
    page.clock.run_for(1100)
    later = page.context.new_page() if again == "second tab" else page
    if later == page:
        page.reload()
    else:
        later.goto(session.get_absolute_url())
    later.clock.run_for(100)
    expect(later.locator(".meaning")).to_be_visible()
    if later != page:
        expect(page.get_by_text("in another tab")).to_be_visible()
        expect(page.locator(".meaning")).to_be_hidden()
    later.clock.run_for(400)
    replied(later, 2)
    assert logged(session, "interrupted", "steps_ms") == [(True, [pytest.approx(500, abs=20)])]


def test_an_exposure_counts_time_in_view_and_ends_before_the_reply(page):
    session, held = begin(page, start_trial(respond="none", seconds=1)), []
    page.route("**/play/*/", lambda route: held.append(route))
    page.clock.run_for(500)
    for hidden in "true", "false":
        page.evaluate(f"""() => {{
            Object.defineProperty(document, "hidden", {{value: {hidden}, configurable: true}});
            document.dispatchEvent(new Event("visibilitychange"));
        }}""")
        page.clock.run_for(400)
    expect(page.locator(".meaning")).to_be_visible()
    page.clock.run_for(900)
    expect(page.locator(".meaning")).to_be_hidden()
    page.unroute_all()
    replied(page, 2)
    page.clock.run_for(1100)
    replied(page, 3)
    first, second = logged(session, "tabbed_away", "hidden_ms", "client_ms", "prior_wait_ms")
    assert first[0] and [*first[1:3], second[3]] == pytest.approx([400, 1400, 775], abs=20)


def test_a_sound_waits_for_a_gesture_and_a_flip_for_its_back(page):
    page.add_init_script("window.heard = 0; AudioBufferSourceNode.prototype.start = () => heard++")
    page.add_init_script("AudioBufferSourceNode.prototype.stop = () => {}")
    session = start_trial(
        IN_ORDER | {"notice": "Listen first."},
        version=stored(animals("{0},{0}.wav")),
        respond="flip",
        steps=FLASH,
    )
    begin(page, session)
    page.get_by_role("button", name="Start").press("Enter")
    expect(page.get_by_role("heading", name="Listen first.")).to_be_visible()
    page.clock.run_for(400)
    assert page.evaluate("heard") == 0
    page.get_by_role("button", name="Continue").click()
    page.clock.run_for(600)
    assert page.evaluate("heard") == 1
    page.keyboard.press("Space")
    expect(page.locator(".meaning")).to_be_visible()
    assert page.evaluate("heard") == 2
    page.keyboard.press("2")
    replied(page, 2)
    assert logged(session, "response") == [("hard",)]


def test_a_timed_question_stays_for_its_time(page):
    question = {"name": "odd", "text": "Which is odd?", "options": ["4", "7"]}
    session = begin(page, start_trial({"name": "filler", "seconds": 1, "questions": [question]}, IN_ORDER))
    page.clock.run_for(400)
    page.keyboard.type("47")
    page.clock.run_for(700)
    replied(page, 2)
    assert logged(session, "response", "client_ms") == [("7", pytest.approx(1000, abs=20))]
