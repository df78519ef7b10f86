"""One browser, several people: nobody's answers go on another's record."""

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session as BrowserSession
from playwright.sync_api import expect

from students.models import Event, Learner, Session
from studies.enrolment import steps
from tests.practice.helpers import PASSWORD, Person
from tests.studies.helpers import enrol, make_study

pytestmark = pytest.mark.django_db
HTMX = {"HX-Request": "true"}


def log_in_as(person, name, **more):
    return person.post("/accounts/login/", {"username": name, "password": PASSWORD, **more})


@pytest.mark.parametrize(
    "end_login",
    [
        lambda ana: ana.post("/accounts/logout/"),
        lambda ana: BrowserSession.objects.all().delete(),
        lambda ana: log_in_as(ana, "teacher"),
        lambda ana: User.objects.update(is_active=False),
        lambda ana: User.objects.update(password="changed elsewhere"),
    ],
    ids=["logged out", "expired", "someone else", "deactivated", "new password"],
)
def test_a_sitting_and_its_results_end_with_the_login(guest, teacher, end_login):
    guest.sign_up("ana")
    finished, unfinished = guest.sit().get_absolute_url(), guest.start().get_absolute_url()
    assert guest.get(finished).status_code == guest.get(unfinished).status_code == 200
    logged = Event.objects.count()
    end_login(guest)
    for address in (finished, unfinished):
        assert "That sitting belongs to" in guest.read(address)
    assert guest.post(unfinished, {"step": 1, "response": ""}).status_code == 302
    assert guest.post(unfinished, {"step": 1, "response": ""}, headers=HTMX).status_code == 404
    assert Event.objects.count() == logged


def test_logging_in_again_leads_back_to_the_sitting(guest):
    guest.sign_up("ana")
    address = guest.start().get_absolute_url()
    guest.post("/accounts/logout/")
    wanted = guest.get(address, follow=True).context["next"]
    assert log_in_as(guest, "ana", next=wanted).url == address
    assert guest.post(address, {"step": 1, "response": ""}, headers=HTMX)["Melil-Step"] == "2"


def test_a_participants_cards_ignore_a_login(staff, django_assert_max_num_queries):
    address, person = steps.begin_cards(enrol(make_study(user=staff))).get_absolute_url(), Person(staff)
    person.get("/learn/classes/")
    person.get(address)  # which reads its script, once
    with django_assert_max_num_queries(5) as queries:
        reply = person.post(address, {"step": 1, "response": ""}, headers=HTMX)
    assert not any(table in query["sql"] for query in queries for table in ("django_session", "auth_user"))
    assert (reply["Melil-Step"], reply.get("Vary"), list(reply.cookies)) == ("2", None, [])


@pytest.mark.django_db(transaction=True)
def test_neither_back_nor_an_open_tab_outlives_logging_out(five, teacher, page, log_in):
    address = Person(teacher).start().get_absolute_url()
    log_in(teacher)
    (tab := page.context.new_page()).goto(address)
    page.goto("/accounts/me/")
    page.goto(address)
    page.get_by_role("link", name="Stop for now").click()
    page.get_by_role("button", name="Log out").click()
    page.get_by_role("link", name="Log in").wait_for()
    for steps_back in (2, 1):  # the sitting, then the account's page
        with page.expect_navigation():
            page.evaluate(f"history.go(-{steps_back})")
        expect(page.locator("h1")).to_have_text("Log in")
    tab.on("dialog", lambda dialog: dialog.dismiss())
    tab.get_by_role("button", name="Next").click()
    expect(tab.locator("main")).to_contain_text("That sitting belongs to an account")
    assert not Event.objects.exists()


def test_a_login_takes_a_guests_progress_only_when_told_to(guest, teacher):
    Person(teacher).sit()
    guest.sit(direction="production")
    log_in_as(guest, "teacher")
    assert guest.course(direction="production").schedule.tally.met == 0
    assert "cards of Five verbs (last active" in guest.read("/")
    assert guest.post("/learn/guest-progress/", {"mine": "", "next": "/decks/"}).url == "/decks/"
    assert Learner.objects.get().sessions.count() == 2
    assert guest.course(direction="production").schedule.tally.met == 6
    assert "Was that you?" not in guest.read("/")


def test_progress_that_was_not_claimed_is_the_guests_again_after_logging_out(guest, teacher):
    guest.sit()
    log_in_as(guest, "teacher")
    guest.post("/learn/guest-progress/")
    assert "Was that you?" not in guest.read("/")
    assert guest.session.get_expiry_age() <= 14 * 24 * 3600
    guest.post("/accounts/logout/")
    assert guest.course().schedule.tally.met == 6
    assert not Session.objects.filter(learner__user=teacher).exists()


def test_signing_up_can_leave_a_guests_progress_out(guest):
    guest.sit()
    assert "That progress comes with you" in guest.read("/learn/sign-up/")
    form = {"username": "ana", "password1": PASSWORD, "password2": PASSWORD, "not_mine": "on"}
    guest.post("/learn/sign-up/", form)
    assert guest.course().schedule.tally.met == 0
    assert "Was that you?" not in guest.read("/")


def test_joining_a_class_asks_about_a_guests_progress(classroom, verbs):
    (ana := Person()).sit(deck="verbs")
    ana.sign_up("ana", classroom.join_path)
    assert not Session.objects.exclude(learner__user=None).exists()
    assert "Was that you?" in ana.read("/learn/decks/five/")


def test_an_accounts_form_does_not_delete_the_guests_progress(guest):
    guest.sit()
    reply = guest.post("/learn/data/", {"account": "", "password": PASSWORD}, follow=True)
    assert "nothing was deleted" in reply.text and Session.objects.exists()
