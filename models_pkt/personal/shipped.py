"""Parameters that come with Melil, so that a new deck has a model before its first learner.

Release 1 holds the associations, and release 2 adds recall to them. Sessions name the release that they plan
with, so a new one is a new file beside the old.
"""

import json
import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from models_pkt.associations.layout import layout_of
from models_pkt.associations.model import AssociationModel
from models_pkt.associations.parameters import AssociationParameters
from models_pkt.errors import ModelError
from models_pkt.events import KINDS, Observations
from models_pkt.lexicon import DeckLike, Lexicon
from models_pkt.personal.model import PersonalModel
from models_pkt.recall.model import RecallModel, RecallParameters

RELEASE = 2
TIMELESS_RELEASE = 1
_MARKED_EVENTS = 20  # the shipped files' marks were made with it


def starter(deck: DeckLike, release: int = RELEASE) -> PersonalModel:
    """The model of a deck that nobody here has studied yet. The paper's deck has parameters of its own."""
    lexicon = Lexicon.of(deck)
    return _starter(lexicon, lexicon.endings, release)


def was_fitted_on_any(deck: Lexicon, learners: Sequence[Observations]) -> bool:
    known = set(_stored(RELEASE)["learners"])
    return any(mark(deck, history) in known for history in learners)


def mark(deck: Lexicon, history: Observations) -> int:
    """Tells a learner by the phrases they drew, whatever their id or the order of the deck."""
    return _checksum([(deck.answers[event.answer], event.kind) for event in history[:_MARKED_EVENTS]])


def file_of(release: int) -> Path:
    return Path(__file__).with_name(f"shipped-{release}.json")


@lru_cache(maxsize=16)
def _starter(deck: Lexicon, endings: tuple[str, ...], release: int) -> PersonalModel:
    first, stored = _stored(TIMELESS_RELEASE), _stored(max(release, TIMELESS_RELEASE + 1))
    is_papers = len(deck.items) == len(stored["paper"]["ease"]) and first["deck"] == _checksum(deck.items)
    if not is_papers:
        first = first | {"hunches": np.zeros(layout_of(deck).hunch_count)}
    parameters = AssociationParameters(
        *(np.array(first[part], np.float32) for part in AssociationParameters._fields)
    )
    own = stored["any"] | (stored["paper"] if is_papers else {"ease": np.zeros((len(deck.items), 2))})
    return PersonalModel(
        RecallModel(deck, RecallParameters(*(np.array(own[part]) for part in RecallParameters._fields))),
        AssociationModel(deck, parameters, np.zeros(len(KINDS)), penalty=0),
        None if release == TIMELESS_RELEASE else np.array(own["trust"]),
    )


@cache
def _stored(release: int) -> dict[str, Any]:
    if not file_of(release).is_file():
        raise ModelError(f"This Melil does not have release {release} of the shipped parameters.")
    return json.loads(file_of(release).read_text(encoding="utf-8"))


def _checksum(value: object) -> int:
    return zlib.crc32(json.dumps(value).encode())
