import os
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from cards import uploads
from jobs.running import run_pending
from tests.anki.packages import PICTURE, REVERSED

pytestmark = pytest.mark.slow


def test_a_large_package_is_sent_once_and_ends_in_a_course(
    page, log_in, user, django_user_model, settings, tmp_path, monkeypatch
):
    settings.DATA_DIR, sent, keep = tmp_path, [], uploads.keep
    monkeypatch.setattr(uploads, "keep", lambda *file: sent.append(file) or keep(*file))
    user.col.media.write_data("cat.gif", PICTURE + os.urandom(uploads.LARGE_BYTES))
    for days, sides in enumerate([("gato", 'cat<img src="cat.gif">'), ("oso", "bear"), ("sol", "sun")], 20):
        forward, reverse_card = user.add(REVERSED, *sides, tags="week1")
        user.review(forward, timezone.now() - timedelta(days))
    user.review(reverse_card, timezone.now())
    user.col.sched.suspend_cards([forward.id])
    log_in(django_user_model.objects.create_user("ada"))
    page.goto(reverse("cards:new"))
    page.set_input_files("#id_file", user.package())
    page.get_by_label("Bring my 4 reviews").check()
    with page.expect_response(lambda reply: reply.request.method == "POST"):
        page.get_by_role("button", name="Preview").click()
    expect(page.locator("#save")).to_be_enabled()
    expect(page.locator("#id_title")).to_have_attribute("placeholder", "Spanish")
    page.click("#save")
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_pending()
    expect(page.get_by_text("Brought 4 reviews. 1 card stays suspended.")).to_be_visible()
    assert len(sent) == 1
    page.goto(reverse("practice:course", args=["spanish-2"]))
    page.get_by_role("link", name="Bring cards back").click()
    page.get_by_label("sol").check()
    page.get_by_role("button", name="Bring back those ticked").click()
    expect(page.get_by_text("1 card is back.")).to_be_visible()
