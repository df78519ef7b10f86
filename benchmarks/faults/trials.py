"""Each trial plays sessions to their end under one kind of trouble, and then counts what was stored."""

import asyncio
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.faults.bots import Bots, Person
from benchmarks.faults.disk import filled, small_disk
from benchmarks.faults.ledger import Ledger
from benchmarks.serve.crowd import CARDS
from benchmarks.servers import Postgres, Redis, Server, Site, wait_until

Figures = dict[str, Any]
# Causes trouble until the bots are done, and counts it.
Trouble = Callable[["_Lulls", Random], Counter[str]]
ANSWERS_PER_LULL = 400
# So that a killed worker's job is soon free again.
SHORT_LEASE = {"MELIL_JOB_LEASE_SECONDS": "5"}
VISIT_CARDS, SITTING_ANSWERS = 12, 25  # the second is about what a first sitting comes to


def on_postgres(answers: int, seed: int = 0, pause: float = 0.1) -> Figures:
    """Two web processes and four Celery workers, on one Postgres and one Redis."""
    with ExitStack() as servers:
        postgres, redis = servers.enter_context(Postgres()), servers.enter_context(Redis())
        env = SHORT_LEASE | {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        site = servers.enter_context(Site("--no-worker", "--processes", "2", env=env))
        victims = {"web": site, "postgres": postgres, "redis": redis}
        victims |= {f"worker_{number}": servers.enter_context(site.worker()) for number in (1, 2)}
        return _trial(site, _killing(victims), answers, seed, pause)


def on_sqlite(answers: int, seed: int = 0, pause: float = 0.1) -> Figures:
    with Site("--no-worker", env=SHORT_LEASE) as site, site.worker() as worker:
        return _trial(site, _killing({"web": site, "worker": worker}), answers, seed, pause)


def on_a_full_disk(answers: int, seed: int = 0, pause: float = 0.1) -> Figures:
    with small_disk() as disk, Site(env=SHORT_LEASE | {"MELIL_DATA_DIR": str(disk / "data")}) as site:
        return _trial(site, _filling(disk), answers, seed, pause)


class _Lulls:
    """Trouble waits for answers and not for the clock, so that a slow machine is not forever restarting."""

    def __init__(self, ledger: Ledger, answers: int, over: threading.Event) -> None:
        self.ledger, self.usual, self.over = ledger, min(ANSWERS_PER_LULL, answers / 10), over
        self._last = 0

    def wait(self, rng: Random) -> None:
        enough = self._last + self.usual * rng.uniform(0.5, 1.5)
        while not self.over.wait(rng.uniform(0, 0.2)) and len(self.ledger.acknowledged) < enough:
            pass
        self._last = len(self.ledger.acknowledged)


def _killing(victims: Mapping[str, Server]) -> Trouble:
    def trouble(lulls: _Lulls, rng: Random) -> Counter[str]:
        kills: Counter[str] = Counter()
        while not lulls.over.is_set():  # in whole rounds, so that even a short trial spares none
            for name in rng.sample(list(victims), len(victims)):
                lulls.wait(rng)
                victims[name].kill()
                kills[f"killed_{name}"] += 1
                lulls.over.wait(rng.uniform(0, 2))
                victims[name].start()
        return kills

    return trouble


def _filling(disk: Path) -> Trouble:
    def trouble(lulls: _Lulls, rng: Random) -> Counter[str]:
        times = 0
        lulls.wait(rng)
        while not lulls.over.is_set():
            with filled(disk):
                times += 1
                time.sleep(4)
            lulls.wait(rng)
        return Counter(disk_filled=times)

    return trouble


def _trial(site: Site, trouble: Trouble, answers: int, seed: int, pause: float) -> Figures:
    people = _people(site, answers)
    bots, over = Bots(site.url, people, seed, pause), threading.Event()
    with ThreadPoolExecutor() as background:
        troubles = background.submit(trouble, _Lulls(bots.ledger, answers, over), Random(seed))
        fit = background.submit(_fit_midway, site, lambda: len(bots.ledger.acknowledged) > answers / 3, over)
        try:
            asyncio.run(bots.finish_every_session())
        finally:
            over.set()
    fit.result()
    wait_until(lambda: _queues_are_empty(site), "the jobs to finish", seconds=600)
    jobs = site.call("job_counts")
    sessions = sum(len(person.visits) or 1 for person in people)
    outcome = {"sessions": sessions, "jobs": sum(jobs.values()), "jobs_done": jobs.get("done", 0)}
    outcome["job_errors"] = site.call("job_errors")
    return bots.ledger.check(site)._asdict() | outcome | bots.seen | troubles.result()


def _people(site: Site, answers: int) -> list[Person]:
    """About a third of the answers each: the paper's study, one of three visits, and practice."""
    share = answers / 3
    studies = [
        # Every answer to a synonym card queues a job.
        site.call("enrol", "synonyms", math.ceil(answers / CARDS / 20), "rare-words", policy="synonyms"),
        site.call("enrol", "paper", math.ceil(share / CARDS)),
        site.call("enrol_for_visits", "visits", math.ceil(share / (3 * VISIT_CARDS)), VISIT_CARDS),
    ]
    people = [
        Person(label, path, each["visits"]) for each in studies for label, path in each["paths"].items()
    ]
    sittings = site.call("start_practice", math.ceil(share / SITTING_ANSWERS))
    return people + [Person(label, path) for label, path in sittings.items()]


def _fit_midway(site: Site, is_time: Callable[[], bool], over: threading.Event) -> None:
    wait_until(lambda: is_time() or over.is_set(), "a log to fit", seconds=3600)

    def queued() -> bool:
        try:
            site.call("queue_fit", "paper", ["rng+vm"])
        except RuntimeError as error:
            if "database is not available" not in str(error):
                raise
            return False
        return True

    wait_until(queued, "the fit to be queued", seconds=300)


def _queues_are_empty(site: Site) -> bool:
    time.sleep(0.5)
    health = site.health()
    return "queues" in health and not any(q["queued"] + q["running"] for q in health["queues"].values())
