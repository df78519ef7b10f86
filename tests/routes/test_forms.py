"""Every form that a page offers: sent twice it acts once, and none destroys anything unasked."""

from urllib.parse import urljoin, urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve
from selectolax.lexbor import LexborHTMLParser

from tests.routes.routes import routes

SUBMIT = "button:not([type=button])"
TYPED_IN = "input:not([type=hidden], [type=file], [type=checkbox], [type=radio])"
ANSWERS = {"text": "gato,cat\nperro,dog", "username": "inviter"}


@pytest.fixture
def owner(busy):
    User.objects.filter(pk=busy.owner.pk).update(is_superuser=True)
    (client := Client(enforce_csrf_checks=True)).force_login(busy.owner)
    return client


def forms(client, site):
    """The address that each is sent to, and the form."""
    pupil = f"/accounts/people/{site.seat.learner.user_id}/"
    for address in [pupil, *dict.fromkeys(route.address for route in routes(site))]:
        if address.startswith(("/api/", "/accounts/reset/")):
            continue
        reply = client.get(address)
        if not reply.streaming and reply.get("Content-Type", "").startswith("text/html"):
            for form in LexborHTMLParser(reply.content).css("form[method=post]"):
                yield urljoin(address, form.attributes.get("action") or ""), form


def filled_in(form, button):
    values = {button.attributes.get("name") or "pressed": button.attributes.get("value") or ""}
    for field in form.css("input[name]:not([type=file]), textarea[name], select[name]"):
        given = field.attributes
        if given.get("type") in ("checkbox", "radio") and "checked" not in given:
            continue
        if field.tag == "select":
            option = field.css_first("option[selected]") or field.css_first("option")
            value = option and option.attributes.get("value", option.text())
        else:
            value = given.get("value") or field.text().strip()
        values[given["name"]] = value or ANSWERS.get(given["name"], "new" if "required" in given else "")
    return values


def send(client, address, values):
    """The reply, and whether anything was stored."""
    with CaptureQueriesContext(connection) as queries:
        reply = client.post(address, values)
    writes = [each["sql"] for each in queries if each["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    return reply, any("accounts_formreceipt" not in sql for sql in writes)


@pytest.mark.slow
def test_a_form_that_is_sent_twice_acts_once(busy, owner, verbs):
    acted = set()
    for address, form in forms(owner, busy):
        name = resolve(urlsplit(address).path).view_name
        if not form.css("[name=csrfmiddlewaretoken]") or name in ("accounts:logout", "accounts:accept"):
            continue  # these change whose browser it is
        for button in form.css(f"{SUBMIT}:not([disabled])"):
            cache.clear()  # of rate limits
            with transaction.atomic():
                first, wrote = send(owner, address, values := filled_in(form, button))
                if wrote and first.status_code < 400 and "Content-Disposition" not in first:
                    second, wrote_again = send(owner, address, values)
                    assert not wrote_again, name
                    assert (second.get("Location"), second.content) == (first.get("Location"), first.content)
                    acted.add(name)
                transaction.set_rollback(True)
    assert acted >= {
        *("practice:classes", "practice:start", "students:start", "cards:new", "cards:copy"),
        *("accounts:invite", "accounts:new-token", "accounts:reset-link", "studies:new", "studies:copy"),
        *("monitor:fit", "knowledge:list", "cards:encipher"),
    }


@pytest.mark.slow
def test_a_destructive_button_asks_first_and_is_not_pressed_by_enter(busy, owner):
    asking, faults = 0, []
    for address, form in forms(owner, busy):
        for place, button in enumerate(form.css(SUBMIT)):
            if "danger" not in (button.attributes.get("class") or "") or "/join/" in address:
                continue  # a participant's withdrawal is a page that only asks
            asks = button.attributes.get("data-confirm") or form.attributes.get("data-confirm")
            asking += bool(asks)
            if not asks or (place == 0 and form.css(TYPED_IN)):
                faults.append((address, button.text().strip()))
    assert asking >= 9 and not faults, faults
