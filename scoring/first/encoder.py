"""Format 1's sentence-embedding model, run through ONNX Runtime."""

import os
from functools import lru_cache
from pathlib import Path

import numpy as np

from scoring.lexicon.vectors import unit

MOST_TOKENS = 24  # as when those models were fitted


class Embedder:
    """Turns short texts into vectors. `encode` remembers the latest ones."""

    def __init__(self, tokenizer: Path, model: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or the import alone reports to its maker
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # for builds that do not read the variable
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts are short, and the other cores are serving pages
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        self._session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
        self.encode = lru_cache(maxsize=5000)(self._encode)

    def _encode(self, *texts: str) -> np.ndarray:
        """A unit vector for each text. A batch saves time by reading the weights only once."""
        rows = [self._tokenizer.encode(text, padding=None).ids for text in texts]
        rows = [[*tokens[: MOST_TOKENS - 1], end] for *tokens, end in rows]
        lengths = np.array([len(row) for row in rows])
        mask = (np.arange(lengths.max()) < lengths[:, None]).astype(np.int64)
        ids = np.zeros_like(mask)
        ids[mask == 1] = np.concatenate(rows)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return unit(self._session.run(None, inputs)[0].sum(axis=1, where=mask[..., None] == 1))
