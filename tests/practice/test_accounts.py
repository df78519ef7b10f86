import csv
import io
import json
from dataclasses import replace
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from cards import store
from cards.deck import Deck
from cards.models import StoredDeck
from practice.classes import open_class
from students.models import Cohort, Event, Learner, Session
from students.sessions.answers import submit_answer
from tests.playing import ANIMALS, right_answer
from tests.practice.helpers import PASSWORD, VERBS, Person, wait

pytestmark = pytest.mark.django_db


def archive_of(person):
    return ZipFile(io.BytesIO(b"".join(person.get("/learn/data/download/").streaming_content)))


def rows_of(archive, name):
    return list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))


def test_signing_up_keeps_a_guests_progress_for_every_device(guest):
    guest.sit()
    assert "You are a guest" in guest.read("/learn/")
    guest.sign_up("ana")
    assert "now part of this account" in guest.read("/learn/")
    assert Person(User.objects.get()).course().schedule.tally.met == 6
    guest.post("/accounts/logout/")
    assert guest.course().schedule.tally.met == 0


def test_guests_are_kept_apart(guest):
    guest.sit()
    assert Person().course().schedule.tally.met == 0


def test_the_front_pages_session_is_the_guests_own(guest, verbs):
    guest.sit()
    guest.post("/play/", {"deck": "verbs"})
    assert Learner.objects.get().sessions.count() == 2


@pytest.mark.parametrize("name", ["TEACHER", "a\0b", "x" * 500, "<b>", ""])
def test_a_bad_name_is_refused_and_loses_nothing(guest, teacher, name):
    guest.sit()
    assert "errorlist" in guest.sign_up(name).text
    assert (User.objects.count(), guest.course().schedule.tally.met) == (1, 6)


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/learn/classes/", "/learn/classes/"), ("//example.org/", "/learn/"), ("/a%0Ab", "/learn/")],
)
def test_sign_up_leads_on_only_within_the_site(guest, wanted, reached):
    assert guest.sign_up("ana", f"/learn/sign-up/?next={wanted}").url == reached


def test_with_guest_practice_off_nobody_rehearses_a_public_deck(guest, teacher, settings):
    guest.sit()
    settings.GUEST_PRACTICE = False
    assert guest.post("/learn/decks/five/start/").url.startswith("/accounts/login/")
    assert guest.sign_up("ana").status_code == 403
    assert Person(teacher).post("/learn/decks/five/start/").status_code == 404
    assert "errorlist" not in Person(teacher).post("/learn/classes/", {"name": "A", "deck": "five"}).text
    assert not Cohort.objects.exists()
    assert rows_of(archive_of(guest), "answers.csv")


def test_the_download_has_every_answer_and_nobody_elses(guest):
    Person().sit()
    session = guest.start()
    while session.card.kind != "TP":
        session = submit_answer(session, session.step, right_answer(session))
    submit_answer(session, session.step, "=1+1 ñ")
    guest.sign_up("ana")
    store.save_deck(ANIMALS, "animals", owner=User.objects.get())

    archive = archive_of(guest)
    answers = rows_of(archive, "answers.csv")
    assert len(answers) == session.events.count()
    assert [answers[-1][key] for key in ("deck", "typed", "correct")] == ["five", "'=1+1 ñ", "false"]
    assert {row["prompt"] for row in rows_of(archive, "schedule.csv")} == {row["prompt"] for row in answers}
    assert len(rows_of(archive, "decks/animals.csv")) == 6
    account = json.loads(archive.read("account.json"))
    assert (account["format"], account["account"]["username"], len(account["sittings"])) == (3, "ana", 1)
    assert "password" not in account["account"]


def test_a_guest_deletes_their_progress_and_only_theirs(guest):
    other, own = Person().sit(), guest.sit()
    guest.post("/learn/data/")
    assert list(Session.objects.all()) == [other]
    assert guest.get(own.get_absolute_url()).status_code == 404
    assert "holds nothing" in guest.read("/learn/data/")
    wait(days=1)
    assert guest.sit().finished_at


def test_deleting_an_account_takes_its_password_and_leaves_nothing(five, teacher):
    person = Person(teacher)
    store.save_deck(ANIMALS, "animals", owner=teacher)
    person.sit(), person.sit(deck="animals")
    assert "Nothing was deleted" in person.post("/learn/data/", {"account": "", "password": "guess"}).text
    assert Session.objects.count() == 2
    person.post("/learn/data/", {"account": "", "password": PASSWORD})
    assert not any(model.objects.exists() for model in (User, Learner, Session, Event))
    assert list(StoredDeck.objects.all()) == [five]


def test_a_teachers_deletion_leaves_the_learners_records(classroom, teacher):
    (ana := Person()).sign_up("ana", classroom.join_path)
    count = ana.sit().events.count()
    Person(teacher).post("/learn/data/", {"account": "", "password": PASSWORD})
    assert not Cohort.objects.exists()
    assert len(rows_of(archive_of(ana), "answers.csv")) == count
    ana.read("/learn/")


def test_staff_can_delete_only_their_progress(five, staff):
    (person := Person(staff)).sit()
    assert person.post("/learn/data/", {"account": "", "password": PASSWORD}).status_code == 400
    assert (User.objects.count(), Session.objects.count()) == (1, 1)
    person.post("/learn/data/", {"progress": "", "password": PASSWORD})
    assert (User.objects.count(), Session.objects.count()) == (1, 0)


@pytest.mark.django_db(transaction=True)
def test_enter_deletes_nothing_and_each_dialog_says_what_goes(five, teacher, page, log_in):
    Person(teacher).sit()
    log_in(teacher)
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.goto("/learn/data/")
    page.get_by_label("Your password").fill(PASSWORD)
    page.keyboard.press("Enter")
    for name in ("Delete my progress", "Delete my account"):
        page.get_by_role("button", name=name).click()
    assert [question[:20] for question in asked] == ["Delete your progress", "Delete the account t"]
    assert Session.objects.exists()


@pytest.mark.parametrize("what", ["progress", "account"])
def test_a_deleted_teachers_deck_goes_with_its_last_pupils_records(classroom, teacher, what):
    kept = {store.save_deck(ANIMALS, "by-command").deck, store.save_deck(ANIMALS, "open", public=True).deck}
    pupils = Person(), Person()
    for name, pupil in zip(("ana", "ben"), pupils, strict=True):
        pupil.sign_up(name, classroom.join_path)
        pupil.sit()
    Person(teacher).post("/learn/data/", {"account": "", "password": PASSWORD})
    for pupil in pupils:
        assert StoredDeck.objects.filter(name="five").exists()
        pupil.post("/learn/data/", {what: "", "password": PASSWORD})
    assert set(StoredDeck.objects.all()) == kept


def test_a_deleted_owners_deck_goes_with_the_last_class_on_it(classroom, teacher, admin_user):
    admins = open_class(admin_user, classroom.decks.get(), "Cover")
    Person(teacher).post("/learn/data/", {"account": "", "password": PASSWORD})
    assert StoredDeck.objects.exists()
    Person(admin_user).post(admins.get_absolute_url() + "close/")
    assert not StoredDeck.objects.exists()


@pytest.mark.parametrize(("stored", "named"), [("production", "recognition"), ("recognition", "production")])
def test_a_table_decks_course_has_one_name_everywhere(guest, stored, named, tmp_path):
    forms = [replace(each, prompt=each.answer, answers=(each.prompt.split()[1],)) for each in VERBS.items]
    store.save_deck(Deck(tuple(forms), "Table"), "table", public=True)
    guest.sit(deck="table", direction=stored)
    for address in ("/", "/learn/"):
        page = guest.read(address).lower()
        assert named in page and stored not in page
    archive = archive_of(guest)
    sittings = json.loads(archive.read("account.json"))["sittings"]
    for rows in (rows_of(archive, "answers.csv"), rows_of(archive, "schedule.csv"), sittings):
        assert {row["direction"] for row in rows} == {named}
    call_command("log", "import", archive.extract("answers.csv", tmp_path))
    assert {each.direction for each in Session.objects.all()} == {stored}
