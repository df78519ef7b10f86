"""The scorers of a worker process. Only tasks import this, and only when they run."""

import threading
import time
from functools import lru_cache

from scoring.encoder import Encoder, find_encoder
from scoring.features import extractor
from scoring.model import Model, bundled_model
from scoring.scorer import Scorer
from synonyms.models import Refit

FETCH_AGAIN_SECONDS = 600


class _Fetcher:
    """Downloads the encoder in the background, while the offline model keeps learners from waiting."""

    def __init__(self) -> None:
        self._encoder: Encoder | None = None
        self._thread: threading.Thread | None = None
        self._started = 0.0

    def encoder(self, *, wait: bool) -> Encoder | None:
        if self._thread is None:
            self._encoder = self._encoder or find_encoder(download=False)
        if self._encoder is None:
            due = time.monotonic() - self._started > FETCH_AGAIN_SECONDS
            if self._thread is None or (due and not self._thread.is_alive()):
                self._thread, self._started = (
                    threading.Thread(target=self._fetch, daemon=True),
                    time.monotonic(),
                )
                self._thread.start()
            self._thread.join(None if wait else 0)
        return self._encoder

    def _fetch(self) -> None:
        self._encoder = find_encoder()


_fetcher = _Fetcher()
_loading = threading.Lock()  # the warm-up runs beside the first job, and two copies would double the memory


@lru_cache(maxsize=8)
def _model(version: str) -> Model:
    if not version:
        return bundled_model()
    content = Refit.objects.filter(version=version).values_list("content", flat=True)[0]
    return Model.from_bytes(bytes(content), version)


def scorer(version: str, *, wait: bool = False) -> Scorer:
    """`version` is a refit's, or "" for the bundled model. With `wait`, a download is seen to its end."""
    with _loading:
        encoder = _fetcher.encoder(wait=wait)
        extractor()
        return Scorer(_model(version), encoder)
