"""How quickly the log is exported and imported, and what that costs the server and its participants.

The log is made of sessions played on the card page, copied under other ids and with other times.
"""

import argparse
import asyncio
import csv
import io
import json
import os
import statistics
import sys
import time
from collections.abc import Awaitable
from datetime import datetime, timedelta
from itertools import cycle, groupby
from operator import itemgetter
from pathlib import Path
from random import Random

import httpx

from benchmarks.learners import Learner, browser
from benchmarks.servers import Postgres, Site

PLAYED_SESSIONS, REPEATS = 20, 3
DELETED = 3  # of the imports
FORMATS = ("csv", "jsonl", "psych-ds")
# Together, 20 answers a second: as many as 100 participants give.
ANSWERING, PAUSE_SECONDS, QUIET_SECONDS = 10, 0.5, 10
_NEW_TOKEN = """
from django.contrib.auth.models import User
from tutor_site.accounts.tokens import create_token
print(create_token(User.objects.create_superuser("admin"), "benchmark"))
"""

Figures = dict[str, float]


async def play(url: str, rng: Random, waits: list[float], pause: float = 0) -> None:
    async with browser(url) as http:
        async with http.post("/api/v1/sessions/", json={"deck": "verbs"}, raise_for_status=True) as reply:
            learner = Learner(http, f"/play/{(await reply.json())['token']}/", rng)
        await learner.open()
        while not learner.done:
            await asyncio.sleep(rng.uniform(0, 2 * pause))
            start = time.perf_counter()
            await learner.answer(learner.choose())
            waits.append(1000 * (time.perf_counter() - start))


async def waits_during(url: str, work: Awaitable[object]) -> list[float]:
    waits: list[float] = []

    async def keep_playing(rng: Random) -> None:
        while True:
            await play(url, rng, waits, PAUSE_SECONDS)

    async with asyncio.TaskGroup() as crowd:  # a learner who fails ends the benchmark
        learners = [crowd.create_task(keep_playing(Random(seed))) for seed in range(ANSWERING)]
        await work
        for learner in learners:
            learner.cancel()
    return waits


def write_log(site: Site, rows: int) -> Path:
    for seed in range(PLAYED_SESSIONS):
        asyncio.run(play(site.url, Random(seed), []))
    header, *played = csv.reader(io.StringIO(site.run("log", "export")))
    sessions = cycle([list(own) for _, own in groupby(played, itemgetter(0))])
    copies: list[list[str]] = []
    rng, length = Random(0), header.index("client_ms")
    times = [header.index(name) for name in ("served_at", "answered_at", "client_at")]
    while (first := len(copies)) < rows:
        for row in map(list, next(sessions)):  # times that repeated would flatter every cache
            row[0], row[length] = f"p{first}", str(rng.randrange(500, 10_000))
            for place in times:
                moved = datetime.fromisoformat(row[place]) + timedelta(seconds=len(copies) - rows)
                row[place] = f"{moved:%Y-%m-%dT%H:%M:%S.%fZ}"
            copies.append(row)
    with (path := site.folder / "log.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *copies[:rows]])
    return path


def timed(site: Site, *arguments: str | Path) -> tuple[float, float]:
    """Seconds by the clock, then the command's own CPU seconds. Both include starting Python."""
    before = os.times()
    site.run(*arguments)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return after.elapsed - before.elapsed, cpu


def download(site: Site, token: str, rows: int) -> Figures:
    """The memory is the most that any one of the site's processes grew by."""
    start, lines, grown = time.perf_counter(), 0, 0
    before = {process: process.memory_info().rss for process in site.family()}
    address, headers = f"{site.url}/api/v1/exports/csv/?study=copies", {"Authorization": f"Bearer {token}"}
    with httpx.stream("GET", address, headers=headers, trust_env=False, timeout=120) as reply:
        for chunk in reply.raise_for_status().iter_bytes(2**20):
            lines += chunk.count(b"\n")
            grown = max(grown, *(process.memory_info().rss - rss for process, rss in before.items()))
    if not rows == lines - 1 == int(reply.headers["Melil-Rows"]):
        raise RuntimeError(f"{lines - 1:,} rows arrived, of {rows:,}.")
    return {"seconds": time.perf_counter() - start, "growth_mb": grown / 2**20}


def measure(site: Site, rows: int, times: int) -> Figures:
    token, log = site.run("shell", "-v0", "-c", _NEW_TOKEN).strip(), write_log(site, rows)
    seconds, own = timed(site, "log", "import", log, "--name", "copies")
    figures = {"import_seconds": seconds, "import_cpu": own}
    for name in FORMATS:
        arguments = "log", "export", "--study", "copies", "--format", name, "--out", os.devnull
        clock, cpu = zip(*(timed(site, *arguments) for _ in range(REPEATS)), strict=True)
        figures |= {f"{name}_seconds": statistics.median(clock), f"{name}_cpu": statistics.median(cpu)}
    figures |= {f"download_{name}": value for name, value in download(site, token, rows).items()}

    def import_more() -> None:
        for copy in range(1, times):
            site.run("log", "import", log, "--name", "copies", "--prefix", f"c{copy}-")

    def download_all() -> None:
        figures.update(
            {f"large_{name}": value for name, value in download(site, token, rows * times).items()}
        )

    for name, work in {
        "quiet": lambda: time.sleep(QUIET_SECONDS),
        "importing": import_more,
        "exporting": download_all,
        "deleting": lambda: site.call("delete_imports", DELETED),
    }.items():
        waits = asyncio.run(waits_during(site.url, asyncio.to_thread(work)))
        figures[f"{name}_answers"], figures[f"{name}_slowest_ms"] = len(waits), max(waits)
        figures[f"{name}_p95_ms"] = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    return {name: round(value, 2) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument(
        "--times", type=int, default=10, help="it is imported so often for the large download (2 or more)"
    )
    parser.add_argument("--only", choices=("sqlite", "postgres"))
    options, results = parser.parse_args(), {}
    if options.only != "postgres":
        with Site("--no-worker") as site:
            results["sqlite"] = measure(site, options.rows, options.times)
        print(f"SQLite: {results['sqlite']}", file=sys.stderr)
    if options.only != "sqlite":
        with (
            Postgres() as postgres,
            Site("--no-worker", env={"DATABASE_URL": postgres.new_database()}) as site,
        ):
            results["postgres"] = measure(site, options.rows, options.times)
    print(json.dumps({"rows": options.rows, "large_rows": options.rows * options.times, **results}))


if __name__ == "__main__":
    main()
