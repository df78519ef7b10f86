"""The answer path, through the card page's own requests."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection
from django.test import Client

from cards.deck import Deck
from cards.item import Item
from students.models import Event, Session
from students.sessions import statements
from students.sessions.playing import as_it_stands
from students.sessions.start import start_session
from tests.playing import play_to_the_end, start_scripted

pytestmark = pytest.mark.django_db


def post(session, step, response="", **more):
    values = {"step": step, "response": response, **more}
    return Client().post(session.get_absolute_url(), values, headers={"HX-Request": "true"})


def test_an_answer_is_logged_with_its_raw_facts():
    session = start_scripted("TP MC")
    post(session, 1, " CAT ", client_ms=1234, client_at=1_800_000_000_000, pasted=1, tabbed_away=0)
    event = session.events.get()
    assert (event.prompt, event.typed, event.response, event.feedback) == ("gato", " CAT ", "cat", "correct")
    assert (event.client_ms, event.client_at.year, event.pasted, event.tabbed_away) == (
        1234,
        2027,
        True,
        False,
    )
    assert (event.policy, event.probability) == ("scripted", 1)
    assert event.served_at < event.answered_at


def test_a_repeat_stores_nothing_and_gets_the_same_reply():
    session = start_scripted("TP MC")
    assert post(session, 1, "dog").text == post(session, 1, "cat").text
    assert session.events.get().response == "dog"


@pytest.mark.django_db(transaction=True)
def test_parallel_submits_store_one_row():
    session, together = start_scripted("TP TP TP"), threading.Barrier(6)

    def submit(response):
        together.wait()
        try:
            return post(session, 1, response)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(submit, ["cat", "dog", "fish", "cow", "bear", "wolf"]))
    assert {(reply.status_code, reply["Melil-Step"]) for reply in replies} == {(200, "2")}
    assert as_it_stands(Session.objects.get())[1][-1].response == Event.objects.get().response
    assert len({reply.text for reply in replies}) == 1


@pytest.mark.parametrize("step", [1, 9])
def test_a_stale_tab_is_ignored_and_brought_up_to_date(step):
    session = start_scripted("EX EX TP")
    post(session, 1), post(session, 2)
    reply = post(session, step, "fish")
    assert "This page was behind" in reply.text
    assert (reply["Melil-Step"], session.events.count()) == ("3", 2)


def test_reloading_changes_nothing(client, verbs):
    session = start_session(verbs)
    post(session, 1)
    pages = [client.get(session.get_absolute_url()).text for _ in range(4)]
    assert len({page[page.index('id="screen"') :] for page in pages}) == 1
    assert session.events.count() == 1


def test_feedback_outlasts_a_reload_until_it_has_been_read(client):
    session = start_scripted("TP TP", reveal_chance=1)
    post(session, 1, "dog")
    assert "The answer is" in client.get(session.get_absolute_url()).text
    assert "The answer is" not in client.get(session.get_absolute_url(), {"seen": 2}).text


def test_no_acknowledgement_without_a_commit():
    session = start_scripted("TP")

    def full_disk(execute, sql, *arguments):
        if "INSERT" in sql or "cat" in (arguments[0] or ()):  # a prepared statement shows only its values
            raise OperationalError("database or disk is full")
        return execute(sql, *arguments)

    with connection.execute_wrapper(full_disk):
        reply = post(session, 1, "cat")
    assert (reply.status_code, "Melil-Step" in reply) == (503, False)
    assert (Session.objects.get().step, Session.objects.get().finished_at) == (1, None)
    assert post(session, 1, "cat")["Melil-Step"] == "2"


def test_a_guess_outside_the_deck_is_refused_kindly_and_recorded_once():
    session = start_scripted("TP")
    near, far = post(session, 1, "catt"), post(session, 1, "zebr")
    post(session, 1, "catt")
    assert near.text.replace("catt", "zebr") == far.text
    assert near["Melil-Step"] == "1"
    assert sorted(session.refusals.values_list("typed", flat=True)) == ["catt", "zebr"]
    assert not session.events.exists()


@pytest.mark.parametrize("kind", ["MC", "TP"])
def test_a_learner_can_always_pass(kind):
    session = start_scripted(kind, retry_chance=1)
    post(session, 1, "cat", choice="")
    assert list(session.events.values_list("response", "feedback")) == [("", "incorrect")]
    assert Session.objects.get().finished_at


def test_an_answer_reaches_the_browser_only_when_revealed(client):
    deck = Deck((Item("uno", ("SECRET",)), Item("dos", ("HIDDEN",)), Item("tres", ("QUIZZED",), quiz=True)))
    session = start_scripted("TP TP", deck, reveal_chance=0)
    seen = [client.get(session.get_absolute_url()).text, post(session, 1).text, post(session, 2).text]
    seen += [post(session, 3).text]
    assert not [word for word in ("SECRET", "HIDDEN", "QUIZZED") if word in "".join(seen)]
    assert "QUIZZED" in client.get(session.get_absolute_url()).text


def test_nothing_marks_the_right_option(client):
    html = client.get(start_scripted("MC").get_absolute_url()).text
    buttons = re.findall('<button name="option"[^>]*>', html)
    assert len(buttons) == 5
    assert not [button for button in buttons if "class=" in button or "disabled" in button]


@pytest.mark.parametrize("typed", ["a\0b", "<script>alert(1)</script>", "x" * 2000, "=1+1", "🙂"])
def test_any_text_is_stored_and_stays_text(typed):
    session = start_scripted("TP", closed_vocabulary=False)
    reply = post(session, 1, typed, client_ms="9" * 30, client_at="9" * 15, pasted="²")
    assert "<script>" not in reply.text
    assert session.events.get().typed == typed.replace("\0", "\ufffd")


def test_overlong_and_stepless_answers_are_refused():
    session = start_scripted("TP", closed_vocabulary=False)
    assert "at most 2,000 characters" in post(session, 1, "x" * 2001).text
    assert post(session, "one", "cat").status_code == post(session, "9" * 5000).status_code == 400
    assert not session.events.exists()


def test_the_page_is_private_and_needs_no_cookie(admin_client):
    reply = admin_client.get(start_scripted("TP").get_absolute_url())
    assert (reply["Cache-Control"], reply["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert not reply.cookies
    assert "X-Frame-Options" not in reply
    assert "Cookie" not in reply.get("Vary", "")


def test_the_results_show_the_quiz(client, verbs):
    session = play_to_the_end(start_session(verbs))
    assert "7 of 7" in client.get(session.get_absolute_url()).text


def test_a_finished_session_leads_to_its_exit(client, verbs):
    session = play_to_the_end(start_session(verbs, exit_path="/next/"))
    assert client.get(session.get_absolute_url()).url == "/next/"


@pytest.mark.django_db(transaction=True)
def test_an_answer_takes_one_read_and_one_atomic_write(django_assert_num_queries):
    session = start_scripted("MC MC")
    post(session, 1)
    on_sqlite = ["SELECT", "BEGIN", "UPDATE", "INSERT", "COMMIT"]
    expected = ["EXECUTE", "EXECUTE"] if connection.vendor == "postgresql" else on_sqlite
    with django_assert_num_queries(len(expected)) as queries:
        post(session, 2, "dog")
    assert [query["sql"].split()[0] for query in queries] == expected


@pytest.mark.parametrize(
    ("item", "task"),
    [
        (Item("hablar (present yo)", ("hablo",), "hablar"), "Type the form"),
        (Item("hablo", ("I speak",), "hablar"), "Type the meaning"),
    ],
)
def test_a_card_says_what_it_asks_for(item, task, client):
    assert task in client.get(start_scripted("TP", Deck((item,))).get_absolute_url()).text


def test_an_answer_does_not_read_through_its_decks_content(db):
    if connection.vendor == "sqlite":  # Postgres keeps a long value apart from its row
        plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {statements._READ}", ["token"]).fetchall()
        assert "COVERING INDEX fingerprint_by_id" in str(plan)
    assert statements.read_session("token") is None


def test_a_tab_from_before_an_upgrade_has_its_answer_stored_and_reloads():
    session = start_scripted("TP TP MC")
    address, browser = (
        session.get_absolute_url(),
        {"HX-Request": "true", "HX-Current-URL": "http://testserver/"},
    )
    old = Client().post(address, {"step": 1, "response": "cat"}, headers=browser)
    assert (old["HX-Refresh"], session.events.get().response) == ("true", "cat")
    version = Client().get(address).text.split('data-version="')[1].split('"')[0]
    assert "HX-Refresh" not in Client().post(address, {"step": 2, "page": version}, headers=browser)
