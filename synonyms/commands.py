"""What commands that score, or that start workers, share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from cards.errors import InputError
from cards.tables import open_file
from scoring import embeddings
from scoring.errors import ScoringError
from synonyms.files import ENCODING

if TYPE_CHECKING:
    from scoring.scorer import Scorer


def add_shared_arguments(parser: CommandParser) -> None:
    parser.add_argument("--model", metavar="FILE", help="a refitted model; default: the bundled one")
    parser.add_argument("--offline", action="store_true", help="do without the language model")
    parser.add_argument("--encoding", default=ENCODING, help="of the CSV file; default: UTF-8")


def load_scorer(options: dict[str, Any]) -> "Scorer":
    from scoring.encoder import find_encoder
    from scoring.model import ScoringModel, bundled_model
    from scoring.scorer import Scorer
    from scoring.storage import LARGEST_FILE

    if path := options["model"]:
        with open_file(path) as stream:
            model = ScoringModel.from_bytes(stream.read(LARGEST_FILE), path)
    else:
        model = bundled_model()
    return Scorer(model, None if options["offline"] else find_encoder(model.format))


@contextmanager
def plain_errors(about: str = "") -> Iterator[None]:
    try:
        yield
    except ScoringError as error:
        raise InputError(f"{about}: {error}" if about else str(error)) from error


@plain_errors()
def check_embeddings() -> None:
    """Refuses a `MELIL_EMBEDDINGS` under which every score would fail."""
    if os.environ.get(embeddings.SETTING):
        for model in embeddings.BY_FORMAT.values():
            embeddings.find_files(model)
