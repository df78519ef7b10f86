"""Participants and learners on a bad line, who resend as the pages do until they hear back."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from random import Random
from typing import NamedTuple, TypeVar

from aiohttp import ClientError, ClientResponseError, ClientSession

from benchmarks.faults.ledger import Answer, Ledger
from benchmarks.learners import Learner, browser
from cards.kinds.flip import GRADES

T = TypeVar("T")
Request = Callable[[], Awaitable[object]]

AT_ONCE = 40
# Of answers. Undos and the starts of visits are fewer, so they are given more trouble.
DROPPED, REPEATED, DROPPED_OF_OTHERS = 0.05, 0.03, 0.3
UNDONE = 0.2  # after an answer in practice, and again after each undo
PATIENCE_SECONDS = 180


class Person(NamedTuple):
    """Somebody at their first card.

    Attributes:
        visits: Their names, or none for a sitting of practice.
    """

    label: str
    path: str
    visits: Sequence[str] = ()


class Bots:
    def __init__(self, url: str, people: Sequence[Person], seed: int, pause: float) -> None:
        self.url, self.people, self.seed, self.pause = url, people, seed, pause
        self.ledger = Ledger()
        self.seen: Counter[str] = Counter()

    async def finish_every_session(self) -> None:
        waiting = Random(self.seed).sample(self.people, len(self.people))

        async def take_turns() -> None:
            while waiting:
                person = waiting.pop()
                async with browser(self.url, timeout=30) as http:
                    await _Bot(self, person, http).take_part()

        async with asyncio.TaskGroup() as crowd:
            for _ in range(AT_ONCE):
                crowd.create_task(take_turns())


class _Bot:
    def __init__(self, crowd: Bots, person: Person, http: ClientSession) -> None:
        self.person, self.http, self.rng = person, http, Random(f"{crowd.seed}:{person.path}")
        self.ledger, self.seen, self.pause = crowd.ledger, crowd.seen, crowd.pause
        self.late: list[Request] = []  # copies that are still on their way

    async def take_part(self) -> None:
        path = self.person.path
        for number, visit in enumerate(self.person.visits or [""]):
            if number:
                path = await self._begin(visit, after=path)
            await self._play(Learner(self.http, path, self.rng), visit)
            self.seen["sessions_finished"] += 1
        await self._deliver_late()

    async def _begin(self, visit: str, after: str) -> str:
        """A finished session leads to the person's own page, which has the next visit's button."""
        own_page = await self._persist(partial(self._leads_to, "GET", after))
        await self._persist(partial(self._leads_to, "GET", own_page))
        begin = partial(self._leads_to, "POST", own_page, stage=visit)
        path = await self._send(begin, begin, DROPPED_OF_OTHERS, DROPPED_OF_OTHERS)
        self.seen["later_visits"] += 1
        return path

    async def _play(self, learner: Learner, visit: str) -> None:
        await self._persist(learner.open)
        standing: list[Answer] = []
        while not learner.done:
            await asyncio.sleep(self.rng.uniform(0, 2 * self.pause))
            answer = self.ledger.new_answer(self.person.label, visit, await self._respond(learner))
            given = answer.typed, answer.serial
            await self._send(partial(learner.answer, *given), partial(copy(learner).send, *given))
            self.ledger.acknowledged.add(answer)
            standing.append(answer)
            while standing and not visit and self.rng.random() < UNDONE:
                await self._undo(learner)
                self.ledger.undone.add(standing.pop())  # practice has no second attempts

    async def _respond(self, learner: Learner) -> str:
        if 'data-kind="FLIP"' not in learner.stage:
            return learner.choose()
        if "data-withheld" in learner.stage:
            await self._persist(partial(self._leads_to, "GET", f"{learner.path}?turned={learner.step}"))
        self.seen["flips"] += 1
        return self.rng.choice(GRADES)

    async def _undo(self, learner: Learner) -> None:
        undo = partial(self._leads_to, "POST", f"{learner.path}undo/{learner.step}/")
        if (led_to := await self._send(undo, undo, DROPPED_OF_OTHERS, DROPPED_OF_OTHERS)) != learner.path:
            raise RuntimeError(f"The undo at step {learner.step} was refused: {led_to.partition('?')[2]}")
        self.seen["undos"] += 1
        await self._persist(learner.open)

    async def _leads_to(self, method: str, path: str, **form: str) -> str:
        asked = self.http.request(
            method, path, data=form or None, allow_redirects=False, raise_for_status=True
        )
        async with asked as reply:
            await reply.read()
            return reply.headers.get("Location", path)

    async def _send(
        self,
        request: Callable[[], Awaitable[T]],
        same: Request,
        dropped: float = DROPPED,
        repeated: float = REPEATED,
    ) -> T:
        """`same` sends a copy and takes no notice of the reply: one before, or one after the next request."""
        if self.rng.random() < dropped:
            self.seen["replies_dropped"] += 1
            # At any point: before the server has read it, while it commits, or after its reply.
            with suppress(ClientError, TimeoutError):
                async with asyncio.timeout(self.rng.expovariate(1 / 0.02)):
                    await same()
        reply = await self._persist(request)
        await self._deliver_late()
        if self.rng.random() < repeated:
            self.late.append(same)
        return reply

    async def _deliver_late(self) -> None:
        while self.late:
            self.seen["late_repeats"] += 1
            await self._persist(self.late.pop())

    async def _persist(self, request: Callable[[], Awaitable[T]]) -> T:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                return await request()
            except ClientResponseError as error:
                if error.status != 503:
                    raise
                self.seen["retry_notices"] += 1
            except (ClientError, TimeoutError):
                self.seen["failed_connections"] += 1
            await asyncio.sleep(0.5)
        raise TimeoutError(f"A participant got no reply for {PATIENCE_SECONDS} seconds.")
