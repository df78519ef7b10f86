"""The scorers of a worker process. Only tasks import this, and only when they run."""

import threading
from functools import lru_cache

from scoring.encoder import find_encoder
from scoring.errors import ScoringError
from scoring.model import ScoringModel, bundled_model
from scoring.scorer import Scorer
from synonyms.adoption import ScorerChoice
from synonyms.models import Refit

_loading = threading.Lock()  # the warm-up runs beside the first job, and two copies would double the memory


@lru_cache(maxsize=8)
def _model(version: str | None) -> ScoringModel:
    if not version:
        return bundled_model()
    content = Refit.objects.filter(version=version).values_list("content", flat=True)[0]
    return ScoringModel.from_bytes(bytes(content), version)


def scorer(choice: ScorerChoice) -> Scorer:
    with _loading:
        model = _model(choice.version)
        encoder = None if choice.embeddings is False else find_encoder(model.format, download=False)
        if choice.embeddings and not encoder:
            raise ScoringError("This study is scored with the language model, which this worker lacks.")
        model.method.load()
        return Scorer(model, encoder)
