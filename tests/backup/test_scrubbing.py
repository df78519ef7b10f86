"""Erased text is in none of SQLite's files, though other connections are open."""

import gzip
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from jobs.models import Job
from jobs.running import run_pending
from practice.erasing import delete_account, erase_progress
from students.erasure import scrubbing
from students.models import Learner
from students.sessions.start import start_session
from studies.enrolment.withdrawal import erase
from tests.backup.test_round_trip import backup, restore_from
from tests.playing import play_to_the_end, scripted
from tests.studies.helpers import make_study, take_part

pytestmark = pytest.mark.django_db(transaction=True)
SECRET = "quetzalcoatl"


@pytest.fixture(autouse=True)
def other():
    """Another connection, as a server has. Postgres's files are not ours to read, so there it has none."""
    if connection.vendor != "sqlite":
        yield None
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA secure_delete=OFF")  # as the first release wrote on most systems
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as other:
        other.execute("SELECT count(*) FROM students_event").fetchall()
        yield other


def is_stored():
    if connection.vendor != "sqlite":
        return SECRET.encode() in gzip.decompress(backup())
    database = Path(connection.settings_dict["NAME"])
    files = [database, database.with_name(f"{database.name}-wal")]
    # In another process, since closing a file drops this one's locks on it.
    return subprocess.call(["grep", "-qa", SECRET, *files]) == 0


def run_jobs_now():
    Job.objects.update(claimable_at=timezone.now())
    run_pending()


def test_after_a_withdrawal():
    person = take_part(make_study(), SECRET)
    assert is_stored()
    erase(person)
    assert not is_stored() and not Job.objects.exists()


@pytest.mark.parametrize("name", ["pupil", SECRET], ids=["progress", "account"])
def test_after_a_learners_own_deletion(verbs, name):
    learner = Learner.objects.create(user=User.objects.create_user(name))
    session = start_session(verbs, scripted("TP", quiz=False, closed_vocabulary=False), learner=learner)
    play_to_the_end(session, lambda _: SECRET)
    assert is_stored()
    delete_account(learner.user) if name == SECRET else erase_progress(learner)
    assert not is_stored()


def test_after_a_restore_that_leaves_someone_out():
    person = take_part(make_study(), SECRET)
    earlier = backup()
    erase(person)
    restore_from(earlier)
    assert not is_stored()


def test_a_job_finishes_what_a_long_download_holds_up(other):
    person = take_part(make_study(), SECRET)
    if other:
        other.execute("BEGIN").execute("SELECT count(*) FROM students_event").fetchall()
    erase(person)
    if other:
        run_jobs_now()
        assert is_stored()
        other.execute("COMMIT")
    run_jobs_now()
    assert not is_stored()


def test_one_job_rewrites_a_large_file_for_many_erasures(monkeypatch):
    monkeypatch.setattr(scrubbing, "_SMALL_BYTES", 0)
    study = make_study()
    for number in range(3):
        erase(take_part(study, f"{SECRET}{number}"))
    run_jobs_now()
    assert not is_stored() and Job.objects.count() <= 1
