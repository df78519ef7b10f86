import gzip
import io
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from benchmarks.servers import MELIL
from cards.errors import InputError
from jobs.models import Job
from students.models import AuditRecord, Event, Session
from students.sessions.answers import submit_answer
from studies.enrolment import hashing, withdrawal
from studies.prolific.models import Posting
from tests.busy_site import fill_site
from tests.playing import play_to_the_end, start_scripted
from tests.studies.helpers import make_study, take_part
from tests.studies.visitor import Visitor
from tutor_site.backup import archive, schema
from tutor_site.backup.restoring import restore
from tutor_site.backup.saving import back_up

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def backup():
    back_up(file := io.BytesIO())
    return file.getvalue()


def restore_from(content, replace=True):
    return restore(archive.Reader(io.BytesIO(content), "my.backup"), replace=replace)


def everything():
    """Through the models, so that it shares no code with the backup."""
    changed_by_restoring = {*schema.TRANSIENT, "students_auditrecord", "studies_hashkey"}
    return {
        model._meta.label: [
            {name: bytes(value) if isinstance(value, memoryview) else value for name, value in row.items()}
            for row in model.objects.order_by("pk").values()
        ]
        for model in apps.get_models(include_auto_created=True)
        if model._meta.db_table not in changed_by_restoring
    }


def test_a_site_goes_to_the_other_database_and_back_unchanged(staff, postgres, tmp_path, settings):
    fill_site(staff)
    withdrawal.erase(take_part(study := make_study(), "left-for-good"))
    unfinished = submit_answer(start_scripted("EX TP", closed_vocabulary=False), 1, "")
    Posting.objects.update(read_at=None)  # a restore has each read again
    before = everything()
    other = {
        "MELIL_DATA_DIR": str(tmp_path),
        "REDIS_URL": "",
        "DJANGO_SETTINGS_MODULE": "tutor_site.settings",
    }
    other["DATABASE_URL"] = postgres.new_database() if connection.vendor == "sqlite" else ""

    def melil(*arguments, given=None):
        done = subprocess.run([*MELIL, *arguments], env=os.environ | other, input=given, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    melil("restore", "-", given=backup())
    returned = melil("backup", "-")
    settings.SECRET_KEY = "that of a third site"
    restore_from(returned)

    assert everything() == before
    assert AuditRecord.objects.filter(action="restore").count() == 2
    assert play_to_the_end(Session.objects.get(pk=unfinished.pk)).cards_done == 2
    assert take_part(study, "a newcomer").status == "completed"
    assert "You withdrew" in Visitor(study, id="left-for-good").text
    assert not study.participants.filter(recruiter_id="left-for-good").exists()


def test_answers_go_on_during_a_backup_and_it_holds_one_moment():
    session = submit_answer(start_scripted("EX " * 6), 1, "")

    def answer():
        submit_answer(session, session.step, "")
        connection.close()

    class SlowDisk(io.BytesIO):
        def write(self, data):
            with ThreadPoolExecutor(1) as pool:
                pool.submit(answer).result(timeout=10)
            return super().write(data)

    back_up(file := SlowDisk())
    assert Event.objects.count() > 1
    restore_from(file.getvalue())
    assert (Event.objects.count(), Session.objects.get().step) == (1, 2)


def edited(content, old, new):
    text = gzip.decompress(content)
    assert old in text
    return gzip.compress(text.replace(old, new, 1))


def test_a_bad_backup_is_named_and_changes_nothing():
    take_part(make_study())
    good, before = backup(), everything()
    faults = {
        "is not a file that `melil backup` wrote": b"learner,card\n",
        "is cut short": good[:-30],
        "checksum": good[:-6] + bytes([good[-6] ^ 1]) + good[-5:],
        "newer format": edited(good, b'"melil_backup":1', b'"melil_backup":2'),
        "newer Melil": edited(good, b'"migrations":[', b'"migrations":["cards.9999_later",'),
        "refuses a row of students_event": edited(good, b',"train",', b",null,"),
    }
    for message, content in faults.items():
        with pytest.raises(InputError, match=message):
            restore_from(content)
    with pytest.raises(InputError, match=r"in use \(learners: 1.*--replace"):
        restore_from(good, replace=False)
    assert everything() == before


def test_the_command_overwrites_only_a_backup_and_only_with_a_whole_one(tmp_path, settings):
    take_part(make_study())
    path, thesis = tmp_path / "nightly.backup", tmp_path / "thesis.txt"
    thesis.write_text("Chapter 1")
    with pytest.raises(InputError, match="is not a backup"):
        call_command("backup", thesis)

    for _ in range(2):
        call_command("backup", path)
    whole = path.read_bytes()
    assert path.stat().st_mode & 0o077 == 0
    hashing.check_key()
    settings.SECRET_KEY = "not the site's"
    with pytest.raises(hashing.WrongSecretKey):
        call_command("backup", path)
    assert path.read_bytes() == whole and sorted(tmp_path.iterdir()) == [path, thesis]


def test_a_restore_does_not_pull_the_rows_from_under_a_running_job():
    earlier = backup()
    Job.objects.create(
        task="tracing.fold", status="running", claimable_at=timezone.now() + timedelta(minutes=1)
    )
    with pytest.raises(InputError, match=r"running a job \(tracing.fold\)"):
        restore_from(earlier)
    Job.objects.update(claimable_at=timezone.now())  # its worker was stopped
    restore_from(earlier)
    assert not Job.objects.exists()
