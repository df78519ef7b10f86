"""A restore opens no door that was closed since the backup."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from cards.models import StoredDeck
from practice import classes
from practice.joining import replace_link
from practice.models import Membership
from students.models import AuditRecord, Learner
from studies.design import lifecycle
from studies.models import Study
from studies.monitor.exclusion import exclude
from tests.backup.test_round_trip import restore_from
from tests.backup.using import melil
from tests.practice.helpers import Person
from tests.studies.helpers import make_study, take_part
from tutor_site.accounts.models import Invitation
from tutor_site.accounts.revoking import reset_tokens
from tutor_site.accounts.tokens import create_token

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def backup(tmp_path):
    def make():
        melil("backup", tmp_path / "my.backup")
        return (tmp_path / "my.backup").read_bytes()

    return make


@pytest.fixture
def admin():
    return Person(User.objects.create_superuser("root"))


def works(token):
    return Client().get("/api/v1/studies/", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def test_accounts_logins_tokens_and_links_that_were_ended_stay_ended(admin, backup):
    fired, robbed, kept = (User.objects.create_user(name, password="old", is_staff=True) for name in "abc")
    demoted = User.objects.create_superuser("d")
    logged_in = Person(fired)
    tokens = [create_token(user, "notebook") for user in (fired, robbed, kept)]
    invitation = admin.post("/accounts/people/invitations/", {"name": "Eve"}).context["address"]
    reset = admin.post(f"/accounts/people/{kept.pk}/reset-link/").context["address"].split("/")[-2]
    assert reset_tokens.check_token(kept, reset) and Client().get(invitation).status_code == 200
    earlier = backup()
    admin.post(f"/accounts/people/{fired.pk}/active/", {"active": "false"})
    admin.post(f"/accounts/people/{demoted.pk}/role/", {"role": "learner"})
    admin.post(f"/accounts/people/invitations/{Invitation.objects.get().pk}/cancel/")
    admin.post(f"/accounts/people/{kept.pk}/reset-link/")
    robbed.api_tokens.all().delete()
    robbed.set_password("new")
    robbed.save()

    notes = restore_from(earlier)
    assert "deactivation: 3" in notes[0] and "ended: 3" in notes[1]
    assert [works(token) for token in tokens] == [False, False, True]
    assert logged_in.get("/accounts/me/").status_code == 302
    assert Client().get(invitation).status_code == 404 and not reset_tokens.check_token(kept, reset)
    users = User.objects.in_bulk(field_name="username")
    assert not users["a"].is_active and users["b"].check_password("new") and not users["d"].is_staff


def test_colleagues_pupils_class_links_and_decks_stay_as_they_were_left(staff, backup):
    study = make_study("pilot", staff)
    for name in ("removed", "returned"):
        study.cohort.members.add(User.objects.create_user(name, is_staff=True))
    classroom = classes.open_class(staff, StoredDeck.objects.first(), "7a")
    left, stayed = Learner.objects.create(), Learner.objects.create()
    for learner in (left, stayed):
        classes.join(classroom, learner)
    StoredDeck.objects.update(public=True)
    earlier = backup()
    for name in ("removed", "returned"):
        lifecycle.unshare(study, name, "test")
    study.cohort.members.add(User.objects.get(username="returned"))
    classes.leave(classroom, left)
    replace_link(classroom)
    StoredDeck.objects.update(public=False)

    restore_from(earlier)
    assert {user.username for user in study.cohort.members.all()} == {staff.username, "returned"}
    seat = Membership.objects.get()
    assert (seat.learner, seat.classroom.code) == (stayed, classroom.code)
    assert not StoredDeck.objects.filter(public=True).exists()


def test_a_restore_of_too_old_a_file_takes_nobody_out_of_a_class(staff, verbs, backup, monkeypatch):
    classroom = classes.open_class(staff, StoredDeck.objects.first(), "7a")
    yesterday = timezone.now() - timedelta(days=1)
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: yesterday)
        too_old = backup()
    classes.join(classroom, Learner.objects.create())
    right = backup()
    restore_from(too_old)
    restore_from(right)
    assert Membership.objects.count() == 1


def test_a_standby_takes_the_rights_in_a_backup_from_elsewhere(staff, backup):
    token = create_token(staff, "made today")
    tonight = backup()
    AuditRecord.objects.all().delete()  # as a copy made last night has it
    staff.api_tokens.all().delete()
    User.objects.update(is_staff=False)
    assert restore_from(tonight) == [] and works(token)


def test_a_restore_says_when_it_leaves_no_admin(admin, backup):
    earlier = backup()
    User.objects.update(is_active=False)
    User.objects.create_superuser("successor")
    assert "createsuperuser" in restore_from(earlier)[-1]


def test_a_closed_study_stays_closed_and_an_excluded_person_excluded(backup, tmp_path):
    study = make_study()
    cheat, _ = (take_part(study, name) for name in ("cheat", "honest"))
    backup()
    exclude(cheat, "Pasted every answer", "root")
    lifecycle.change_status(study, "closed", "root")
    melil("restore", tmp_path / "my.backup", "--replace")

    study = Study.objects.get()
    assert study.status == "closed"
    assert [person.recruiter_id for person in study.participants.counted()] == ["honest"]
    assert study.participants.get(recruiter_id="cheat").exclusion_reason == "Pasted every answer"
