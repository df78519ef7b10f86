"""What is due, and what the pages say of it."""

import csv
import io
import json
from dataclasses import replace
from datetime import datetime
from random import Random
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User

from cards import store
from cards.deck import PRODUCTION, Deck
from cards.item import Item
from cards.policies import Plan
from knowledge.tallies import LASTING_DAYS
from models_pkt.recall import standing
from practice.templatetags.practice import forecast_bars, progress_series
from students.models import TARGETS, Learner, Session
from students.sessions.start import start_session
from tests.playing import ANIMALS, play_to_the_end, right_answer, scripted
from tests.practice.helpers import PASSWORD, VERBS, Person, missing, prompts, wait

pytestmark = pytest.mark.django_db

COURSE = "/learn/decks/five/"
TWO_ENDINGS = ["yo hablé", "tú hablarás", "tú mirarás", "yo miré", "yo canté", "tú cantarás"]


def answer(person, asked, respond=right_answer, kind="TP"):
    """Just these, in production, where the ending is what is typed."""
    course = person.course(direction=PRODUCTION)
    kinds = " ".join([kind] * len(asked))
    protocol = scripted(kinds, quiz=False, direction=PRODUCTION, retry_chance=0, reveal_chance=1)
    plan = Plan(pool=[VERBS.index_of[form] for form in asked])
    play_to_the_end(
        start_session(course.stored.current, protocol, learner=course.learner, plan=plan), respond
    )


def aim(person, target, **more):
    return person.post(f"{COURSE}target/", {"target": target, **more}, follow=True)


def downloaded(person, name):
    archive = ZipFile(io.BytesIO(b"".join(person.get("/learn/data/download/").streaming_content)))
    return archive.read(name).decode("utf-8-sig")


def due_dates(person):
    return {
        row["answer"]: row["due"] for row in csv.DictReader(io.StringIO(downloaded(person, "schedule.csv")))
    }


def three_alike(five):
    """Who have learned two endings on three verbs, in the same way."""
    people = Person(), Person(), Person()
    for person in people:
        aim(person, 90)
        answer(person, TWO_ENDINGS, lambda session: "")
    for days in 1, 2, 5, 12:
        wait(days=days)
        for person in people:
            answer(person, TWO_ENDINGS)
    wait(days=1)
    return people


def days_later(first, second, form):
    one, other = (datetime.fromisoformat(due_dates(person)[form]) for person in (first, second))
    return (one - other).total_seconds() / 86_400


def test_a_right_ending_puts_off_its_other_forms(five):
    same_ending, other_ending, idle = three_alike(five)
    answer(same_ending, ["yo hablé"])
    answer(other_ending, ["tú hablarás"])
    assert days_later(same_ending, other_ending, "yo canté") > 0.1
    assert days_later(same_ending, idle, "yo canté") > 0.1


def test_a_missed_ending_brings_its_other_forms_forward(five):
    same_ending, other_ending, idle = three_alike(five)
    answer(same_ending, ["yo hablé"], lambda session: "yo hablo")
    answer(other_ending, ["tú hablarás"], lambda session: "tú hablas")
    assert days_later(other_ending, same_ending, "yo canté") > 0.1
    assert days_later(idle, same_ending, "yo canté") > 0.1


def test_cramming_puts_no_review_far_off(db):
    store.save_deck(ANIMALS, "five", public=True)
    person = Person()
    aim(person, min(TARGETS))
    for _ in range(12):
        person.sit()
    assert person.course().schedule.tally == (6, 6, 0)
    wait(days=2, minutes=1)
    assert "6 reviews due now" in person.read("/learn/")


def test_after_months_away_little_should_last_a_week(db):
    store.save_deck(ANIMALS, "five", public=True)
    person = Person()
    for days in 1, 3, 8, 15, 0:
        person.sit()
        wait(days=days)
    assert " 6 should last a week" in person.read(COURSE)
    wait(days=400)
    page = person.read(COURSE)
    assert " 0 should last a week" in page and "6 reviews due now" in page
    *_, (_, then), (today, now) = progress_series(person.course())[-1]["points"]
    assert (then, today, now) == (6, 428, 0)


@pytest.mark.parametrize("seed", range(3))
def test_every_figure_agrees_with_the_others_and_with_the_models_dates(guest, seed):
    rng = Random(seed)
    for _ in range(8):
        typing = {"typing": "on"} if seed else {}
        guest.sit(lambda session: right_answer(session) * (rng.random() < 0.9), policy="review", **typing)
        aim(guest, rng.choice(TARGETS))
        course = guest.course()
        assert course.state.tally(max(course.state.days), course.target, bool(seed)) == course.schedule.tally
        wait(hours=rng.choice([1, 13, 30, 100, 400]))
        course = guest.course()
        bars, tally = [bar["value"] for bar in forecast_bars(course)], course.schedule.tally
        assert (bars[0], sum(bars)) == (len(course.due), tally.met) and bars[-1] >= tally.lasting
        assert [line["points"][-1][1] for line in progress_series(course)] == list(tally)
        days = {
            item: (due - course.now).total_seconds() / 86_400 for item, due, *_ in course.schedule.listing()
        }
        tonight = course.calendar.end_of(course.calendar.day_of(course.now))
        rest_of_day = (tonight - course.now).total_seconds() / 86_400
        assert {item for item in days if days[item] < -0.05} <= set(course.due)
        assert set(course.due) <= {item for item in days if days[item] <= rest_of_day}
        assert sum(wait > LASTING_DAYS for wait in days.values()) <= tally.lasting
        assert sum(wait > LASTING_DAYS - 0.05 for wait in days.values()) >= tally.lasting


def test_the_likeliest_to_be_forgotten_are_due_first(guest):
    guest.sit(missing("yo hablé"))
    wait(days=3)
    course = guest.course()
    due = course.selection.review
    chances = standing.chances(course.recall, due, course.recall.moment(course.now)).tolist()
    assert chances == sorted(chances) and course.deck.items[due[0]].prompt == "yo hablé"


def test_an_item_that_is_never_typed_is_due_by_the_chance_of_choosing_it(db):
    labels = (replace(item, lemma=item.answer, answers=(f"{item.answer} (one)",)) for item in ANIMALS.items)
    store.save_deck(Deck(tuple(labels)), "five", public=True)
    person = Person()
    for days in 1, 3, 0:
        person.sit()
        wait(days=days)
    course = person.course()
    typed = standing.due_moments(course.recall, course.schedule.met, 0.9).min()
    assert course.schedule.next_review.total_seconds() > typed - course.recall.moment(course.now) + 3600


def test_a_plain_word_is_never_asked_before_it_is_shown(db):
    store.save_deck(Deck(tuple(Item(f"word {n}", (f"meaning {n}",)) for n in range(40))), "five", public=True)
    person = Person()
    sittings = [person.sit() for _ in range(5)]
    assert all(len(prompts(each, ["EX"])) == 6 and not each.plan.get("guessable") for each in sittings)


def test_self_graded_cards_are_scheduled_like_any(guest):
    aim(guest, 90)
    for days in 1, 3, 8, 1:
        answer(guest, ["yo hablo"], lambda session: "easy", "FLIP")
        answer(guest, ["tú comes"], lambda session: "again", "FLIP")
        wait(days=days)
    course = guest.course(direction=PRODUCTION)
    assert ([course.deck.items[item].answer for item in course.due], course.schedule.tally.met) == (
        ["tú comes"],
        2,
    )


def test_the_target_changes_what_is_due_at_once(guest):
    for _ in range(2):
        guest.sit()
        wait(days=1)
    assert "12 reviews due now" in aim(guest, 97).text
    aim(guest, 70)
    assert len(guest.course().due) < 12


def test_starting_takes_a_changed_target_but_an_old_tab_undoes_none(guest):
    guest.start(**{"target": 80, "initial-target": 90})
    guest.start(**{"target": 90, "initial-target": 90})
    assert guest.course().target == 80


@pytest.mark.parametrize("target", ["", "100", "0.9", "ninety", "9\0"])
def test_a_bad_target_is_refused_and_stores_nothing(guest, target):
    for address in "target/", "start/":
        reply = guest.post(COURSE + address, {"target": target})
        assert reply.status_code == 400 and "A target is one of 70, 75" in reply.text
    assert not (Learner.objects.exists() or Session.objects.exists())


@pytest.mark.parametrize(("own", "kept"), [(None, 80), (95, 95)])
def test_a_guests_target_moves_to_an_account_that_has_chosen_none(guest, teacher, own, kept):
    Learner.objects.create(user=teacher, target=own)
    aim(guest, 80), guest.sit()
    guest.post("/accounts/login/", {"username": "teacher", "password": PASSWORD})
    guest.post("/learn/guest-progress/", {"mine": ""})
    assert Person(teacher).course().target == kept


def test_the_target_is_kept_at_sign_up_downloaded_and_erased(guest):
    aim(guest, 85), guest.sign_up("ana")
    person = Person(User.objects.get())
    assert json.loads(downloaded(person, "account.json"))["target"] == 0.85
    person.post("/learn/data/", {"progress": "", "password": PASSWORD})
    assert person.course().target == 90
