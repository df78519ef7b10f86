"""Today in Chromium, at a phone's width."""

import pytest

from students.models import Learner
from tests.conftest import PHONE
from tests.playing import play_to_the_end
from tests.practice.helpers import wait
from tests.practice.test_browser import check, latest, press

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.slow]


def sit(page, button):
    press(page, button)
    page.wait_for_url("**/play/**")
    play_to_the_end(latest())
    page.reload()


def test_a_day_takes_one_tap_a_sitting_in_the_browsers_zone(browser, live_server, five):
    with browser.new_context(viewport=PHONE, base_url=live_server.url, timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        for direction in "recognition", "production":
            page.goto(f"/learn/decks/five/?direction={direction}")
            sit(page, "Start learning")
        assert Learner.objects.get().time_zone == "Asia/Tokyo"
        wait(days=2)
        page.goto("/learn/")
        check(page, "6 reviews, 6 new")
        sit(page, "Start about")
        sit(page, "Carry on")
        check(page, "Done for today")
        press(page, "Daily settings")
        check(page, "Each day begins at 4")
