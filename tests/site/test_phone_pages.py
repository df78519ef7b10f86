"""The site around the cards, on a phone: its navigation, and installing it."""

import json
from pathlib import Path
from urllib.parse import urljoin

import pytest
from django.contrib.staticfiles import finders
from django.urls import reverse
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from cards import store
from practice import classes
from tests.playing import ANIMALS, play_to_the_end, start_scripted
from tests.studies.helpers import enrol, make_study

ROWS = """() => [...document.querySelectorAll(".tabs, .masthead nav")].map((row) => {
    const boxes = [...row.querySelectorAll("a, button")].map((each) => each.getBoundingClientRect());
    const current = row.querySelector("[aria-current]")?.getBoundingClientRect() ?? boxes[0];
    const { left, right } = row.getBoundingClientRect();
    return {
        lines: new Set(boxes.map(({ top }) => top)).size,
        heights: [...new Set(boxes.map(({ height }) => height))],
        shows_current: left - 1 <= current.left && current.right <= right + 1,
    };
})"""


@pytest.fixture
def learner(django_user_model):
    user = django_user_model.objects.create_user("learner")
    store.save_deck(ANIMALS, "zoo", owner=user)
    return user


def sections(reply):
    links = LexborHTMLParser(reply.text).css(".sections a")
    return [link.text() + "*" * ("aria-current" in link.attributes) for link in links]


def test_a_learner_lands_on_learning_and_sees_no_more_than_they_need(client, learner):
    client.force_login(learner)
    assert sections(client.get("/", follow=True)) == ["Learn*", "Decks"]


def test_a_teacher_has_their_classes_at_hand(client, learner):
    classes.open_class(learner, store.readable_decks(learner).get(name="zoo"), "Year 9")
    client.force_login(learner)
    assert sections(client.get(reverse("practice:classes"))) == ["Learn", "Decks", "Classes*"]


def test_the_manifest_starts_at_learning_and_has_its_icons():
    path = Path(finders.find("melil.webmanifest"))
    manifest = json.loads(path.read_text())
    assert (manifest["start_url"], manifest["display"]) == (reverse("practice:home"), "standalone")
    for icon in manifest["icons"]:
        with Image.open(path.parent / icon["src"]) as image:
            assert f"{image.width}x{image.height}" == icon["sizes"]


def test_a_secret_address_does_not_offer_to_be_installed(client, staff):
    participant = enrol(make_study("ours", staff))
    waiting, finished = start_scripted("TP"), play_to_the_end(start_scripted("TP"))
    assert 'rel="manifest"' in client.get("/").text
    for secret in participant, waiting, finished:
        reply = client.get(secret.get_absolute_url(), follow=True)
        assert (reply.status_code, reply["Referrer-Policy"]) == (200, "no-referrer")
        assert 'rel="manifest"' not in reply.text and "apple-" not in reply.text


@pytest.mark.slow
def test_chromium_would_install_it(chromium, browser, live_server, tmp_path):
    # It installs nothing from a private window, which is what the `page` fixture has.
    with browser.browser_type.launch_persistent_context(tmp_path, executable_path=chromium) as profile:
        page = profile.new_page()
        protocol = profile.new_cdp_session(page)

        def faults(path):
            page.goto(urljoin(live_server.url, path))
            found = protocol.send("Page.getInstallabilityErrors")["installabilityErrors"]
            return [fault["errorId"] for fault in found]

        assert faults("/learn/") == []
        assert protocol.send("Page.getAppManifest")["errors"] == []
        assert "no-manifest" in faults(start_scripted("TP").get_absolute_url())


@pytest.mark.slow
@pytest.mark.parametrize("width", [320, 360])
def test_no_row_of_links_wraps_and_no_page_scrolls_sideways(page, log_in, learner, admin_user, width):
    study = make_study("ours", admin_user)
    of_a_deck = [f"/decks/zoo/{tab}" for tab in ("", "edit/", "import/", "versions/", "settings/")]
    page.set_viewport_size({"width": width, "height": 640})
    for user, paths in [
        (None, ["/", reverse("accounts:login")]),
        (learner, ["/learn/", "/learn/decks/zoo/", "/learn/data/", "/decks/", "/accounts/me/", *of_a_deck]),
        (admin_user, [reverse("exports:study", args=[study.pk]), reverse("accounts:people"), "/synonyms/"]),
    ]:
        if user:
            log_in(user)
        for path in paths:
            assert page.goto(path).ok
            page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            for row in page.evaluate(ROWS):
                assert row == {"lines": 1, "heights": [44], "shows_current": True}, path
            assert page.evaluate("document.documentElement.scrollWidth") == width, path
            if user != admin_user:
                assert page.locator(".sections").evaluate("row => row.scrollWidth == row.clientWidth"), path


def test_pages_without_a_masthead_lead_back_to_learning(client, db):
    """From the home screen there is no Back button."""
    sessions = start_scripted("TP"), play_to_the_end(start_scripted("TP"))
    for address in "/nowhere/", *(session.get_absolute_url() for session in sessions):
        links = {link.attributes["href"] for link in LexborHTMLParser(client.get(address).text).css("a")}
        assert links & {"/", reverse("practice:home")}, address


def test_a_reply_carries_no_indentation(client, db):
    address = start_scripted("MC MC").get_absolute_url()
    reply = client.post(address, {"step": 1, "choice": ""}, headers={"HX-Request": "true"})
    assert "perro" in reply.text and "\n " not in reply.text
