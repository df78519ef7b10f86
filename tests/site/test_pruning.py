from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session as Login
from django.utils import timezone

from jobs.models import Job
from jobs.queue import tasks
from jobs.worker import keep_house
from synonyms.models import Refit

pytestmark = pytest.mark.django_db


def job(status, days_ago, **fields):
    finished_at = timezone.now() - timedelta(days=days_ago)
    return Job.objects.create(task="test.task", status=status, finished_at=finished_at, **fields).pk


def left():
    tasks()
    keep_house()
    return set(Job.objects.values_list("pk", flat=True))


def test_old_jobs_go_and_failures_stay_longer():
    for _ in range(600):
        job("done", 8)
    job("failed", 31)
    kept = {job("done", 6), job("failed", 29), job("queued", 99), job("running", 99)}
    assert left() == kept


def test_a_job_stays_while_a_row_points_at_it():
    refit = Refit.objects.create(job_id=job("failed", 99))
    assert left() == {refit.job_id}
    refit.delete()
    assert not left()


def test_the_latest_result_for_each_question_stays():
    job("done", 99, payload={"study": 1}, result=[1])
    kept = {job("done", 98, payload={"study": study}, result=[2]) for study in (1, 2)}
    assert left() == kept


def test_ended_logins_go():
    for days in (-1, 1):
        Login.objects.create(pk=str(days), expire_date=timezone.now() + timedelta(days=days))
    left()
    assert Login.objects.get().pk == "1"
