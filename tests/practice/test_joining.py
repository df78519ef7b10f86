"""The ways into a class, and a sitting that is under way as its learner joins."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db.models import F
from selectolax.lexbor import LexborHTMLParser

from practice import classes
from practice.codes import grouped
from practice.models import Membership
from practice.views import account
from students.access import visible_sessions
from students.models import Session
from students.sessions.answers import submit_answer
from tests.playing import right_answer
from tests.practice.helpers import PASSWORD, Person
from tutor_site.accounts import attempts
from tutor_site.accounts.models import LoginCounter

pytestmark = pytest.mark.django_db
WRONG = "BBB-BBB-BBB"


def enter(code, person=None, **more):
    return (person or Person()).post("/code/", {"code": code}, **more)


@pytest.mark.parametrize(
    "typed",
    [
        "BCD-FHJ-SZX",
        "bcdfhjszx",
        " bcd fhj\N{EN DASH}szx ",
        "8cd-fhj-52x",
        "ＢＣＤFHJSZX",
        "See http://x{link}.",
    ],
)
def test_a_code_is_taken_however_it_is_typed(classroom, typed):
    classroom.short_code = "BCDFHJSZX"
    classroom.save()
    assert enter(typed.format(link=classroom.join_path)).url == classroom.join_path


def test_a_code_can_be_typed_wherever_a_pupil_arrives_on_a_closed_site(classroom, settings):
    settings.GUEST_PRACTICE = False
    ana = Person()

    def has_box(address):
        return bool(LexborHTMLParser(ana.get(address).text).css("form[action='/code/'] input[name=code]"))

    assert all(map(has_box, ["/", "/accounts/login/", "/learn/sign-up/", "/learn/join/replaced/"]))
    assert ana.sign_up("ana", enter(classroom.short_code, ana).url).url == "/learn/"
    assert has_box("/learn/") and ana.sit().cohort == classroom.cohort


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("k3qa-7mzo", "key for a study"),
        ("https://x.example/join/abc/", "not a class’s link"),
        ("BCD-FHJ", "You typed 6"),
        ("BCD-FHJ-KMO", "No code has “O”"),
        ("\0", "You typed 0"),
    ],
)
def test_what_cannot_be_a_code_is_explained_and_not_counted(typed, told):
    reply = enter(typed)
    assert (reply.status_code, told in reply.text, LoginCounter.objects.count()) == (400, True, 0)


def test_wrong_guesses_hold_up_a_network_for_a_minute_but_not_its_links(classroom, monkeypatch):
    monkeypatch.setattr(attempts, "WRONG_CODES_PER_MINUTE", 2)
    assert [enter(classroom.short_code).status_code for _ in range(3)] == [302] * 3
    assert [enter(WRONG).status_code for _ in range(3)] == [400, 400, 429]
    assert enter(classroom.short_code).status_code == 429
    assert enter(classroom.join_path).url == classroom.join_path
    assert enter(classroom.short_code, REMOTE_ADDR="203.0.113.9").status_code == 302
    LoginCounter.objects.update(expires_at=F("expires_at") - timedelta(minutes=1))
    assert enter(classroom.short_code).status_code == 302


def test_a_patient_guesser_with_a_block_of_addresses_is_stopped(monkeypatch):
    monkeypatch.setattr(attempts, "WRONG_CODES_PER_HOUR", 2)
    for host, status in enumerate([400, 400, 429]):
        assert enter(WRONG, REMOTE_ADDR=f"2001:db8::{host}").status_code == status
        LoginCounter.objects.update(expires_at=F("expires_at") - timedelta(minutes=1))


def test_one_pupils_guessing_does_not_lock_the_class_out(classroom, monkeypatch):
    monkeypatch.setattr(attempts, "WRONG_CODES_PER_BROWSER", 1)
    monkeypatch.setattr(attempts, "WRONG_CODES_PER_MINUTE", 2)
    (joker := Person()).get("/code/")
    assert [enter(WRONG, joker).status_code for _ in range(3)] == [400, 429, 429]
    assert enter(classroom.short_code).status_code == 302


@pytest.mark.slow
def test_a_class_of_forty_with_mistakes_gets_in_from_one_address(classroom, monkeypatch):
    monkeypatch.setattr("cards.rates.time", type("Clock", (), {"time": lambda: 0}))
    for number in range(40):
        (pupil := Person()).get("/code/")
        for _ in range(4):
            assert enter(WRONG, pupil).status_code == 400
        link = enter(classroom.short_code, pupil).url
        for _ in range(3):
            assert pupil.post(link, {"username": "teacher"}).status_code == 200
        pupil.sign_up(f"pupil{number}", link)
    assert classroom.memberships.count() == 40


def test_accounts_from_one_address_are_still_limited(classroom, monkeypatch):
    monkeypatch.setattr("cards.rates.time", type("Clock", (), {"time": lambda: 0}))
    monkeypatch.setattr(account, "SIGN_UPS_PER_MINUTE", 1)
    assert [Person().sign_up(name, classroom.join_path).status_code for name in ("a", "b")] == [302, 429]


def test_replacing_the_link_replaces_the_code(classroom, teacher):
    old = classroom.short_code
    page = Person(teacher).post(f"{classroom.get_absolute_url()}new-link/", follow=True).text
    classroom.refresh_from_db()
    assert grouped(classroom.short_code) in page
    assert (enter(old).status_code, enter(classroom.short_code).url) == (400, classroom.join_path)


def test_closed_joining_makes_no_account_and_reopens_with_the_same_link(classroom, teacher, staff):
    (ana := Person()).sign_up("ana", classroom.join_path)
    switch = f"{classroom.get_absolute_url()}joining/"
    Person(teacher).post(switch, {"open": "false"})
    for reply in Person().sign_up("ben", classroom.join_path), Person(staff).post(classroom.join_path):
        assert reply.status_code == 403 and "Year 9" not in reply.text
    assert (Membership.objects.count(), User.objects.filter(username="ben").exists()) == (1, False)
    assert ana.get(classroom.join_path).url == "/learn/" and ana.sit().cohort == classroom.cohort
    Person(teacher).post(switch, {"open": "true"})
    assert Person().sign_up("ben", classroom.join_path).url == "/learn/"


def test_the_wrong_person_at_a_shared_browser_logs_out_and_is_back_at_the_link(classroom, staff):
    for wanted, reached in (classroom.join_path, classroom.join_path), ("//elsewhere.example/", "/"):
        assert Person(staff).post("/accounts/logout/", {"next": wanted}).url == reached


@pytest.mark.parametrize(
    ("public", "host", "others", "told"),
    [
        ("", "localhost:8000", [], "melil serve --host"),
        ("", "[::1]:8000", ["192.168.1.5"], "Open this page at http://192.168.1.5:8000"),
        ("", "192.168.1.5:8000", ["192.168.1.5"], "only on this network"),
        ("https://melil.example.org", "localhost", [], "Year 9 Go to melil.example.org/code and type"),
    ],
)
def test_the_poster_says_who_can_reach_its_address(classroom, teacher, settings, public, host, others, told):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = public, ["localhost", "127.0.0.1", "[::1]", *others]
    (person := Person(teacher)).defaults["HTTP_HOST"] = host
    page = person.read(f"{classroom.get_absolute_url()}poster/")
    assert told in page and grouped(classroom.short_code) in page


def test_a_projected_poster_counts_who_joined_and_follows_a_new_link(classroom, teacher):
    person, poster = Person(teacher), f"{classroom.get_absolute_url()}poster/"
    poll = LexborHTMLParser(person.get(poster).text).css_first("[hx-get]").attributes["hx-get"]
    Person().sign_up("ana", classroom.join_path)
    reply = person.get(poll, headers={"HX-Request": "true"})
    assert (reply.text.strip(), reply.get("HX-Refresh")) == ("1 learner has joined.", None)
    person.post(f"{classroom.get_absolute_url()}new-link/")
    assert person.get(poll, headers={"HX-Request": "true"})["HX-Refresh"] == "true"


@pytest.fixture
def open_deck_class(five, teacher):
    return classes.open_class(teacher, five, "Year 9")


def begun(person):
    sitting = person.start()
    return submit_answer(sitting, 1, right_answer(sitting))


@pytest.mark.parametrize("is_guest", [True, False])
def test_a_sitting_goes_on_unseen_and_both_sides_are_told(open_deck_class, teacher, is_guest):
    ana, link = Person(), open_deck_class.join_path
    if not is_guest:
        ana.sign_up("ana")
    sitting = begun(ana)
    assert ("That progress comes with you" in ana.read(link)) == is_guest
    assert "Go on with your sitting" in ana.read(ana.sign_up("ana", link).url)
    in_the_tab = ana.post(
        sitting.get_absolute_url(), {"step": 2, "response": ""}, headers={"HX-Request": "1"}
    )
    assert in_the_tab["Melil-Step"] == "3"
    assert "that class sees none of its answers" in ana.read("/learn/decks/five/")
    assert ana.sit() == sitting and not visible_sessions(teacher).exists()
    since = Session.objects.get().cards_done - 1
    page = f"{open_deck_class.get_absolute_url()}learners/{Membership.objects.get().pk}/"
    assert f"has done {since} cards" in Person(teacher).read(page)
    assert [ana.sit()] == list(visible_sessions(teacher))


def test_a_sitting_with_no_answer_yet_counts_for_the_class(open_deck_class, teacher, verbs):
    ana = Person()
    sitting, _ = ana.start(), ana.start(deck="verbs")
    ana.sign_up("ana", open_deck_class.join_path)
    assert "sees none" not in ana.read("/learn/decks/five/")
    assert ana.sit() == sitting == visible_sessions(teacher).get()


def test_somebody_elses_sitting_can_be_left_with_the_browser(open_deck_class):
    sitting = begun(ana := Person())
    form = {"username": "ana", "password1": PASSWORD, "password2": PASSWORD, "not_mine": "on"}
    ana.post(open_deck_class.join_path, form)
    assert Session.objects.get(pk=sitting.pk).learner.user is None
