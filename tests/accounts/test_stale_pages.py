"""Pages that update themselves, when their requests fail."""

import pytest
from django.contrib.sessions.models import Session as BrowserSession
from playwright.sync_api import expect

from tests.studies.helpers import make_study, take_part

pytestmark = pytest.mark.django_db(transaction=True)
expect.set_options(timeout=20_000)


def break_updates(page, fail):
    page.route(
        "**/*", lambda route: fail(route) if "hx-request" in route.request.headers else route.continue_()
    )


def until(page, locator, state):
    """Hurries the page's timers along."""
    for _ in range(100):
        if locator.is_visible() == (state == "visible"):
            return
        page.clock.run_for(5000)
        page.wait_for_timeout(100)
    raise AssertionError(f"{locator} never became {state}")


@pytest.fixture
def page(page, log_in, staff):
    log_in(staff)
    page.clock.install()
    return page


@pytest.mark.parametrize(
    ("fail", "cause"),
    [
        (lambda route: route.abort(), "cannot be reached"),
        (lambda route: route.fulfill(status=502), "error 502"),
    ],
    ids=["no connection", "a proxy's error"],
)
def test_status_is_marked_stale_and_recovers(page, fail, cause):
    page.goto("/status/")
    break_updates(page, fail)
    until(page, page.locator("#trouble"), "visible")
    expect(page.locator("#trouble")).to_contain_text(cause)
    expect(page.locator("[data-stale]")).to_contain_text("Workers")
    page.unroute_all()
    until(page, page.locator("#trouble"), "hidden")
    expect(page.locator("[data-stale]")).to_have_count(0)


def test_an_ended_login_is_said_and_not_swapped_in(page, log_in, staff):
    take_part(study := make_study(user=staff))
    page.goto(f"/studies/{study.pk}/live/")
    BrowserSession.objects.all().delete()
    until(page, page.get_by_role("link", name="Log in again"), "visible")
    expect(page.locator("[type=password]")).to_have_count(0)
    expect(page.locator("[data-stale]").first).to_be_visible()
    log_in(staff)
    until(page, page.locator("#trouble"), "hidden")


def test_back_can_show_neither_a_fragment_nor_an_accounts_page(client, staff_client):
    assert "Cache-Control" not in client.get("/decks/")
    assert client.get("/decks/", headers={"HX-Request": "true"})["Cache-Control"] == "no-store"
    assert staff_client.get("/decks/")["Cache-Control"] == "no-store"


def test_a_request_that_is_made_only_once_is_tried_again(page, staff):
    session = take_part(make_study(user=staff)).session
    page.goto(f"/models/sessions/{session.pk}/")
    break_updates(page, lambda route: route.abort())
    page.get_by_label("Move through the session").fill("0")
    until(page, page.locator("#moment[data-stale][inert]"), "visible")
    page.unroute_all()
    until(page, page.get_by_role("heading", name="Before the first card"), "visible")
    expect(page.locator("#trouble")).to_be_hidden()
