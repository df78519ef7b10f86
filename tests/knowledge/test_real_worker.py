"""A log imported on the command line, then fitted by a real worker."""

import pytest

from benchmarks.fit.data import simulate, write_deck, write_log
from benchmarks.servers import Site, wait_until
from cards.bundled import bundled_deck
from tests.knowledge.forgetting import WORDS, crowd, write_timed

QUEUE = """
from django.contrib.auth.models import User
from students.models import Session
from knowledge.fits import queue_fit
import time
fit = queue_fit(User.objects.create_user("ana", is_staff=True), Session.objects.all(), "rng+vm")
for _ in range(1200):
    fit.refresh_from_db()
    if fit.status in ("done", "failed"):
        break
    time.sleep(0.25)
print(fit.status, fit.model, fit.results.get("summary", {}).get("folds"))
print(*fit.jobs.values_list("error", flat=True))
"""


@pytest.mark.slow
def test_folds_fan_out_over_celery(postgres, redis, tmp_path):
    with Site(env={"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}) as site:
        site.run(
            "log",
            "import",
            write_log(tmp_path / "log.csv", simulate(bundled_deck("verbs"), 3)),
            "--deck",
            "verbs",
        )
        assert site.run("shell", "--no-imports", "-c", QUEUE).split() == ["done", "rng+vm", "3"]


@pytest.mark.slow
def test_a_worker_refits_with_nobody_asking(site, tmp_path):
    site.run("deck", "import", write_deck(tmp_path / "words.csv", WORDS), "--name", "words")
    site.run("log", "import", write_timed(tmp_path / "log.csv", crowd()), "--deck", "words")
    in_use = "from knowledge.models import RecallRefit; print(RecallRefit.objects.in_use().count())"
    with site.worker():  # which keeps house as it starts
        wait_until(lambda: site.run("shell", "--no-imports", "-c", in_use).strip() == "1", "a refit")
