"""The design pages as a browser's tabs use them."""

from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from studies.design import lifecycle, revising
from studies.models import Study
from studies.pages.lines import part_address
from tests.blocks.designs import TRIALS, design


def draft(user, text, trials=TRIALS):
    return lifecycle.create_study("draft", design(text, trials), user)


def stored(study):
    return Study.objects.get(pk=study.pk)


def part_at(study, address):
    return next(each for each in revising.outline_of(stored(study)).root.walk() if each.address == address)


def address_of(study, address):
    return part_address(study, part_at(study, address))


def fields_in(html):
    shown = {}
    for field in LexborHTMLParser(html).css("main form [name]"):
        given = field.attributes
        if field.tag == "select":
            value = (field.css_first("[selected]") or field.css_first("option")).attributes["value"] or ""
        elif given.get("type") == "checkbox":
            value = given.get("value", "on") if "checked" in given else None
        else:
            value = field.text() if field.tag == "textarea" else given.get("value") or ""
        if value is not None:
            shown.setdefault(given["name"], []).append(value)
    return shown


def open_tab(client, address):
    """A function that saves the form with some fields changed. After a refusal, it saves that page."""
    shown = fields_in(client.get(address).text)

    def save(changes, status=302):
        nonlocal shown
        reply = client.post(address, shown | changes)
        assert reply.status_code == status, LexborHTMLParser(reply.text).css_first("form").text()
        if status != 302:
            shown = fields_in(reply.text)
        return reply

    return save


def button(client, study, address, label):
    """A function that presses one of a line's buttons, on the page as it is now."""
    page = LexborHTMLParser(client.get(reverse("studies:design", args=[study.pk])).text)
    line = page.css_first(f"#part-{part_at(study, address).id}")
    given = next(each for each in line.css("button") if each.text().strip() == label).attributes
    action = page.css_first(f"#{given['form']}").attributes["action"]
    return lambda **more: client.post(action, {given["name"]: given["value"], **more}, follow=True)


def undo_button(client, study):
    page = LexborHTMLParser(client.get(reverse("studies:design", args=[study.pk])).text)
    if found := page.css_first(".undo button"):
        values = {"revision": found.attributes["value"]}
        return lambda: client.post(reverse("studies:undo", args=[study.pk]), values, follow=True)
    return None
