"""Real workers, embedded and on Celery. The Celery site is started by the commands of docker-compose.yml."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pytest
import yaml
from redis import Redis as RedisClient

from benchmarks.servers import MELIL, Server, Site, wait_until

ROOT = Path(__file__).resolve().parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
CHORES = {"DJANGO_SETTINGS_MODULE": "tests.site.chores.settings", "MELIL_JOB_LEASE_SECONDS": "2"}


def as_here(command, site):
    """The container's command, on loopback and a free port."""
    programs = {"melil": MELIL, "python": [sys.executable]}
    arguments = (word.replace("0.0.0.0", "127.0.0.1").replace("8000", str(site.port)) for word in command[1:])
    return [*programs[command[0]], *arguments]


def is_healthy(service, site):
    check = as_here(SERVICES[service]["healthcheck"]["test"][1:], site)
    return subprocess.run(check, env=site.environment(), capture_output=True).returncode == 0


@pytest.fixture
def composed(postgres, redis):
    env = CHORES | {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
    site = Site(env=env)
    site.command = as_here(SERVICES["web"]["command"], site)
    with site:
        yield site


def queue(site, *jobs):
    """Each job is its queue and its name. One named "held" waits for the test."""
    calls = (
        f"enqueue('chores.{kind}', {{'name': '{name}', 'held': {name == 'held'}}})" for kind, name in jobs
    )
    # Messages to Celery leave from a thread, which would end with the command.
    wait = "while not celery._outbox().empty(): time.sleep(0.05)\ntime.sleep(0.5)"
    imports = "import time; from jobs import celery; from jobs.queue import enqueue"
    site.run("shell", "-c", f"{imports}; {'; '.join(calls)}\n{wait}")


def folder(site):
    return Path(site.env["MELIL_DATA_DIR"])


def runs(site, name):
    file = folder(site) / f"{name}.runs"
    return list(map(int, file.read_text().split())) if file.exists() else []


def pending(site):
    return sum(each["queued"] + each["running"] for each in site.health()["queues"].values())


def survives_a_killed_worker(site):
    (folder(site) / "hold").touch()
    queue(site, ("long", "held"), ("short", "quick"))
    wait_until(lambda: runs(site, "held") and pending(site) == 1, "the short job to pass the long one")
    psutil.Process(runs(site, "held")[0]).kill()
    wait_until(lambda: len(runs(site, "held")) == 2, "another worker to take the job")
    (folder(site) / "hold").unlink()
    wait_until(lambda: not pending(site), "the job to end")
    return site.call("job_counts") == {"done": 2}


@pytest.mark.slow
def test_an_embedded_job_survives_a_killed_worker():
    with Site(env=CHORES) as site:
        assert survives_a_killed_worker(site)


@pytest.mark.slow
def test_celery_jobs_survive_a_killed_worker_and_an_emptied_redis(composed, redis):
    site = composed
    assert is_healthy("web", site)
    assert not is_healthy("worker", site)
    with ExitStack() as workers:
        workers.enter_context(Server(as_here(SERVICES["worker"]["command"], site), site.env))
        assert survives_a_killed_worker(site)
        assert is_healthy("worker", site)

    names = [f"job{number}" for number in range(30)]
    queue(site, *(("short", name) for name in names))
    with RedisClient.from_url(redis.url) as broker:
        assert broker.llen("short") >= len(names) - 1  # a dead worker's last poll may swallow one
        broker.flushall()
    with site.worker("--queue", "short", "--queue", "short"):
        wait_until(lambda: not pending(site), "the jobs to be sent again")
    assert [len(runs(site, name)) for name in names] == [1] * len(names)


@pytest.mark.slow
def test_learners_carry_on_without_redis_and_wait_for_the_database(composed, postgres, redis):
    site = composed
    (path,) = site.call("enrol", "words", 1, "rare-words", policy="synonyms")["paths"].values()

    def answer(step):
        return httpx.post(site.url + path, data={"step": step, "response": "calm"}, timeout=60)

    redis.kill()
    assert (answer(1).status_code, site.health()["redis"]) == (200, "down")

    postgres.kill()
    try:
        refused = answer(2)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "3")
        assert "Everything you did so far is safe" in refused.text
        assert site.health() == {"database": "down"}
    finally:
        postgres.start()
    wait_until(lambda: answer(2).status_code == 200, "the answer to be taken")
    assert len(site.run("log", "export").splitlines()) == 1 + 2


@pytest.mark.slow
def test_a_worker_that_starts_before_its_database_waits_for_it(postgres):
    with ExitStack() as servers:
        env = {"DATABASE_URL": postgres.new_database()}
        worker = Server([*MELIL, "worker"], env)
        worker.env["MELIL_DATA_DIR"] = str(worker.folder)
        postgres.kill()
        try:
            servers.enter_context(worker)
            wait_until(lambda: "Waiting for the database" in worker.output, "the worker to say so")
        finally:
            postgres.start()
        wait_until(lambda: "Taking short and long jobs" in worker.output, "the worker to start")
        assert worker.process.poll() is None
