"""What the server sends and stores for a trial's parts."""

from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from cards import store
from cards.deck import Deck
from cards.item import Item
from cards.media.naming import files_in, files_of
from students.sessions import preloading
from tests.media.making import animals, stored
from tests.sessions.timed import IN_ORDER, SURE, logged, start_trial

pytestmark = pytest.mark.django_db
TIMED = {"steps": [{"text": "+", "seconds": 0.5}, {"seconds": 0.25}], "seconds": 8, "feedback_seconds": 2}


def get(client, session, **query):
    return LexborHTMLParser(client.get(session.get_absolute_url(), query).text)


def post(client, session, step=1, **form):
    reply = client.post(session.get_absolute_url(), {"step": step, **form}, headers={"HX-Request": "true"})
    return LexborHTMLParser(reply.text)


def test_intended_lengths_come_from_the_design_and_actual_ones_from_the_browser(client):
    session = start_trial(**TIMED)
    post(client, session, response="cat", steps_ms="501,", planned_ms=1, first_key_ms=700, timed_out=0)
    post(client, session, 2, response="dog", steps_ms="1,2,3", first_key_ms="soon", prior_feedback_ms=2003)
    assert (
        logged(session, "steps_planned_ms", "planned_ms", "feedback_planned_ms")
        == [([500, 250], 8000, 2000)] * 2
    )
    assert logged(session, "steps_ms", "first_key_ms", "timed_out", "prior_feedback_ms") == [
        ([501, None], 700, False, None),
        (None, None, None, 2003),
    ]


def test_what_time_cut_short_is_graded_and_told_as_a_time_out(client):
    session = start_trial(closed_vocabulary=True, seconds=8)
    assert "not one of" in post(client, session, response="ca").text()
    assert "Time ran out." in post(client, session, response="ca", timed_out=1).text()
    assert "Time ran out." in get(client, session).text()
    assert "Time ran out" not in post(client, session, 2, response="dog", timed_out=0).text()
    assert logged(session, "typed", "correct", "timed_out") == [("ca", False, True), ("dog", True, False)]


def test_a_card_with_no_deadline_cannot_time_out(client):
    session = start_trial(closed_vocabulary=True)
    assert "not one of" in post(client, session, response="ca", timed_out=1).text()


def test_a_timed_page_keeps_half_a_number(client):
    page = {"name": "sum", "seconds": 5, "questions": [{"name": "n", "text": "3 - 5?", "kind": "number"}]}
    session = start_trial(page)
    post(client, session, response="-", timed_out=1)
    assert logged(session, "response", "timed_out", "planned_ms") == [("-", None, 5000)]


@pytest.mark.parametrize(
    ("feedback", "response", "told"),
    [
        ("none", "dog", None),
        ("verdict", "dog", "✗ Not right"),
        ("verdict", "cat", "✓ Correct"),
        ("answer", "dog", "✗ Not right The answer is cat"),
        ("answer", "cat", "✓ Correct cat"),
    ],
)
def test_feedback_tells_what_the_trial_says(client, feedback, response, told):
    verdict = post(client, start_trial(feedback=feedback), response=response).css_first(".review .verdict")
    assert (verdict and " ".join(verdict.text().split())) == told


def test_feedback_of_none_with_a_length_is_a_blank(client):
    pause = post(client, start_trial(feedback="none", feedback_seconds=5), response="cat").css_first(
        ".review"
    )
    assert (pause.attributes["data-seconds"], pause.text().strip()) == ("5", "Continue")


@pytest.mark.parametrize("trial", [{}, TIMED | SURE, {"respond": "flip"}, {"respond": "rate", **SURE}])
def test_no_answer_is_sent_before_it_is_due(client, trial):
    deck = Deck((Item("gato", ("zzcat",)), Item("perro", ("zzdog",))))
    session = start_trial(version=store.save_deck(deck, "two"), **trial)
    assert "zzcat" not in get(client, session).html
    reply = post(client, session, response={"flip": "good", "rate": "Sure"}.get(trial.get("respond"), ""))
    assert "perro" in reply.html and "zzdog" not in reply.html


def test_a_flip_in_a_study_gives_its_back_only_for_its_own_step(client):
    session = start_trial(respond="flip")
    assert get(client, session, turned=1).css_first(".meaning").text() == "cat"
    post(client, session, choice="good")
    assert not get(client, session, turned=1).css_first(".meaning")


def test_the_files_of_a_visit_are_listed_without_their_items(client, monkeypatch):
    version = stored(animals("{0},{0}.svg"))
    session = start_trial(IN_ORDER | {"items": {"prompt": ["cat", "dog"]}}, version=version, respond="flip")
    page, names = get(client, session), sorted(files_of(*session.deck.items[:2]))
    assert page.css_first("#gate").attributes["data-pictures"].split() == names
    assert not any(name in page.css_first("#play").html for name in files_in(session.deck))
    monkeypatch.setattr(preloading, "MOST_PRELOADED", 1)
    assert not get(client, session).css_first("#gate").attributes["data-pictures"]


def test_the_field_follows_the_side_that_is_asked(client):
    deck = replace(Deck((Item("niño", ("boy",)), Item("más", ("more",)))), prompt_language="es")
    stage = get(client, start_trial(version=store.save_deck(deck, "es"), direction="production")).css_first(
        ".stage"
    )
    assert (stage.attributes["data-answer-language"], stage.attributes["data-letters"]) == ("es", "áñ")


def test_a_page_is_markdown_and_never_html(client):
    page = get(client, start_trial({"name": "lesson", "text": "**Bold** <img src=x>"})).css_first(".page")
    assert (page.css_first("strong").text(), page.css("img")) == ("Bold", [])
