import pytest
from django.utils import timezone
from playwright.sync_api import expect

from jobs.models import Worker


@pytest.mark.slow
@pytest.mark.parametrize("fail", [lambda route: route.abort(), lambda route: None], ids=["refused", "hung"])
def test_status_does_not_pass_for_live_while_its_requests_fail(page, log_in, admin_user, fail):
    Worker.objects.create(name="short-1", queue="short", seen_at=timezone.now())
    log_in(admin_user)
    page.goto("/status/")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.route("**/status/", fail)
    expect(page.locator("#status[data-stale]")).to_be_visible(timeout=30_000)
    expect(page.locator("#trouble")).to_contain_text("cannot be reached")
    page.unroute("**/status/")
    expect(page.locator("#status:not([data-stale])")).to_be_visible(timeout=30_000)
    expect(page.locator("#trouble")).to_be_hidden()
