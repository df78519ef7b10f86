import os
import shutil
from datetime import UTC, datetime
from pathlib import Path
from random import Random

import pytest
from django.core.cache import cache
from django.test import Client
from hypothesis import settings as hypothesis_settings

from benchmarks.servers import NotInstalled, Postgres, Redis, Site
from cards import store

SHARED = Path(__file__).resolve().parents[2] / "shared"
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}

# Playwright keeps an event loop in the test's thread, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
hypothesis_settings.register_profile("melil", derandomize=True, deadline=None, database=None, max_examples=50)
hypothesis_settings.load_profile("melil")


def _fail_a_skip_in_ci(report):
    if report.skipped and os.environ.get("MELIL_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may skip here: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))


@pytest.fixture(autouse=True)
def _empty_caches():
    # Each test's rows start again from the same ids.
    cache.clear()


@pytest.fixture(autouse=True)
def _seeded_draws(request, monkeypatch):
    """So that a test that passes once draws the same cards and conditions every time."""
    rng = Random(request.node.nodeid)
    monkeypatch.setattr("secrets.randbits", rng.getrandbits)
    monkeypatch.setattr("studies.enrolment.cells.lottery.random", rng.random)
    monkeypatch.setattr("studies.enrolment.cells.lottery.getrandbits", rng.getrandbits)


@pytest.fixture(autouse=True)
def _at_noon(monkeypatch):
    """For a learner with no time zone, so that no test depends on the hour at which it is run."""
    monkeypatch.setattr("students.days.USUAL_ZONE", f"Etc/GMT{datetime.now(UTC).hour - 12:+d}")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared, which cannot be redistributed")
    return SHARED


@pytest.fixture
def verbs(db):
    """The stored version of the paper's deck."""
    return store.stored_version("verbs")


@pytest.fixture
def staff(django_user_model):
    """An experimenter. pytest-django's `admin_user` and `admin_client` are the admin."""
    return django_user_model.objects.create_user("experimenter", password="a long pass phrase", is_staff=True)


@pytest.fixture
def staff_client(staff):
    client = Client()
    client.force_login(staff)
    return client


@pytest.fixture(scope="session")
def chromium():
    program = os.environ.get("MELIL_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on the PATH, or named by MELIL_CHROMIUM")
    return program


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, live_server):
    """A phone's page on `live_server`. A script error or a breach of the content policy fails the test."""
    faults = []
    with browser.new_context(viewport=PHONE, base_url=live_server.url) as context:
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
        )
        yield context.new_page()
    assert not faults


@pytest.fixture
def log_in(page, live_server):
    """Call it with a user to log `page` in."""

    def log_in(user):
        client = Client()
        client.force_login(user)
        cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}
        page.context.add_cookies([cookie])

    return log_in


def _running(kind):
    try:
        server = kind()
    except NotInstalled as missing:
        pytest.skip(str(missing))
    with server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    """A throw-away server, whatever database the other tests use. `new_database()` gives an address."""
    yield from _running(Postgres)


@pytest.fixture
def redis():
    yield from _running(Redis)


@pytest.fixture
def site():
    """A real `melil serve` with its workers, on a new SQLite database. It takes seconds to start."""
    with Site() as site:
        yield site
