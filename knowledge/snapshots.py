"""Storing a learner's state. What is stored is derived from the log, so losing it costs only time."""

import io
from contextlib import suppress
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from django.db import OperationalError, transaction
from django.db.models import F
from django.utils import timezone

from knowledge.models import StateSnapshot
from knowledge.serving import ServedModel
from models_pkt.recall.model import RecallModel
from students.models import Session

# Raise it when the arrays change, or what a replay makes of the same log with the same parameters.
FORMAT = 2
_MOST_KEPT = 4  # of one history: for a learner, their teacher, an old sitting's page and a replay


class Shelf:
    """The place of the snapshot of the history that begins with a session, on a deck version and a model."""

    def __init__(self, first_session: int, deck_version: int, direction: str, served: ServedModel) -> None:
        """A session whose trials ask both ways round may begin two histories."""
        self._first_session = first_session
        self._key = {
            "first_session_id": first_session,
            "deck_version_id": deck_version,
            "model": f"{served.name} {direction[0]}{_checksum(served.model.recall):08x}",
        }

    def load(self) -> dict[str, np.ndarray]:
        found = StateSnapshot.objects.filter(
            **self._key, format=FORMAT, began_at=F("first_session__started_at")
        )
        for stored in found.values_list("arrays", flat=True):
            with np.load(io.BytesIO(stored)) as arrays:
                return dict(arrays)
        return {}

    def store(self, arrays: dict[str, np.ndarray]) -> None:
        """Or not, if the database is busy. Of two at once either may stay, since each says what it read."""
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **arrays)
        fields: dict[str, Any] = {"format": FORMAT, "arrays": file.getvalue(), "stored_at": timezone.now()}
        with suppress(OperationalError), transaction.atomic():
            # An erasure locks the sessions, so no snapshot is written behind it.
            first = Session.objects.select_for_update(skip_locked=True).filter(pk=self._first_session)
            fields["began_at"] = first.values_list("started_at", flat=True).first()
            if fields["began_at"] and not StateSnapshot.objects.filter(**self._key).update(**fields):
                StateSnapshot.objects.create(**self._key, **fields)
                own = StateSnapshot.objects.filter(first_session=self._first_session).order_by("-stored_at")
                StateSnapshot.objects.filter(
                    pk__in=list(own.values_list("pk", flat=True)[_MOST_KEPT:])
                ).delete()


@lru_cache(maxsize=16)
def _checksum(model: RecallModel) -> int:
    """A later release may find other parts in the same deck, under the same model's name."""
    return crc32(b"".join(each.tobytes() for each in (*model.parameters, model.parts.of_item)))
