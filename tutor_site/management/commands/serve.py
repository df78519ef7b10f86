import multiprocessing
import os
import socket
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.db import connection
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from cards.errors import InputError
from cards.store import store_bundled
from jobs.models import QUEUES
from synonyms.commands import check_embeddings
from tutor_site import environment
from tutor_site.accounts.first_admin import first_admin_path
from tutor_site.open_files import MOST_CONNECTIONS, make_room
from tutor_site.processes import load_site, workers
from tutor_site.reach import own_hosts

# A browser may hold six connections, so with less room than this a few classes' idle ones could fill it.
_ROOM_FOR_IDLE_CONNECTIONS = 2000
_LOOPBACK = ("127.0.0.1", "::1")


class Command(BaseCommand):
    help = "Start the site and its workers"
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="(default: %(default)s)")
        parser.add_argument(
            "--processes", type=int, help="web processes (default: 1 on SQLite, else one a core, to 4)"
        )
        parser.add_argument(
            "--threads", type=int, default=6, help="in each web process (default: %(default)s)"
        )
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to `melil worker`")

    def handle(
        self, *, host: str, port: int, processes: int | None, threads: int, no_worker: bool, **_: Any
    ) -> None:
        if processes is None:
            processes = 1 if connection.vendor == "sqlite" else min(os.cpu_count() or 1, 4)
        if min(processes, threads) < 1 or not 0 < port < 65536:
            raise InputError("--processes and --threads must be above 0, and --port from 1 to 65535.")
        check_embeddings()
        address = _free_address(host, port)
        if (room := make_room(threads)) < threads:
            raise InputError("Too few open files are allowed. Raise `ulimit -n`, or lower --threads.")
        if address not in _LOOPBACK and not settings.PUBLIC_URL:
            self._open_to_network(host, address, port)
        store_bundled()
        self._greet(address, port)
        connection.close()

        multiprocessing.set_start_method(
            "spawn", force=True
        )  # a fork would copy this process's threads' locks
        server = Granian(
            "tutor_site.wsgi:application",
            address=address,
            port=port,
            interface=Interfaces.WSGI,
            http=HTTPModes.http1,
            workers=processes,
            blocking_threads=threads,
            backlog=MOST_CONNECTIONS,
            backpressure=room,
            http1_settings=HTTP1Settings(keep_alive=room >= _ROOM_FOR_IDLE_CONNECTIONS),
            respawn_failed_workers=True,
            respawn_interval=0.5,
            workers_kill_timeout=3,
            log_level=LogLevels.error,
        )
        with workers(() if no_worker else QUEUES):
            server.serve(target_loader=load_site)

    def _greet(self, address: str, port: int) -> None:
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        site = settings.PUBLIC_URL or f"http://{_bracketed(local)}:{port}"
        self.stdout.write(f"Melil is at {site}/ (Ctrl-C stops it)")
        if path := first_admin_path():
            self.stdout.write(f"Create the first admin at {site}{path}")
        self.stdout.flush()

    def _open_to_network(self, host: str, address: str, port: int) -> None:
        if settings.DEBUG:
            raise InputError(environment.NO_DEBUG)
        everywhere = address in ("0.0.0.0", "::")
        hosts = own_hosts() if everywhere else [_bracketed(address), _bracketed(host), *own_hosts()]
        os.environ[environment.NETWORK_HOSTS] = " ".join(hosts)  # the web processes have yet to start
        shown = next(name for name in hosts if not everywhere or not name.startswith(("127.", "[")))
        self.stderr.write(
            f"Your network reaches it at http://{shown}:{port}/, without TLS. "
            "For a real study, or any other address, set MELIL_PUBLIC_URL."
        )


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _free_address(host: str, port: int) -> str:
    """The server would share a port with another of its kind, so check first that nobody listens there."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        socket.create_server(address, family=family).close()
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None
    return str(address[0])
