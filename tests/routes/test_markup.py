"""Markup in decks, answers, names and study text stays text, on every page that can be reached."""

from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from django.contrib.auth.models import User
from django.urls import resolve
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from tests.busy_site import TEXT
from tests.routes.routes import routes
from tests.routes.visiting import Visitor
from tests.studies.visitor import Visitor as Participant

MOST_OF_A_KIND = 12


def shows_it_as_text(html, where):
    """Fails if the page took it for markup, or has script that the content policy would have to allow."""
    page = LexborHTMLParser(html)
    assert not page.css("x-evil, [evil]"), where
    assert not page.css("script:not([src]):not([type='application/json']), [href^='javascript:']"), where
    assert not [name for node in page.css("*") for name in node.attributes if name.startswith("on")], where
    return TEXT in page.text()


def crawl(visitor, addresses):
    """Yields each page's route and text, following links."""
    waiting, seen = list(addresses), {}
    while waiting:
        address = waiting.pop()
        parts = urlsplit(address)
        name = resolve(parts.path).view_name
        alike = seen.setdefault((name, *parse_qs(parts.query)), set())
        if address in alike or len(alike) >= MOST_OF_A_KIND:
            continue
        alike.add(address)
        reply = visitor.request("get", address)
        if reply.is_html:
            yield name, address, reply.text
            for node in LexborHTMLParser(reply.text).css("a[href], [hx-get]"):
                link = node.attributes.get("href") or node.attributes.get("hx-get") or ""
                if link.startswith(("/", "?")):
                    waiting.append(urljoin(address, link).partition("#")[0])


@pytest.mark.slow
def test_staff_pages(busy):
    User.objects.filter(pk=busy.owner.pk).update(is_superuser=True)
    # Curves show only those who count.
    busy.synonym_session.cohort.study.participants.update(status="completed", ended_at=timezone.now())
    pages = crawl(Visitor(busy.owner), [route.address for route in routes(busy)])
    shown_on = {name for name, address, html in pages if shows_it_as_text(html, address)}
    assert shown_on >= {
        *("studies:list", "studies:detail", "studies:design", "studies:edit", "studies:payments"),
        *("monitor:live", "monitor:results", "monitor:participants", "monitor:participant", "monitor:replay"),
        *("knowledge:fit", "knowledge:report", "knowledge:session", "synonyms:review", "synonyms:curves"),
        *("cards:list", "cards:detail", "practice:class", "practice:course", "logs:list", "exports:study"),
        *("accounts:people", "accounts:audit", "accounts:account"),
    }


def test_a_participants_pages(busy):
    person = Participant(busy.study, id="newcomer")

    def check(where):
        assert shows_it_as_text(person.reply.text, where), where

    check("consent")
    person.agree()
    check("screening")
    person.post(stage="screening", **{"q-pick": TEXT})
    check("instructions")
    cards = person.post(stage="instructions").address
    while card := (session := person.record.session).card:
        check(card.kind)
        for response in (TEXT, session.deck.items[card.item - 1].answer, ""):  # refused, wrong, passed
            form = {"step": session.step, "response": response}
            shows_it_as_text(person.client.post(cards, form, headers={"HX-Request": "true"}).text, "feedback")
        person.get(cards)
    check("closing")
    person.post(stage="closing", **{"q-comments": TEXT})
    check("ending")
    assert person.code == TEXT


def test_the_check_notices_markup():
    for html in (
        f"<p>{TEXT}</p>",
        f'<a title="{TEXT}">',
        f"<a title='{TEXT}'>",
        f"<textarea>{TEXT}</textarea>",
    ):
        with pytest.raises(AssertionError):
            shows_it_as_text(html, "")
