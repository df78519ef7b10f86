"""A click on Save that comes before the preview of what was just pasted."""

import pytest
from playwright.sync_api import expect

from cards.models import StoredDeck

pytestmark = pytest.mark.django_db(transaction=True)


def test_save_straight_after_pasting_stores_what_was_pasted(page, log_in, staff):
    log_in(staff)
    page.clock.install()
    page.goto("/decks/new/")
    cards = page.get_by_label("Or paste the cards")
    cards.fill("gato,cat\nperro,dog")
    save = page.get_by_role("button", name="Save the deck")
    expect(save).to_be_visible(timeout=20_000)

    held = []
    page.route("**/decks/new/", lambda route: held.append(route))
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))
    cards.fill("gato,cat\nperro,dog\ncasa,house")
    save.click()
    page.clock.run_for(2000)  # the preview falls due while the save is on its way
    page.wait_for_timeout(300)
    assert ['name="save"' in route.request.post_data for route in held] == [True]
    held[0].continue_()
    expect(page.get_by_text("Saved.")).to_be_visible(timeout=20_000)
    assert len(StoredDeck.objects.get(owner=staff).latest.items) == 3
