"""The child processes of `serve` and `worker`: restarted when they die, and never left behind."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from importlib import import_module
from multiprocessing.process import BaseProcess
from typing import Any, cast

import django
from django.conf import settings

logger = logging.getLogger(__name__)


@contextmanager
def workers(queues: Sequence[str]) -> Iterator[None]:
    """Keeps one worker process running for each entry, for as long as the block lasts."""
    children = [_start_worker(queue) for queue in queues]
    stopping = threading.Event()

    def restart_the_dead() -> None:
        while not stopping.wait(1):
            for index, child in enumerate(children):
                if not child.is_alive():
                    logger.warning(
                        "A %s worker stopped (%s); starting another", queues[index], child.exitcode
                    )
                    children[index] = _start_worker(queues[index])

    watcher = threading.Thread(target=restart_the_dead, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        # No grace is needed: a job that is cut short runs again when its lease ends.
        for child in children:
            child.kill()
            child.join()


def load_site(target: str) -> Callable[..., Any]:
    """Runs in each web process."""
    _end_with_parent()
    from tutor_site.wsgi import application

    import_module(settings.ROOT_URLCONF)
    gc.freeze()  # or each full collection would stop all answers while it walks the program itself
    return partial(in_one_piece, application)


def in_one_piece(application: Callable[..., Any], *request: Any) -> Iterable[bytes]:
    """Granian sends a list at once. Anything else it streams, with a hand-over between threads per piece."""
    response = application(*request)
    if response.streaming:
        return cast(Iterable[bytes], response)
    with closing(response):
        return [response.content]


def _start_worker(queue: str) -> BaseProcess:
    child = multiprocessing.get_context("spawn").Process(target=_work, args=[queue], name=f"{queue} worker")
    child.start()
    return child


def _work(queue: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which stops us
    _end_with_parent()
    django.setup()
    from jobs.worker import work

    work(queue)


def _end_with_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
