"""Crowds of learners on Melil's HTML routes: flat out, or at a human pace."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from benchmarks.learners import Learner, browser
from cards.bundled import bundled_deck
from cards.protocol import PAPER

CARDS = PAPER.cards + len(bundled_deck("verbs").quiz)
PACE_SECONDS = 5

Part = Callable[[Learner], Awaitable[None]]


class Latency(NamedTuple):
    answers: int
    median_ms: float
    p95_ms: float
    p99_ms: float


async def cards_per_second(url: str, paths: Sequence[str]) -> float:
    """Everyone has the first card up when the clock starts. A retry is a request, but not a card."""

    async def play(learner: Learner) -> None:
        while not learner.done:
            await learner.answer(learner.choose())

    return len(paths) * CARDS / await _seconds_flat_out(url, paths, Learner.open, play)


async def bare_requests_per_second(url: str, people: int) -> float:
    """The same clients post the same form, once for each card."""

    async def post(learner: Learner, times: int = CARDS) -> None:
        for _ in range(times):
            await learner.send("I watch")

    return people * CARDS / await _seconds_flat_out(url, ["/row/"] * people, partial(post, times=1), post)


async def _seconds_flat_out(url: str, paths: Sequence[str], untimed: Part, timed: Part) -> float:
    ready = asyncio.Barrier(len(paths) + 1)

    async def take_part(seed: int, path: str) -> None:
        async with browser(url) as http:
            learner = Learner(http, path, Random(seed))
            await untimed(learner)
            await ready.wait()
            await timed(learner)

    async with asyncio.TaskGroup() as crowd:
        for seed, path in enumerate(paths):
            crowd.create_task(take_part(seed, path))
        await ready.wait()
        start = time.perf_counter()
    return time.perf_counter() - start


async def latency(url: str, paths: Sequence[str], answers_each: int) -> Latency:
    """Timed from when each answer was due, so that a slow server cannot thin out its own load."""
    waits: list[float] = []

    async def play(seed: int, path: str) -> None:
        rng = Random(seed)
        await asyncio.sleep(rng.uniform(0, 2 * PACE_SECONDS))
        async with browser(url) as http:
            learner = Learner(http, path, rng)
            await learner.open()
            due = time.perf_counter()
            for _ in range(answers_each):
                due += rng.uniform(0.5, 1.5) * PACE_SECONDS
                await asyncio.sleep(due - time.perf_counter())
                await learner.answer(learner.choose())
                waits.append(1000 * (time.perf_counter() - due))

    await asyncio.gather(*(play(seed, path) for seed, path in enumerate(paths)))
    cuts = statistics.quantiles(waits, n=100)
    return Latency(len(waits), *(round(cuts[percent - 1], 1) for percent in (50, 95, 99)))
