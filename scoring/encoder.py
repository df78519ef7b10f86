"""Loading the language model that a scoring model's format uses."""

import logging
from functools import lru_cache
from pathlib import Path

from scoring import embeddings
from scoring.entailment import Entailer
from scoring.errors import ScoringError
from scoring.first.encoder import Embedder

logger = logging.getLogger(__name__)

Encoder = Entailer | Embedder


def find_encoder(model_format: int = embeddings.FORMAT, *, download: bool = True) -> Encoder | None:
    """None if it cannot be had. A `MELIL_EMBEDDINGS` that names a wrong folder raises `ScoringError`."""
    model = embeddings.BY_FORMAT[model_format]
    if download and not embeddings.obstacle(model):
        try:
            embeddings.download(model)
        except ScoringError as error:
            logger.warning("%s The offline model will score.", error)
    files = embeddings.find_files(model)
    return _load(Entailer if model is embeddings.INFERENCE else Embedder, *files) if files else None


@lru_cache(maxsize=len(embeddings.BY_FORMAT))
def _load(kind: type[Encoder], tokenizer: Path, weights: Path) -> Encoder | None:
    try:
        return kind(tokenizer, weights)
    except ImportError as error:  # installed, but without a system library that it needs
        logger.warning("The language model cannot run here: %s", error)
        return None
