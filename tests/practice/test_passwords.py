"""A teacher resets the password of an account that their class's link made, and of no other."""

import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db.models import F

from cards import store
from practice import classes
from practice.models import Membership, PasswordCode
from students.models import AuditRecord
from tests.playing import ANIMALS
from tests.practice.helpers import PASSWORD, Person
from tutor_site.accounts import attempts
from tutor_site.accounts.tokens import create_token

NEW = {"new_password1": "another pass phrase", "new_password2": "another pass phrase"}


class School:
    def __init__(self, taught):
        self.classroom, self.teacher, self.ana = taught, taught.cohort.members.get(), Person()
        self.ana.sign_up("ana", taught.join_path)
        self.user, self.first_seat = User.objects.get(username="ana"), Membership.objects.get().pk

    def ask(self, by=None, name="ana"):
        seat = Membership.objects.filter(classroom=self.classroom.pk, learner__user__username=name).first()
        address = f"/accounts/pupils/{seat.pk if seat else self.first_seat}/password-code/"
        return Person(by or self.teacher).post(address)

    def holder(self):
        """A browser that has typed a new code."""
        (person := Person()).post("/code/", {"code": self.ask().context["code"].lower()})
        return person

    def other_class(self, by=None):
        by = by or User.objects.create_user("tutor")
        return classes.open_class(by, store.save_deck(ANIMALS, "animals", owner=by).deck, "Evenings")

    def as_admin(self, action, user, **form):
        Person(User.objects.get_or_create(username="root", is_staff=True, is_superuser=True)[0]).post(
            f"/accounts/people/{user.pk}/{action}/", form
        )

    @property
    def was_reset(self):
        return User.objects.get(username="ana").check_password(NEW["new_password1"])


@pytest.fixture
def school(classroom):
    return School(classroom)


def test_the_pupil_picks_a_password_once_and_is_told_and_logged_out_elsewhere(school):
    assert "Your teacher can reset this password" in Person().read(school.classroom.join_path)
    school.ana.sit()
    code = school.ask().context["code"]
    assert school.ana.get("/accounts/me/").status_code == 200
    phone, twin = Person(), Person()
    for person in phone, twin:
        assert person.post("/code/", {"code": code}).url == "/accounts/new-password/"
    assert "too short" in phone.post("/accounts/new-password/", dict.fromkeys(NEW, "short")).text
    assert phone.post("/accounts/new-password/", NEW).url == "/learn/" and school.was_reset
    assert school.ana.get("/accounts/me/").status_code == 302
    assert all("with a code from teacher" in phone.read(page) for page in ("/learn/", "/accounts/me/"))
    assert twin.post("/accounts/new-password/", dict.fromkeys(NEW, PASSWORD)).status_code == 400
    assert Person().post("/code/", {"code": code}).status_code == 400 and school.was_reset

    trail = list(AuditRecord.objects.order_by("pk").values_list("action", "cohort", "actor", "detail"))
    cohort = school.classroom.cohort_id
    assert [each[:2] for each in trail] == [("password-code-made", cohort), ("password-code-used", cohort)]
    assert "ana" not in str(trail) and code not in str(list(PasswordCode.objects.values()))
    own = zipfile.ZipFile(io.BytesIO(phone.get("/learn/data/download/").getvalue()))
    assert json.loads(own.read("account.json"))["password_codes"][0]["teacher"] == "teacher"


def test_a_second_code_does_not_hide_that_the_teacher_used_the_first(school):
    for _ in ("the teacher", "the pupil"):
        (holder := school.holder()).post("/accounts/new-password/", NEW)
    assert "reset 2 times" in holder.read("/learn/")


def test_an_account_made_elsewhere_is_not_the_classs(school):
    other = school.other_class(school.teacher)
    for name, address in ("ben", "/learn/sign-up/"), ("cai", other.join_path):
        (person := Person()).sign_up(name, address)
        person.post(school.classroom.join_path)
        assert "made the account" in school.ask(name=name).text
    assert not PasswordCode.objects.exists()


def test_only_the_classs_teacher_may_ask(school, staff):
    assert [school.ask(by).status_code for by in (staff, school.user)] == [404, 404]


def test_a_second_class_of_the_same_teacher_is_no_obstacle(school):
    school.ana.post(school.other_class(school.teacher).join_path)
    school.ana.sit(deck="animals")
    school.holder().post("/accounts/new-password/", NEW)
    assert school.was_reset


def left_another_teachers_class(school):
    school.ana.post((other := school.other_class()).join_path)
    school.ana.sit(deck="animals")
    classes.leave(other, school.user.learner)


def rejoined(school):
    classes.leave(school.classroom, school.user.learner)
    school.ana.post(school.classroom.join_path)


CHANGES = {
    "staff": lambda school: User.objects.filter(username="ana").update(is_staff=True),
    "admin": lambda school: User.objects.filter(username="ana").update(is_superuser=True),
    "once staff": lambda school: [
        school.as_admin("role", school.user, role=role) for role in ("experimenter", "learner")
    ],
    "deactivated": lambda school: User.objects.filter(username="ana").update(is_active=False),
    "teaches": lambda school: classes.open_class(school.user, school.classroom.decks.get(), "Mine"),
    "token": lambda school: create_token(school.user, "script"),
    "own deck": lambda school: store.save_deck(ANIMALS, "diary", owner=school.user),
    "another teacher's class": lambda school: school.ana.post(school.other_class().join_path),
    "another teacher's cards": left_another_teachers_class,
    "left": lambda school: classes.leave(school.classroom, school.user.learner),
    "rejoined": rejoined,
    "class closed": lambda school: classes.close_class(school.classroom),
    "teaches no more": lambda school: school.classroom.cohort.members.clear(),
    "turned off": lambda school: school.ana.post("/accounts/me/no-resets/"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_an_account_that_is_no_longer_just_this_classs_gets_no_code_and_loses_the_one_it_had(school, change):
    holder = school.holder()
    CHANGES[change](school)
    assert holder.post("/accounts/new-password/", NEW).status_code == 400 and not school.was_reset
    assert school.ask().status_code in (400, 404)


ENDINGS = {
    "an hour": lambda school: PasswordCode.objects.update(made_at=F("made_at") - timedelta(hours=1)),
    "another code": School.ask,
    "a login": lambda school: Person().post("/accounts/login/", {"username": "ana", "password": PASSWORD}),
    "a new password": lambda school: User.objects.filter(username="ana").update(password="changed"),
    "the pupil's deactivation": lambda school: [
        school.as_admin("active", school.user, active=active) for active in ("false", "true")
    ],
    "the teacher's deactivation": lambda school: [
        school.as_admin("active", school.teacher, active=active) for active in ("false", "true")
    ],
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_code_ends_with(school, ending):
    holder = school.holder()
    ENDINGS[ending](school)
    assert holder.post("/accounts/new-password/", NEW).status_code == 400 and not school.was_reset


def test_a_pupil_who_was_locked_out_by_their_own_tries_can_log_in_after_a_reset(school, monkeypatch):
    monkeypatch.setattr(attempts, "PER_NAME", 1)
    wrong = {"username": "ana", "password": "forgotten"}
    assert "your teacher can give you a code" in Person().post("/accounts/login/", wrong).text
    (phone := school.holder()).post("/accounts/new-password/", NEW)
    phone.post("/accounts/logout/")
    assert phone.post("/accounts/login/", wrong | {"password": NEW["new_password1"]}).status_code == 302


def test_guesses_at_a_password_code_are_limited(db, monkeypatch):
    monkeypatch.setattr(attempts, "WRONG_CODES_PER_MINUTE", 1)
    assert [Person().post("/code/", {"code": "B" * 12}).status_code for _ in range(2)] == [400, 429]
