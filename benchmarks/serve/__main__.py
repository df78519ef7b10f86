"""Melil beside a bare view and oTree, then under a crowd at a human pace, then with a long log."""

import argparse
import asyncio
import json
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.serve import crowd, staff
from benchmarks.serve.otree import OTree
from benchmarks.servers import Postgres, Redis, Site
from tutor_site.open_files import make_room

Figures = dict[str, Any]
RACERS = 100
ROUNDS = 3
ANSWERS_EACH = 8


def cards_per_second(site: Site, study: str, **protocol: Any) -> float:
    """The median of several rounds, each with new participants."""
    everyone = list(site.call("enrol", study, ROUNDS * RACERS, **protocol)["paths"].values())
    rounds = (crowd.cards_per_second(site.url, everyone[start::ROUNDS]) for start in range(ROUNDS))
    return round(statistics.median(map(asyncio.run, rounds)), 1)


def latency(site: Site, study: str, people: int, **protocol: Any) -> Figures:
    everyone = site.call("seat", study, people, **protocol)
    with staff.fitting_and_exporting(site, "race") as downloads:
        waits = asyncio.run(crowd.latency(site.url, everyone, ANSWERS_EACH))
    return waits._asdict() | {"rows_exported": sum(downloads)}


@contextmanager
def deployed(postgres: Postgres) -> Iterator[Site]:
    with (
        Redis() as redis,
        Site(env={"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}) as site,
    ):
        yield site


def beside_a_bare_view(site: Site, melil: float) -> Iterator[tuple[str, Any]]:
    with Site(
        "--no-worker", env=site.env | {"DJANGO_SETTINGS_MODULE": "benchmarks.serve.bare.settings"}
    ) as bare:
        bare.run("shell", "--no-imports", "-c", "from benchmarks.serve.bare import urls; urls.create_table()")
        rate = statistics.median(
            asyncio.run(crowd.bare_requests_per_second(bare.url, RACERS)) for _ in range(ROUNDS)
        )
    yield "bare_requests_per_second", round(rate, 1)
    yield "vs_bare", round(melil / rate, 2)


def beside_otree(postgres: Postgres, melil: float) -> Iterator[tuple[str, Any]]:
    for app in ("pages", "live"):
        with OTree(postgres.new_database()) as otree:
            rate = asyncio.run(otree.cards_per_second(app, RACERS))
        yield f"otree_{app}_cards_per_second", round(rate, 1)
        yield f"vs_otree_{app}", round(melil / rate, 2)


def at_a_human_pace(site: Site) -> Iterator[tuple[str, Any]]:
    for people, key in ((500, "p95_ms"), (1000, "p95_ms_1000"), (2000, "p95_ms_2000")):
        yield f"crowd_{people}", (figures := latency(site, str(people), people))
        yield key, figures["p95_ms"]


def with_the_planner(site: Site) -> Iterator[tuple[str, Any]]:
    yield "planner_cards_per_second", cards_per_second(site, "planner", policy="planner")
    yield "planner_crowd_500", (figures := latency(site, "planner", 500, policy="planner"))
    yield "p95_ms_planner", figures["p95_ms"]


def with_a_long_log(site: Site) -> Iterator[tuple[str, Any]]:
    yield "short_log_cards_per_second", cards_per_second(site, "watched")
    yield "long_log_events", site.call("fill_log", "race", 5_000_000)
    yield "long_log_cards_per_second", cards_per_second(site, "watched")
    watched = site.call("enrol", "watched", 0)
    yield "long_log_monitor_seconds", staff.monitor_seconds(site, watched["id"])


def on_sqlite() -> Iterator[tuple[str, Any]]:
    with Site() as site:
        yield "sqlite_cards_per_second", cards_per_second(site, "race")
        yield "sqlite_crowd_500", latency(site, "500", 500)
        yield "sqlite_crowd_1000", latency(site, "1000", 1000)


def measure(parts: list[str]) -> Iterator[tuple[str, Any]]:
    with Postgres() as postgres, deployed(postgres) as site:
        # Always, since the later parts fit, export and copy this study's log.
        yield "melil_cards_per_second", (melil := cards_per_second(site, "race"))
        if "bare" in parts:
            yield from beside_a_bare_view(site, melil)
        if "otree" in parts:
            yield from beside_otree(postgres, melil)
        for name, part in (
            ("pace", at_a_human_pace),
            ("planner", with_the_planner),
            ("log", with_a_long_log),
        ):
            if name in parts:
                yield from part(site)
    if "sqlite" in parts:
        yield from on_sqlite()


if __name__ == "__main__":
    everything = ["bare", "otree", "pace", "planner", "log", "sqlite"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=everything, default=everything)
    make_room(threads=1)  # each learner holds a connection here too
    results, start = {}, time.monotonic()
    for key, value in measure(parser.parse_args().only):
        print(f"{time.monotonic() - start:4.0f} s  {key}: {value}", file=sys.stderr)
        results[key] = value
    print(json.dumps(results))
