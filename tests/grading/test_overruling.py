import csv
import io
import json
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from django.core.management import call_command
from django.urls import reverse

from cards import store
from cards.deck import Deck
from cards.item import Item
from cards.kinds import TP
from cards.outcomes import Outcome
from knowledge.observations import lexicon_of, observations
from practice.erasing import erase_progress
from students.learners import claim_guest
from students.models import Amendment, Event
from students.sessions.answers import find_session, submit_answer
from students.sessions.playing import take
from tests.playing import play_to_the_end, right_answer, start_scripted, until_it_listens
from tests.practice.helpers import Person, wait

WORDS = Deck((Item("coche", ("car",)), Item("casa", ("house",)), Item("pan", ("bread",))))


@pytest.fixture
def ana(db, settings):
    settings.GUEST_PRACTICE = True
    store.save_deck(WORDS, "five", public=True)
    return Person()


def type_for_car(session, typed="automobile"):
    while not (session.card.kind == TP and session.card.item == 0):
        session = submit_answer(session, session.step, right_answer(session))
    return submit_answer(session, session.step, typed)


def wish(person, session, wanted, step=None):
    address = reverse("students:amend", args=[session.token, step or session.step - 1])
    return person.post(address, {"wish": wanted}, follow=True)


def last_outcome(person):
    return person.course().history.turns()[-1].outcome


def test_a_verdict_is_overruled_once_and_taken_back_without_touching_the_log(ana):
    session = type_for_car(ana.start())
    log = list(Event.objects.values())
    assert "I was right" in ana.read(session.get_absolute_url())
    for _ in range(2):
        page = wish(ana, session, "right").text
    assert "Counted as right" in page and 'value="automobile"' in page
    assert (last_outcome(ana), Amendment.objects.count()) == (Outcome.RIGHT, 1)
    assert take(find_session(session.token)).turns[-1].outcome is Outcome.RIGHT
    for _ in range(2):
        page = wish(ana, session, "take-back").text
    assert "I was right" in page
    assert (last_outcome(ana), Amendment.objects.count()) == (Outcome.WRONG, 2)
    assert list(Event.objects.values()) == log


def test_the_model_and_the_schedule_follow(ana, monkeypatch):
    monkeypatch.setattr("knowledge.states.FEWEST_STORED", 1)
    session = type_for_car(ana.start())
    before = ana.course().schedule.tally.recalled
    wish(ana, session, "right")
    course = ana.course()
    assert course.schedule.tally.recalled == before + 1
    last = observations(course.deck, lexicon_of(course.deck), course.history.turns())[-1]
    assert last.response == last.answer
    counted = {(each.item, each.kind): each for each in course.history.first_attempts()}
    assert counted[0, TP].outcome is Outcome.RIGHT


def test_an_added_answer_is_right_from_then_on_for_that_learner_alone(ana):
    first = type_for_car(ana.start())
    step = first.step - 1
    wish(ana, first, "accept")
    assert find_session(first.token).setup.is_own_answer(0, "Automobile!")
    play_to_the_end(find_session(first.token))
    wait(days=90)
    again = type_for_car(ana.start(), "Automobile")
    assert again.events.latest("sequence").correct
    assert not type_for_car(Person().start()).events.latest("sequence").correct
    assert "automobile is accepted for coche" in ana.read(ana.course().get_absolute_url())
    wish(ana, first, "take-back", step)
    assert not find_session(again.token).setup.is_own_answer(0, "automobile")


def test_the_results_offer_it_too(ana):
    session = type_for_car(ana.start())
    step = session.step - 1
    address = play_to_the_end(session).get_absolute_url()
    assert "You typed automobile. I was right" in ana.read(address)
    wish(ana, session, "right", step)
    assert "You typed automobile. Counted as right." in ana.read(address)


def test_nothing_else_can_be_overruled(ana):
    other = submit_answer(start_scripted("TP TP", closed_vocabulary=False, explain_errors=True), 1, "lion")
    assert "I was right" not in ana.read(other.get_absolute_url())
    passed = type_for_car(ana.start(), "")
    for session, step in (other, 1), (passed, 1), (passed, passed.step - 1), (passed, 10**30):
        assert wish(ana, session, "accept", step).status_code == 400
    assert not Amendment.objects.exists()


def test_exports_merges_and_erasure_follow(ana, django_user_model, tmp_path):
    user = django_user_model.objects.create(username="ana")
    Person(user).sit()
    wish(ana, type_for_car(ana.start()), "accept")
    claim_guest(SimpleNamespace(session=dict(ana.session.items())), user)
    account = Person(user)
    assert [added.text for added in account.course().added_answers] == ["automobile"]

    call_command("log", "export", "--out", str(log := tmp_path / "log.csv"))
    archive = ZipFile(io.BytesIO(account.get(reverse("practice:download")).getvalue()))
    for text in log.read_text("utf-8-sig"), archive.read("answers.csv").decode("utf-8-sig"):
        [row] = (row for row in csv.DictReader(io.StringIO(text)) if row["typed"] == "automobile")
        assert (row["correct"], row["feedback"]) == ("true", "incorrect")
    assert [each["kind"] for each in json.loads(archive.read("account.json"))["corrections"]] == [
        "right",
        "accepted",
    ]
    erase_progress(user.learner)
    assert not Amendment.objects.exists()


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_in_a_browser_enter_goes_on_and_the_button_overrules(ana, page):
    session = ana.start()
    while not (session.card.kind == TP and session.card.item == 0):
        session = submit_answer(session, session.step, right_answer(session))
    page.goto(f"{session.get_absolute_url()}?seen={session.step}")
    until_it_listens(page)
    page.keyboard.type("automobile\n")
    page.get_by_role("button", name="I was right").click()
    page.get_by_text("Counted as right").first.wait_for()
    until_it_listens(page)
    page.get_by_role("button", name="Always accept it").click()
    page.get_by_text("Accepted from now on").first.wait_for()
    until_it_listens(page)
    page.keyboard.press("Enter")
    page.locator(".stage:not(.review):visible").wait_for()
    assert list(Amendment.objects.order_by("pk").values_list("kind", flat=True)) == ["right", "accepted"]
