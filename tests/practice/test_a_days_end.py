"""A day ends without stragglers, names homework that is left, and offers to suspend what is always missed."""

from dataclasses import replace

import pytest
from django.conf import settings

from cards import store
from cards.deck import Deck
from cards.item import Item
from practice.ending.leeches import LEECH_DAYS
from practice.parts import Part
from students.models import Amendment
from tests.homework.helpers import assign, pupil
from tests.playing import ANIMALS, play_to_the_end
from tests.practice.helpers import Person, missing, wait
from tests.practice.test_days import sat_at, seen, utc
from tests.practice.test_today import choose, run, take_seconds, today

pytestmark = pytest.mark.django_db
SUSPENDED = "/learn/decks/five/suspended/"


def who_met(count):
    """So many words, a month ago."""
    items = tuple(Item(f"word {n}", (f"meaning {n}",)) for n in range(count))
    store.save_deck(Deck(items), "five", public=True)
    person = Person()
    while person.course().schedule.unmet:
        person.sit()
    wait(days=30)
    return person


@pytest.mark.parametrize(("count", "due"), [(5, 0), (6, 6)])
def test_a_few_reviews_that_fall_due_after_a_sitting_wait_for_tomorrow(count, due):
    course = who_met(count).course()
    schedule = replace(course.schedule, sat_at=course.now)
    assert (len(course.due), len(schedule.due)) == (count, due)
    assert schedule.forecast()[:2] == [due, count - due]


def test_only_a_finished_sitting_on_the_whole_deck_puts_them_off():
    person = who_met(4)
    person.sit(part=Part.of_range(1, 2).value)
    session = person.start()
    assert len(person.course().due) == 2
    play_to_the_end(session)
    assert person.course().schedule.sat_at == session.started_at


@pytest.mark.slow
def test_a_sitting_takes_the_few_that_would_be_left_over():
    course = who_met(27).course()
    assert len(course.selection.review) == 27


@pytest.mark.slow
def test_an_item_that_is_missed_day_after_day_can_be_suspended_as_a_sitting_ends():
    store.save_deck(ANIMALS, "five", public=True)
    person = Person()
    for _ in range(LEECH_DAYS - 1):
        person.sit(missing("gato"))
        assert "Suspend" not in person.read(person.sit(missing("gato")).get_absolute_url())
        wait(days=1)
    address = person.sit(missing("gato", "perro")).get_absolute_url()
    assert person.read(address).count("on each of the last 4 days that you had it. Suspend") == 1
    assert "Suspend" not in Person().read(address)

    cat = person.course().deck.items[0].id
    for _ in range(2):
        assert person.post(SUSPENDED, {"suspend": cat, "next": address}).url == address
    assert Amendment.objects.count() == 1 and person.course().suspended == {0}
    assert "Bring back" in person.read(address)
    assert person.post(SUSPENDED, {"item": cat, "next": "//example.com/"}).url == "/learn/decks/five/"
    assert not person.course().suspended


@pytest.mark.slow
def test_the_day_is_not_called_done_while_homework_is_left(classroom):
    ana, assignment = pupil(classroom, "ana"), assign(classroom)
    choose(ana, daily_new=3)
    assert "You also have homework" in ana.read("/learn/")
    address = run(ana)[-1].get_absolute_url()
    assert "Do the homework" in ana.read(address)
    for page in address, "/learn/":
        assert "Only homework is left" in ana.read(page) and ana.get(page).text.count('"primary"') == 1
    ana.do(assignment)
    assert "Done for today" in ana.read("/learn/")


def test_a_decks_card_agrees_with_today_in_the_middle_of_a_sitting(guest):
    guest.start()
    assert today(guest).begun and "A sitting is under way" in guest.read("/learn/")


def test_what_was_resting_at_the_days_sitting_asks_for_no_second_visit(five, guest):
    sat_at(guest, "2026-01-11 03:50", missing(""))
    later = seen(five, "2026-01-11 11:00").schedule
    assert [len(replace(later, sat_at=at).due) for at in (None, utc("2026-01-11 04:10"))] == [6, 0]


@pytest.mark.slow
def test_only_a_deck_whose_reviews_do_not_fit_is_said_to_be_catching_up():
    person = who_met(36)
    store.save_deck(ANIMALS, "animals", public=True)
    person.sit(missing(""), deck="animals"), choose(person, daily_minutes=5), take_seconds(10), wait(days=30)
    assert [course.stored.name for course in today(person).behind] == ["five"]
    assert person.read("/learn/").count("Catching up, a part") == 1


def test_a_deck_that_is_all_suspended_offers_to_bring_cards_back(db):
    store.save_deck(ANIMALS, "five", public=True)
    (person := Person()).sit()
    for item in person.course().deck.items:
        person.post(SUSPENDED, {"suspend": item.id})
    page = person.read("/learn/")
    assert "No reviews are ahead" in page and "Bring cards back" in page and "Practise ahead" not in page


def test_practising_renews_a_learners_login_but_not_that_of_staff(five, teacher, staff):
    replies = [Person(user).post("/learn/today/") for user in (teacher, staff)]
    assert [settings.SESSION_COOKIE_NAME in reply.cookies for reply in replies] == [True, False]
