"""Behind a real PgBouncer in transaction mode, with nothing set but the address."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.servers import MELIL, NotInstalled, PgBouncer, Site

pytestmark = pytest.mark.slow

ITERATE = """
import tracemalloc
from django.db.models import BinaryField, Value
from jobs.models import Job
Job.objects.bulk_create(Job(task=str(number), status="done") for number in range(4000))
rows = Job.objects.order_by("pk").values_list("task", "created_at", Value(b"x" * 10_000, BinaryField()))
tracemalloc.start()
for number, (task, when, filler) in enumerate(rows.iterator(chunk_size=50)):
    assert (task, len(filler), when.tzname()) == (str(number), 10_000, "UTC")
    if number % 1000 == 0:
        Job.objects.count()
print(number + 1, tracemalloc.get_traced_memory()[1])
"""


@pytest.fixture(scope="module")
def pooled(postgres):
    try:
        pooler = PgBouncer(postgres)
    except NotInstalled as missing:
        pytest.skip(str(missing))
    with pooler:
        site = Site("--no-worker", "--processes", "1", env={"DATABASE_URL": pooler.new_database()})

        def first_use(_):
            command = [*MELIL, "log", "export"]
            return subprocess.run(command, env=site.environment(), capture_output=True, timeout=300)

        with ThreadPoolExecutor() as threads:  # more than the pool holds, on a database with no tables
            for done in threads.map(first_use, range(4)):
                assert done.returncode == 0, done.stderr
        with site:
            yield site


def test_answers_are_taken_exported_and_backed_up(pooled, tmp_path):
    path = pooled.run("study", "create", "--template", "paper", "--name", "pilot").splitlines()[-1]
    pooled.run("bots", pooled.url + path, "--learners", "2", "--as-people")
    exported = pooled.run("log", "export")
    assert len(exported.splitlines()) > 2 * 35
    pooled.run("backup", tmp_path / "backup")
    pooled.run("restore", tmp_path / "backup", "--replace")
    assert pooled.run("log", "export") == exported


def test_a_large_result_is_read_whole_in_little_memory_between_other_queries(pooled):
    rows, peak_bytes = map(int, pooled.run("shell", "--no-imports", "-c", ITERATE).split())
    assert rows == 4000
    assert peak_bytes < 8_000_000  # of 40 MB
