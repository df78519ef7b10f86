"""Parameters that come with Melil, so that a new deck has a model before its first learner."""

import json
import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from models_pkt.errors import ModelError
from models_pkt.events import KINDS, Observations
from models_pkt.lexicon import DeckLike, Lexicon
from models_pkt.personal.layout import layout_of
from models_pkt.personal.model import REVISION, PersonalModel
from models_pkt.personal.parameters import PersonalParameters

# Sessions name the release they plan with, so a new one is a new file beside the old.
RELEASE = 1
CREDIT = (
    "Fitted to 120 learners of Renduchintala, Koehn and Eisner (2017), "
    "Knowledge Tracing in Sequential Learning of Inflected Vocabulary."
)
_MARKED_EVENTS = 20  # the shipped file's marks were made with it


def starter(deck: DeckLike, release: int = RELEASE) -> PersonalModel:
    """The model of a deck that nobody has studied yet. Only the paper's deck has a starting state."""
    return _starter(Lexicon.of(deck), release)


def was_fitted_on_any(deck: Lexicon, learners: Sequence[Observations]) -> bool:
    known = set(_stored(RELEASE)["learners"])
    return any(_mark(deck, history) in known for history in learners)


def file_of(release: int) -> Path:
    return Path(__file__).with_name(f"shipped-{release}.json")


def as_json(model: PersonalModel, learners: Sequence[Observations]) -> str:
    """The contents of a release's file."""
    contents = {
        "revision": REVISION,
        "credit": CREDIT,
        "deck": _checksum(model.deck.items),
        "learners": sorted(_mark(model.deck, history) for history in learners),
        **{name: part.astype(float).round(4).tolist() for name, part in model.parameters._asdict().items()},
    }
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in contents.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


@lru_cache(maxsize=8)
def _starter(deck: Lexicon, release: int) -> PersonalModel:
    stored = _stored(release)
    if stored["deck"] != _checksum(deck.items):
        stored = stored | {"hunches": np.zeros(layout_of(deck).hunch_count)}
    parameters = PersonalParameters(
        *(np.array(stored[part], np.float32) for part in PersonalParameters._fields)
    )
    return PersonalModel(deck, parameters, np.zeros(len(KINDS)), penalty=0)


@cache
def _stored(release: int) -> dict[str, Any]:
    if not file_of(release).is_file():
        raise ModelError(f"This Melil does not have release {release} of the shipped parameters.")
    return json.loads(file_of(release).read_text(encoding="utf-8"))


def _mark(deck: Lexicon, history: Observations) -> int:
    """Tells a learner by the phrases they drew, whatever their id or the order of the deck."""
    return _checksum([(deck.answers[event.answer], event.kind) for event in history[:_MARKED_EVENTS]])


def _checksum(value: object) -> int:
    return zlib.crc32(json.dumps(value).encode())
