"""Throw-away servers on loopback, for benchmarks and tests. Each can be killed and started again."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import httpx
import psutil


class NotInstalled(Exception):
    pass


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition: Callable[[], object], what: str, seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds:g} seconds for {what}.")
        time.sleep(0.05)


def _program(name: str) -> str:
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob(f"*/bin/{name}")))
    if found := shutil.which(name) or shutil.which(name, path="/usr/sbin") or (debian and debian[-1]):
        return found
    raise NotInstalled(f"{name} is not installed")


class Server:
    """A process and its descendants, with a folder of its own. As a context manager it cleans up both."""

    def __init__(self, command: Sequence[str] = (), env: Mapping[str, str] | None = None) -> None:
        self.command, self.env = list(command), dict(env or {})
        self.folder = Path(tempfile.mkdtemp(prefix="melil-server-"))
        self.user: str | None = None
        self.process: subprocess.Popen[bytes] | None = None

    @property
    def output(self) -> str:
        return (self.folder / "output").read_text()

    def is_ready(self) -> bool:
        return True

    def start(self) -> Self:
        with (self.folder / "output").open("ab") as log:
            process = self.process = subprocess.Popen(
                self.command, env=self.environment(), cwd=self.folder, user=self.user, stdout=log, stderr=log
            )
        wait_until(lambda: process.poll() is not None or self.is_ready(), self.command[0])
        if process.poll() is not None:
            raise RuntimeError(f"{self.command} stopped:\n{self.output}")
        return self

    def environment(self) -> dict[str, str]:
        own = ("MELIL_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
        return {name: value for name, value in os.environ.items() if not name.startswith(own)} | self.env

    def family(self) -> list[psutil.Process]:
        if self.process is None or self.process.poll() is not None:
            return []
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def kill(self) -> None:
        """As a power cut would: no process gets to tidy up."""
        if self.process is None or self.process.poll() is not None:
            return
        psutil.Process(self.process.pid).suspend()  # or it might start a child that outlives it
        family = self.family()
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        self.process.wait()
        wait_until(lambda: not any(map(is_running, family)), "the processes to end")

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


def is_running(process: psutil.Process) -> bool:
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


class Postgres(Server):
    """With Postgres's own defaults, so every commit is synced."""

    def __init__(self) -> None:
        initdb, postgres = _program("initdb"), _program("postgres")
        super().__init__()
        if os.geteuid() == 0:  # which Postgres refuses
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
        self.port = free_port()
        self.command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        setup = [initdb, "-D", "data", "-U", "melil", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(setup, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def is_ready(self) -> bool:
        return subprocess.call([_program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]) == 0

    def new_database(self) -> str:
        name = f"melil_{time.time_ns()}"
        subprocess.run(
            [_program("createdb"), "-h", "127.0.0.1", "-p", str(self.port), "-U", "melil", name], check=True
        )
        return f"postgres://melil@127.0.0.1:{self.port}/{name}"


class PgBouncer(Server):
    """In transaction mode, with a small pool. It wipes a session after each transaction, so that whatever
    relies on one fails every time and not just under load."""

    def __init__(self, postgres: Postgres) -> None:
        super().__init__([_program("pgbouncer"), "pgbouncer.ini"])
        self.postgres, self.port, self.user = postgres, free_port(), postgres.user
        if self.user:
            shutil.chown(self.folder, self.user)
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=melil\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 3\nserver_reset_query_always = 1\n"
        )

    def is_ready(self) -> bool:
        return is_listening(self.port)

    def new_database(self) -> str:
        return self.postgres.new_database().replace(f":{self.postgres.port}/", f":{self.port}/")


class Redis(Server):
    """It keeps nothing on disk, so a restart empties it. Given a certificate, it speaks only TLS."""

    def __init__(self, certificate_and_key: Path | None = None) -> None:
        self.port = free_port()
        self.url = f"{'rediss' if certificate_and_key else 'redis'}://127.0.0.1:{self.port}/0"
        flags = ["--port", str(self.port)]
        if file := certificate_and_key:
            flags = ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            flags += ["--tls-cert-file", str(file), "--tls-key-file", str(file)]
        super().__init__([_program("redis-server"), "--bind", "127.0.0.1", "--save", "", *flags])

    def is_ready(self) -> bool:
        return is_listening(self.port)


MELIL = (sys.executable, "-m", "tutor_site")


class Site(Server):
    """`melil serve`, on SQLite unless `env` names a database."""

    def __init__(
        self, *flags: str, env: Mapping[str, str] | None = None, melil: Sequence[str] = MELIL
    ) -> None:
        self.melil, self.port = melil, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__([*melil, "serve", "--port", str(self.port), *flags], env)
        self.env.setdefault("MELIL_DATA_DIR", str(self.folder / "data"))

    def is_ready(self) -> bool:
        try:
            return is_listening(self.port) and self.health()["database"] == "up"
        except httpx.TransportError:
            return False

    def health(self) -> Any:
        # Loading the certificates, which plain HTTP does not need, would take longer than the request.
        return httpx.get(f"{self.url}/healthz", timeout=60, trust_env=False, verify=False).json()

    def run(self, *arguments: str | Path) -> str:
        """Run a command on this site's data, and return what it prints."""
        done = subprocess.run(
            [*self.melil, *arguments],
            env=self.environment(),
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def call(self, function: str, *arguments: Any, **options: Any) -> Any:
        """Run a function of `benchmarks.staging` on this site's data."""
        call = f"staging.{function}(*{arguments!r}, **{options!r})"
        program = f"import json; from benchmarks import staging; print(json.dumps({call}))"
        return json.loads(self.run("shell", "--no-imports", "-c", program))

    def worker(self, *flags: str) -> Server:
        return Server([*self.melil, "worker", *flags], self.env)
