"""One button for all that is due, within what the learner allows."""

import json
from datetime import timedelta

import numpy as np
import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from cards import store
from cards.deck import PRODUCTION, Deck
from cards.item import Item
from practice.catching_up import Outlook, days_to_catch_up
from students.models import Event, Learner, Session
from students.sessions.answers import submit_answer
from tests.playing import play_to_the_end, right_answer
from tests.practice.helpers import PASSWORD, Person, missing, wait
from tests.practice.test_schedule import downloaded

pytestmark = pytest.mark.django_db


def add_words(name, count=60):
    items = tuple(Item(f"{name} {n}", (f"meaning {n}",)) for n in range(count))
    store.save_deck(Deck(items, name), name, public=True)


def today(person):
    return person.get("/learn/").context["today"]


def press(person, **form):
    address = person.post("/learn/today/", form).url
    return None if address == "/learn/" else Session.objects.get(token=address.split("/")[-2])


def take_seconds(seconds):
    Event.objects.update(served_at=F("answered_at") - timedelta(seconds=seconds))


def run(person, respond=right_answer, seconds=8):
    sittings = []
    while session := press(person):
        sittings.append(play_to_the_end(session, respond))
        take_seconds(seconds)
        assert len(sittings) < 12
    return sittings


def choose(person, **settings):
    usual = {"daily_minutes": 15, "daily_new": 12, "target": 90, "time_zone": "UTC"}
    shown = {f"initial-{name}": "" if name in settings else value for name, value in usual.items()}
    return person.post("/learn/settings/", usual | shown | settings)


@pytest.fixture
def ana(guest):
    """Who began two decks yesterday."""
    add_words("words")
    guest.sit(), guest.sit(deck="words", direction=PRODUCTION)
    take_seconds(8), wait(days=1)
    return guest


@pytest.mark.slow
def test_it_runs_what_it_announced_in_every_deck_and_then_is_done(ana):
    plan = today(ana)
    assert (plan.reviews, plan.new, plan.minutes) == (12, 12, 7)
    assert "Start about 7 minutes" in ana.read("/learn/")
    sittings = run(ana)
    assert {each.direction for each in sittings} == {"recognition", PRODUCTION}
    assert sum(each.cards_done for each in sittings) * 8 == pytest.approx(plan.seconds)
    assert today(ana).sittings == sittings
    assert "Done for today You practised for about 7 minutes. Come back tomorrow." in ana.read("/learn/")


@pytest.mark.parametrize(("seconds", "minutes"), [(4, 4), (14, 12), (5000, 14)])
def test_the_minutes_follow_their_own_pace_and_stay_within_their_time(ana, seconds, minutes):
    take_seconds(seconds)
    assert today(ana).minutes == pytest.approx(minutes, abs=1)


@pytest.mark.slow
def test_a_stopped_sitting_is_taken_up_from_any_tab_and_counted_once(ana):
    whole, session = today(ana).seconds, press(ana)
    for _ in range(3):
        session = submit_answer(session, session.step, right_answer(session))
    take_seconds(8)
    assert today(ana).seconds == pytest.approx(whole - 3 * 8)
    assert "Carry on" in ana.read("/learn/") and press(ana) == session
    run(ana)
    assert today(ana).new_done == 12


@pytest.mark.slow
def test_new_items_are_counted_from_the_log_and_more_come_only_if_asked_for(ana):
    choose(ana, daily_new=10)
    ana.sit()
    assert today(ana).new == 4
    run(ana)
    assert (today(ana).new_done, press(ana)) == (10, None)
    play_to_the_end(press(ana, more=""))
    assert today(ana).new_done > 10 and today(ana).next is None
    wait(days=1)
    assert today(ana).new == 10


@pytest.mark.slow
def test_a_small_allowance_goes_to_each_deck_in_turn(ana):
    choose(ana, daily_new=3)
    takers = []
    for _ in range(2):
        takers += [share.course.stored.name for share in today(ana).shares if share.new]
        run(ana), wait(days=1)
    assert takers == ["five", "words"]


def test_a_deck_is_taken_out_and_put_back_and_gives_no_second_allowance(ana):
    ana.sit(deck="words", direction=PRODUCTION)
    ana.post("/learn/decks/words/today/", {"direction": PRODUCTION, "out": ""})
    assert [(share.course.stored.name, len(share.new)) for share in today(ana).shares] == [("five", 6)]
    ana.post("/learn/decks/five/today/", {"out": ""})
    assert "No deck is in Today" in ana.read("/learn/") and press(ana, more="") is None
    ana.post("/learn/decks/five/today/", {"in": ""})
    assert today(ana).reviews == 6


@pytest.mark.slow
def test_after_a_month_the_backlog_is_spread_out_with_the_weakest_first(guest):
    add_words("words")
    for _ in range(10):
        guest.sit(deck="words")
    guest.sit(missing("yo hablé"))
    choose(guest, daily_minutes=5), take_seconds(10), wait(days=30)
    plan, page = today(guest), guest.read("/learn/")
    assert (plan.reviews, plan.backlog, plan.new, plan.minutes) == (24, 42, 0, 5)
    assert f"roughly {plan.days_to_catch_up} more days" in page and "60 reviews" not in page
    assert plan.days_to_catch_up > plan.backlog / plan.reviews + 1  # since what is reviewed comes back
    assert plan.next.course.deck.items[plan.next.reviews[0]].prompt == "yo hablé"
    run(guest, seconds=10)
    assert "Done for today" in guest.read("/learn/") and today(guest).minutes_done == 5
    assert press(guest, more="").plan["pool"]


@pytest.mark.parametrize(("chance", "each_day", "days"), [(1, 10, 9), (1, 50, 1), (0, 50, None)])
def test_catching_up_takes_longer_with_less_time_or_more_misses(chance, each_day, days):
    outlook = Outlook(*(np.full(100, each, float) for each in (0, 20, 20, chance, chance)))
    assert days_to_catch_up([outlook], each_day, each_day) == days


def test_reviews_are_timed_by_the_cards_that_were_typed(ana):
    choose(ana, daily_new=0)
    Event.objects.filter(kind="TP").update(served_at=F("answered_at") - timedelta(seconds=30))
    assert today(ana).minutes == 6  # for 14 cards. At the mean of all cards it would be 4


def test_a_few_items_are_not_left_to_a_sitting_of_their_own(guest):
    add_words("words"), guest.sit(deck="words"), choose(guest, daily_new=20), wait(days=1)
    assert [len(each.plan["pool"]) for each in run(guest)] == [12, 6, 8]


@pytest.mark.slow
def test_a_learner_who_misses_everything_still_comes_to_the_end(ana):
    run(ana, missing(""))
    assert (today(ana).new_done, today(ana).next_day) == (12, 1)


@pytest.mark.slow
def test_more_decks_than_it_holds_cost_no_more_queries(guest, monkeypatch):
    monkeypatch.setattr("practice.today.day.MOST_COURSES", 2)
    counts = []
    for name in "abcde":
        add_words(name, 2), guest.sit(deck=name), wait(days=1), guest.get("/learn/")
        with CaptureQueriesContext(connection) as queries:
            page = guest.read("/learn/")
        counts.append(len(queries))
    assert counts[-1] == counts[-3] and "Today holds the 2 that you practised last" in page


def test_a_visitor_with_no_decks_stores_nothing(guest):
    guest.read("/learn/settings/"), guest.post("/learn/decks/five/today/", {"out": ""})
    assert press(guest, more="") is None and not Learner.objects.exists()


@pytest.mark.parametrize(
    "bad", [{"daily_minutes": 0}, {"daily_new": -1}, {"target": 100}, {"time_zone": "../x"}]
)
def test_bad_settings_are_refused(guest, bad):
    assert choose(guest, **bad).status_code == 400 and not Learner.objects.exists()


def test_an_old_tab_changes_only_what_was_changed_in_it(guest):
    choose(guest, daily_minutes=30), choose(guest, time_zone="Asia/Tokyo")
    assert Learner.objects.values_list("daily_minutes", "time_zone").get() == (30, "Asia/Tokyo")


def test_each_target_says_what_it_would_bring_in_a_week(ana):
    assert "97%: 12 due within a week" in ana.read("/learn/settings/")


def test_choices_move_to_an_account_are_downloaded_and_are_erased(ana, teacher):
    Learner.objects.create(user=teacher, daily_new=0)
    choose(ana, daily_minutes=30, daily_new=3, time_zone="Asia/Tokyo")
    ana.post("/learn/decks/five/today/", {"out": ""})
    ana.post("/accounts/login/", {"username": "teacher", "password": PASSWORD})
    ana.post("/learn/guest-progress/", {"mine": ""})
    found = json.loads(downloaded(ana, "account.json"))
    assert [found[key] for key in ("daily_minutes", "daily_new_items", "time_zone")] == [30, 0, "Asia/Tokyo"]
    assert found["left_out_of_today"] == [{"deck_name": "five", "direction": "recognition"}]
    ana.post("/learn/data/", {"progress": "", "password": PASSWORD})
    assert not Learner.objects.exists()


def test_an_account_lands_on_today(ana, staff):
    ana.sign_up("ana")
    assert Person(User.objects.get(username="ana")).get("/").url == "/learn/"
    assert Person(staff).get("/").status_code == 200
