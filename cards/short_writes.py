"""Long work as a series of short transactions. SQLite has one writer at a time, and answers come first."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

# A writer that waits for SQLite tries again within 25 ms at first, and later only every 100 ms.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.03, 0.11  # seconds


class ShortWrites:
    """After each of its transactions, others get as long as that took. Work done between them counts."""

    def __init__(self) -> None:
        self._next_at = 0.0

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """Keep it to some tens of milliseconds. Inside another transaction it is only a part of that."""
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(max(self._next_at - time.monotonic(), 0))
        began = time.monotonic()
        with transaction.atomic():
            yield
        ended = time.monotonic()
        self._next_at = ended + min(max(ended - began, _SHORTEST_PAUSE), _LONGEST_PAUSE)
