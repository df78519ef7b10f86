"""A bot's mind for a study on this install. It reads its sessions, so it knows each card's item and sides."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from random import Random
from urllib.parse import urlsplit

from django.db import OperationalError, connection

from cards.play import Play
from cards.steps import Turn
from students.history import session_turns
from students.models import Session
from students.sessions.answers import find_session
from studies.bots.minds import Mind, Reply
from studies.bots.person import SimulatedPerson
from studies.bots.screens import SeenCard, SeenScreen
from studies.models import Study


class LocalMind(Mind):
    """A `SimulatedPerson` who has lived through all that the log holds of this bot, at the log's times."""

    _session: Session
    _play: Play
    _person: SimulatedPerson

    def __init__(self, reader: ThreadPoolExecutor, rng: Random) -> None:
        self._reader, self._rng, self._seed = reader, rng, rng.random()

    def begin(self, url: str) -> None:
        *earlier, (self._session, self._play) = self._reader.submit(_sessions_up_to, url).result()
        self._person = SimulatedPerson(self._play.setup.deck, Random(self._seed))
        self._person.rng = self._person.learner.rng = self._rng  # or each visit would have the same luck
        for _, play in (*earlier, (self._session, self._play)):
            for turn in play.turns:
                self._person.learn(turn, play.scene(turn))

    def respond(self, card: SeenCard) -> Reply:
        if not (waiting := self._session.card):
            return Reply("")
        scene = self._play.scene(waiting)
        response = self._person.respond(waiting, scene, self._session.active_at)
        return Reply(response, self._person.rating(waiting, scene))

    def learn(self, card: SeenCard, response: str, after: SeenScreen) -> None:
        self._session, turns = self._reader.submit(_since, self._session).result()
        self._play.extend(turns)
        for turn in turns:
            self._person.learn(turn, self._play.scene(turn))


def is_local(url: str) -> bool:
    # To ask SQLite would make a database.
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return False
    parts = urlsplit(url).path.split("/")
    try:
        return (Study.objects.filter(code__in=parts) | Study.objects.filter(preview_code__in=parts)).exists()
    except OperationalError:  # the site may be elsewhere, and this install's database switched off
        return False


@contextmanager
def local_minds() -> Iterator[Callable[[Random], Mind]]:
    """One thread reads for all of them, so that a thousand bots take one connection."""
    with ThreadPoolExecutor(1) as reader:
        try:
            yield lambda rng: LocalMind(reader, rng)
        finally:
            reader.submit(lambda: connection.close())


def _sessions_up_to(url: str) -> list[tuple[Session, Play]]:
    latest = Session.objects.get(token__in=urlsplit(url).path.split("/"))
    sessions = Session.objects.filter(learner=latest.learner_id, pk__lte=latest.pk).order_by("pk")
    return [(each, Play(each.setup, session_turns(each), each.script)) for each in sessions]


def _since(before: Session) -> tuple[Session, list[Turn]]:
    session = find_session(str(before.token))
    session.setup, session.script = before.setup, before.script
    return session, session_turns(session, before.step)
