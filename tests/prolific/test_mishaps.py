"""Workers that are killed, and databases that go back in time."""

import os
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.utils import timezone

from jobs.models import Job
from jobs.running import run_pending
from studies import payments
from studies.models import PaymentBatch
from studies.prolific import paying, tasks
from studies.prolific.models import Posting, ProlificToken
from studies.prolific.tokens import keep_token
from tests.backup.test_round_trip import backup, restore_from
from tests.prolific.helpers import hand_in, pay, published, study_on_prolific
from tests.prolific.mock import LOST, PAY, SET_UP, TOKEN

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

_WORKER = "import django; django.setup(); from jobs.running import run_pending; run_pending()"


def start_worker(settings):
    name = connection.settings_dict["NAME"]
    is_file = connection.vendor == "sqlite"
    database = (
        f"sqlite:///{name}" if is_file else urlsplit(os.environ["DATABASE_URL"])._replace(path=name).geturl()
    )
    own = {"DJANGO_SETTINGS_MODULE": "tutor_site.settings", "DATABASE_URL": database, "REDIS_URL": ""}
    own |= {"MELIL_PROLIFIC_URL": settings.PROLIFIC_URL, "MELIL_SECRET_KEY": settings.SECRET_KEY}
    return subprocess.Popen([sys.executable, "-c", _WORKER], env=os.environ | own)


@pytest.mark.parametrize(
    ("step", "is_done", "cents"),
    [("GET submissions/s-", True, 110), (SET_UP, True, 110), (PAY, False, 0), (PAY, True, 110)],
)
def test_a_worker_that_is_killed_at_any_step_never_pays_twice(
    prolific, staff, settings, step, is_done, cents
):
    study = study_on_prolific(staff)
    hand_in(prolific, published(study), "anna")
    keep_token(staff, TOKEN)
    tasks.start(tasks.PAY, study, staff, agreed=paying.plan(study).keys, without_idle=False)
    prolific.is_slow = True  # so that reading cannot be what saves it
    prolific.fail(step, LOST, done=is_done)
    prolific.watch = lambda call, is_over: is_over and call.startswith(step) and worker.kill()
    worker = start_worker(settings)
    assert worker.wait(120) != 0 and not prolific.faults

    prolific.watch = lambda *_: None
    assert Job.objects.filter(task=tasks.PAY, status="running").update(claimable_at=timezone.now())
    run_pending()
    assert (prolific.paid().get("anna", 0), prolific.count(PAY)) == (cents, 1)
    assert PaymentBatch.objects.get().transfer == ("sent" if step == PAY else "accepted")


def test_a_restore_keeps_what_was_sent_and_posted_and_holds_no_token(prolific, staff):
    study = study_on_prolific(staff)
    keep_token(staff, TOKEN)
    earlier = backup()
    hand_in(prolific, published(study), "anna")
    prolific.is_slow = True
    pay()
    assert any("tokens are not restored" in each for each in restore_from(earlier))
    assert (Posting.objects.get().status, ProlificToken.objects.count()) == ("ACTIVE", 0)
    pay()
    assert (prolific.paid(), PaymentBatch.objects.get().transfer) == ({"anna": 110}, "accepted")


def test_a_backup_on_a_new_machine_learns_from_prolific_what_was_paid(prolific):
    study = study_on_prolific()
    hand_in(prolific, published(study), "anna")
    earlier = backup()
    pay()
    PaymentBatch.objects.all().delete()  # so that the restore has nothing to carry
    restore_from(earlier)
    assert payments.dues(study).people == 1
    pay()
    assert (prolific.paid(), payments.dues(study).people) == ({"anna": 110}, 0)


def test_a_restore_does_not_put_back_in_a_file_what_was_since_found_paid(prolific):
    study = study_on_prolific()
    posting = published(study)
    for person in ("anna", "bert"):
        hand_in(prolific, posting, person)
    waiting = payments.create_batch(study, "test")
    earlier = backup()
    prolific.submissions["s-id1-anna"]["bonuses"].append(110)
    pay()
    restore_from(earlier)
    assert payments.batch_file(waiting, "test") == "bert,1.10\n"
