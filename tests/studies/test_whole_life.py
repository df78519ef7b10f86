"""A study from its draft to its export, in Chromium, on `melil serve` with Postgres and Celery."""

import csv
import io
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect
from redis import Redis as RedisClient

from benchmarks.servers import Site, wait_until

PATIENCE_MS = 90_000
SOON = "0.00005"  # days: four seconds
AWAIT_THE_FIT = """
from benchmarks.servers import wait_until
from knowledge.models import Fit
wait_until(lambda: Fit.objects.get().status in ("done", "failed"), "the fit", seconds=300)
print(Fit.objects.get().status)
"""


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def fill_in(page, link, values):
    follow(page, link)
    for label, value in values.items():
        page.get_by_label(label).first.fill(value)
    press(page, "Save")


def pass_the_cards(page):
    page.wait_for_selector("#play")
    ways_on = page.locator("#play :is(a, button):visible").filter(has_text=re.compile("Next|know|Continue"))

    def is_past_them():
        page.wait_for_timeout(500)  # the card page ignores the second half of a double click
        with suppress(BrowserError):  # the card may move on by itself
            ways_on.first.click(timeout=2000)
        return "/join/" in page.url

    wait_until(is_past_them, "the last card", seconds=PATIENCE_MS / 1000)


def design_the_study(page):
    page.goto("/studies/new/")
    page.get_by_label("Name", exact=True).fill("Verbs")
    press(page, "Create the draft")
    follow(page, "where you recruit")
    page.get_by_label("Platform").select_option("Prolific")
    press(page, "Save")
    lesson = {"Completed participants wanted": "4", "Training cards": "3", "Seconds an example": "0"}
    fill_in(page, "Edit condition paper", lesson)
    design = downloaded(page, page.get_by_role("link", name="Download the design"))
    design += f"\n[delayed_test]\nafter_days = {SOON}\n".encode()
    page.set_input_files("#file", {"name": "design.toml", "mimeType": "text/plain", "buffer": design})
    press(page, "Upload")
    fill_in(page, re.compile("Edit.*Bonuses"), {"Bonus for finishing it": "2.5"})
    follow(page, "Overview")
    press(page, "Open the study")


def pass_screening(page, link):
    page.goto(link)
    press(page, "I agree")
    page.get_by_label("Yes").check()
    press(page, "Continue")
    page.get_by_role("button", name="Begin").wait_for()


def take_part(page, link):
    pass_screening(page, link)
    press(page, "Begin")
    pass_the_cards(page)
    for answer in ("Hard", "Seldom", "No", "Disagree"):
        page.get_by_label(answer, exact=True).check()
    press(page, "Finish")


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_bytes()


@pytest.fixture
def site(postgres, redis):
    with Site(env={"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}) as site:
        yield site


@pytest.fixture
def new_page(browser, site):
    """Each in a browser of its own."""
    contexts, faults = [], []

    def new_page(width):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, base_url=site.url))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        contexts[-1].on("weberror", lambda error: faults.append(str(error.error)))
        page = contexts[-1].new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.mark.slow
def test_a_studys_whole_life(site, redis, new_page):
    staff, anna, ben = new_page(1280), new_page(360), new_page(360)
    wait_until(lambda: "first-admin" in site.output, "the first admin's link")
    staff.goto(re.search(r"/accounts/first-admin/\S+/", site.output)[0])
    staff.fill("[name=username]", "ada")
    for field in staff.locator("[type=password]").all():
        field.fill("a long pass phrase")
    with staff.expect_navigation():
        staff.keyboard.press("Enter")
    design_the_study(staff)
    link, overview = staff.inner_text("#link"), staff.url

    def link_of(person, submission):
        filled = link.replace("{{%PROLIFIC_PID%}}", person).replace("{{%SESSION_ID%}}", submission)
        return filled.replace("{{%STUDY_ID%}}", "verbs")

    take_part(anna, link_of("anna", "a1"))
    assert anna.inner_text("#code") in staff.inner_text(".handbacks")
    follow(staff, "Correct codes and addresses")
    staff.fill("[name=codes-completed]", "C1RIGHT")
    press(staff, "Save")
    staff.wait_for_url(overview)
    anna.goto(f"{anna.url}?visit=first")
    assert anna.get_attribute("#return", "href").endswith("?cc=C1RIGHT")

    pass_screening(ben, link_of("ben", "b1"))
    follow(ben, "withdraw")
    press(ben, "Withdraw and erase")
    ben.get_by_text("You have withdrawn").wait_for()
    assert "2 completed" in site.run("bots", link, "--learners", "2")
    assert "3 completed, 1 full" in site.run("bots", link, "--learners", "4", "--as-people", "--at-once", "1")
    staff.reload()
    expect(staff.get_by_role("cell", name="4 of 4")).to_be_visible()
    press(staff, "Close")
    staff.get_by_text("Closed on").wait_for()

    anna.goto(link_of("anna", "a2"))
    press(anna, "Begin")
    pass_the_cards(anna)
    expect(anna.locator("#ending")).to_contain_text("finished visit 2", timeout=PATIENCE_MS)
    assert anna.inner_text("#code") in staff.inner_text(".handbacks").replace("C1RIGHT", "")

    follow(staff, "Live")
    press(staff, "Fit the default model only")
    staff.wait_for_url("**/models/*/")
    assert site.run("shell", "--no-imports", "-c", AWAIT_THE_FIT) == "done\n"
    with RedisClient.from_url(redis.url) as broker:
        assert broker.info("commandstats")["cmdstat_lpush"]["calls"]

    staff.goto(overview)
    follow(staff, "Bonuses")
    press(staff, "Make a payment file")
    assert downloaded(staff, staff.get_by_role("button", name="Download", exact=True)) == b"anna,2.50\n"

    staff.goto(overview)
    staff.get_by_label("This study").get_by_role("link", name="Export").click()
    with zipfile.ZipFile(io.BytesIO(downloaded(staff, staff.get_by_label("Download Psych-DS")))) as data:
        (table,) = (name for name in data.namelist() if re.search(r"participants.*\.csv", name))
        people = list(csv.DictReader(io.StringIO(data.read(table).decode("utf-8-sig"))))
    assert sorted(each["status"] for each in people) == ["completed"] * 4 + ["full"]
    assert sum(each["counted"] == "true" for each in people) == 4
