import re
import subprocess
import sys
from collections import Counter

import httpx
import pytest
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser

from benchmarks.servers import wait_until
from cards import store
from cards.errors import InputError
from cards.play import Play
from jobs.running import run_pending
from scoring.pairs import Pair
from students.history import session_turns
from students.models import Event, Score
from students.sessions.answers import submit_answer
from synonyms import answering, loading
from synonyms.adoption import ScorerChoice
from synonyms.states import states_along
from tests.playing import ANIMALS, until_it_listens
from tests.practice.helpers import wait
from tests.synonyms.words import WORDS, answer, start

pytestmark = pytest.mark.django_db


def feedback(client, session, step=1, **query):
    return client.get(f"/synonyms/play/{session.token}/feedback/{step}/", query).text


@pytest.mark.slow
def test_with_no_worker_the_answer_is_kept_and_the_score_comes_later(client):
    session = submit_answer(start(), 1, "crystalline")
    assert (Event.objects.get().response, session.step, Score.objects.count()) == ("crystalline", 2, 0)
    assert "Scoring" in feedback(client, session)
    assert "Carry on" in feedback(client, session, tries=20)
    assert "hx-get" not in feedback(client, session, tries=60)
    run_pending()
    assert re.search("Spot on|Very close", feedback(client, session))
    assert Score.objects.get().model.endswith("-offline")


@pytest.mark.parametrize(
    ("response", "told"),
    [
        ("murky", "That’s the opposite"),
        ("limpidly", "the word itself"),
        ("potato", "Not related"),
        ("transparant", "“transparent”"),
        ("", "Passed"),
    ],
)
def test_the_learner_is_told_how_close_it_came(client, response, told):
    assert told in feedback(client, answer(start(), response))


@pytest.mark.parametrize("settings", [{"feedback": False}, {"cards": 1, "quiz": 1}], ids=["withheld", "quiz"])
def test_a_score_that_is_not_to_be_told_is_only_stored(client, settings):
    session = answer(start(**settings), "clear", "clear")
    assert Score.objects.filter(level=4).count() == 2
    assert "Spot on" not in feedback(client, session, step=2)
    assert "score" not in (client.get(f"/api/v1/sessions/{session.token}/").json()["feedback"] or {})


def test_a_flood_of_answers_is_kept_and_only_its_scores_wait(monkeypatch):
    monkeypatch.setattr(answering, "PER_SESSION", 2)
    answer(start(), "clear", "clear", "clear")
    assert (Event.objects.count(), Score.objects.count()) == (3, 2)


def test_a_word_goes_from_unknown_through_partial_to_known(client):
    session = start()
    for response, state in [("potato", "unknown"), ("clear", "partial"), ("transparent", "known")]:
        session = answer(session, response)
        assert f"1 {state}<" in client.get(f"/synonyms/play/{session.token}/progress/").text


def test_a_words_chance_fades_with_time(client):
    session = answer(start(), "transparent")

    def percent():
        return int(re.search(r">(\d+)%<", client.get(f"/synonyms/play/{session.token}/progress/").text)[1])

    fresh = percent()
    wait(days=60)
    assert percent() < fresh


def test_one_slip_does_not_make_a_known_word_unknown():
    session = answer(start(context="low"), "transparent", "potato", "potato")
    assert states_along(session_turns(session)) == ["known", "partial", "unknown"]


def test_a_weak_word_gets_the_helpful_sentence_and_a_strong_one_does_not():
    session = start()
    contexts = []
    for response in ("potato", "potato", "clear", "clear"):
        session = answer(session, response)
        contexts.append(Play(session.setup, session_turns(session)).next_card().context)
    assert contexts == ["high", "high", "low", "low"]


def play_knowing_all_but(weak, session):
    while session.card:
        item = session.deck.items[session.card.item]
        session = answer(session, "" if item.prompt == weak else item.answer)
    return session


def test_weak_words_come_back_most_and_open_the_next_sitting():
    session = play_knowing_all_but("gelid", start(WORDS, cards=40))
    assert Counter(Event.objects.values_list("prompt", flat=True)).most_common(1)[0][0] == "gelid"
    assert start(WORDS, learner=session.learner, words=1).plan["pool"] == [WORDS.index_of["gelid"]]


def test_an_experiment_shows_every_word_equally_often_and_in_one_sentence():
    play_knowing_all_but("gelid", start(WORDS, cards=12, context="mixed", words=4))
    shown = Counter(Event.objects.values_list("prompt", "context"))
    assert list(shown.values()) == [3] * 4
    assert sorted(context for _, context in shown) == ["high", "high", "low", "low"]


@pytest.mark.parametrize(
    "settings", [{"context": "loud"}, {"words": 0}, {"words": "8"}, {"feedback": 1}, {"word": 3}]
)
def test_bad_policy_settings_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        start(**settings)


def test_a_deck_with_no_sentences_is_refused():
    with pytest.raises(InputError, match="sentence"):
        start(ANIMALS)


def test_the_bundled_deck_is_complete():
    items = store.load(store.stored_version("rare-words").pk).items
    assert len(items) == 60
    for item in items:
        assert item.definition and 1 <= len(item.answers) <= 3
        assert item.prompt in item.high_context.lower() and item.prompt in item.low_context.lower()
        assert loading.scorer(ScorerChoice()).score(Pair(item.prompt, item.prompt, item.answers)).level == 1


def test_a_web_process_never_loads_the_scorer():
    program = (
        "import sys, tutor_site.urls, jobs.queue; jobs.queue.tasks();"
        "print(sorted(name for name in sys.modules if name.startswith(('scoring.', 'onnxruntime'))))"
    )
    command = [sys.executable, "-m", "tutor_site", "shell", "--no-imports", "-c", program]
    loaded = subprocess.check_output(command, text=True)
    assert set(re.findall(r"[\w.]+", loaded)) <= {
        "scoring.embeddings",
        "scoring.pairs",
        "scoring.verdict",
        "scoring.errors",
        "scoring.lexicon",
        "scoring.lexicon.text",
    }


@pytest.mark.django_db(transaction=True)
def test_in_a_browser_the_score_arrives_by_itself(page):
    page.goto(start().get_absolute_url())
    expect(page.get_by_text("We saw every fish").first).to_be_visible()
    until_it_listens(page)
    page.keyboard.type("murky\n")
    expect(page.locator(".grade")).to_contain_text("Saved")
    run_pending()
    expect(page.locator(".grade")).to_contain_text("That’s the opposite", timeout=10_000)
    expect(page.locator("#announcer")).to_contain_text("That’s the opposite")


@pytest.mark.slow
def test_a_real_worker_scores_a_card_played_over_the_api(site):
    with httpx.Client(base_url=f"{site.url}/api/v1/sessions/", trust_env=False, timeout=30) as api:
        state = api.post("", json={"deck": "rare-words"}).json()
        token, card = state["token"], state["card"]
        api.post(f"{token}/answers/", json={"step": state["step"], "response": card["prompt"]})
        wait_until(lambda: api.get(f"{token}/").json()["feedback"]["score"], "the score", 180)
        score = api.get(f"{token}/").json()["feedback"]["score"]
    assert (card["kind"], score["level"], score["note"]) == ("SYN", 1, "target")


def test_a_groups_page_counts_a_synonym_quiz_as_its_results_do(cohort, staff_client):
    def shown():
        page = LexborHTMLParser(staff_client.get(f"/models/groups/{cohort.pk}/").content)
        return page.css("tbody td")[-1].text().strip()

    session = answer(start(cards=1, quiz=1, cohort=cohort), "clear")
    submit_answer(session, session.step, "transparent")
    assert shown() == "being scored"
    run_pending()
    assert shown() == "1 of 1"
