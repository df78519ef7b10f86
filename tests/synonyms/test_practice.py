"""Disputes and hints, which practice has and a study has not."""

import html
import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from cards import store
from cards.deck import Deck
from cards.item import Item
from cards.kinds.synonym import SynonymCard
from cards.protocol import Protocol
from jobs.models import Job
from jobs.running import run_pending
from students.models import Event, Score
from students.sessions.answers import submit_answer
from students.sessions.start import start_session
from synonyms import hints
from synonyms.models import Dispute
from tests.grading.test_overruling import WORDS, type_for_car
from tests.playing import until_it_listens
from tests.practice.helpers import Person
from tests.synonyms.words import answer, start

pytestmark = pytest.mark.django_db


def address(name, session, step=1):
    return reverse(f"synonyms:{name}", args=[session.token, step])


def listed(client):
    rows = client.get("/synonyms/review/").context["rows"]
    return [(row["pair"].response, row["count"], row["disputes"]) for row in rows]


def test_a_dispute_comes_first_until_staff_answer_it(client, admin_client):
    session = answer(start(), "potato", "shiny")
    assert "Dispute this grade" in client.get(address("feedback", session)).text
    for _ in range(2):
        assert "Marked for review" in client.post(address("dispute", session)).text
    assert listed(admin_client) == [("potato", 1, 1), ("shiny", 1, 0)]

    admin_client.post(f"/synonyms/review/{Event.objects.get(response='potato').pk}/", {"level": "2"})
    assert listed(admin_client) == [("shiny", 1, 0)]
    assert "scored again" in client.post(address("dispute", session)).text


def test_a_dispute_can_be_taken_back(client):
    session = answer(start(), "potato")
    client.post(address("dispute", session))
    assert "Dispute this grade" in client.post(address("dispute", session), {"withdraw": 1}).text
    assert not Dispute.objects.exists()


def test_a_study_has_no_disputes(client, cohort):
    session = answer(start(cohort=cohort), "potato")
    assert "Dispute" not in client.get(address("feedback", session)).text
    assert client.post(address("dispute", session)).status_code == 204
    assert not Dispute.objects.exists()


def test_doubt_is_about_acceptance_and_not_between_3_and_4(admin_client):
    answer(start(), "shiny", "pure")
    Score.objects.filter(event__response="shiny").update(p1=0, p2=0.55, p3=0.45, p4=0, confidence=0.55)
    Score.objects.filter(event__response="pure").update(p1=0, p2=0, p3=0.5, p4=0.5, confidence=0.5)
    assert [row[0] for row in listed(admin_client)] == ["shiny", "pure"]


def test_punctuation_makes_no_other_response(admin_client):
    session = answer(start(), "not enough", "Not enough.")
    assert listed(admin_client) == [("Not enough.", 2, 0)]
    admin_client.post(f"/synonyms/review/{Event.objects.first().pk}/", {"level": "3"})
    answer(session, "not-enough!")
    assert list(Score.objects.filter(current=True).values_list("level", "model")) == [(3, "staff")] * 3


def typed_wrongly(key, typed, cohort=None):
    version = store.save_deck(Deck((Item("一", (key,)),)), "one", public=True)
    session = start_session(
        version,
        Protocol(policy="random", cards=40, quiz=False, closed_vocabulary=False),
        cohort=cohort,
        seed=1,
    )
    while session.card.kind != "TP":
        session = submit_answer(session, session.step, "" if session.card.kind == "EX" else key)
    return submit_answer(session, session.step, typed)


def hint_for(client, session):
    shown = client.get(address("hint", session, session.events.count())).text
    run_pending()
    poll = re.search('hx-get="(.*?)"', shown)
    return client.get(html.unescape(poll[1])).text if poll else shown


@pytest.mark.parametrize(("typed", "told"), [("large", True), ("small", False)])
def test_a_wrong_answer_that_is_a_close_synonym_is_told_so(client, typed, told):
    session = typed_wrongly("big", typed)
    assert not Job.objects.exists()
    assert ("close in meaning" in hint_for(client, session)) == told
    assert session.events.last().correct is False


@pytest.mark.parametrize(("key", "in_study"), [("big", True), ("grandísimo", False)])
def test_no_hint_is_sought_in_a_study_or_another_language(client, cohort, key, in_study):
    session = typed_wrongly(key, "large", cohort if in_study else None)
    assert hint_for(client, session) == ""
    assert not Job.objects.filter(task=hints.TASK).exists()


@pytest.mark.parametrize(
    ("word", "sentence", "marked"),
    [
        ("vacillate", "He kept vacillating.", "vacillating"),
        ("parry", "The party parried it.", "parried"),
        ("forsake", "For her sake he forsook it.", "forsook"),
        ("strive", "They have striven.", "striven"),
        ("vie", "They are vying for it.", "vying"),
        ("stimulus", "Many Stimuli came.", "Stimuli"),
        ("eke out", "She is eking out a living.", "eking out"),
        ("wan", "I want a wan smile.", "wan"),
        ("limpid", "No such word.", ""),
    ],
)
def test_the_word_is_marked_in_whatever_form(word, sentence, marked):
    parts = SynonymCard.around_word(sentence, word)
    assert (parts[1], "".join(parts)) == (marked, sentence)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_in_a_browser_the_hint_arrives_and_a_grade_is_disputed(page, settings):
    settings.GUEST_PRACTICE = True
    store.save_deck(WORDS, "five", public=True)
    session = type_for_car(Person().start())
    page.goto(session.get_absolute_url())
    page.locator("[hx-get*='job=']").wait_for(state="attached")
    run_pending()
    expect(page.locator(".verdict").first).to_contain_text("close in meaning", timeout=20_000)

    page.goto(answer(start(), "potato").get_absolute_url())
    until_it_listens(page)
    page.get_by_role("button", name="Dispute this grade").click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible(timeout=20_000)
    assert Dispute.objects.count() == 1
