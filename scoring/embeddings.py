"""The files of the language model that a scorer may use: where they are, and fetching them.

It imports nothing heavy.
"""

import hashlib
import logging
import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from scoring.errors import ScoringError

logger = logging.getLogger(__name__)

SETTING = "MELIL_EMBEDDINGS"  # a folder that holds a model's files, or "off"


class HubModel(NamedTuple):
    """A model on Hugging Face, as it was when a scorer was fitted with it.

    revision: the repository's commit.
    files: the SHA-256 of its tokenizer, and of its weights.
    packages: those that run it.
    """

    repository: str
    revision: str
    files: dict[str, str]
    megabytes: int
    packages: tuple[str, ...]


INFERENCE = HubModel(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    {
        "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        "model.safetensors": "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
    290,
    ("tokenizers",),
)
EMBEDDING = HubModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    },
    90,
    ("onnxruntime", "tokenizers"),
)
FORMAT = 2  # of the scoring models that are fitted now
BY_FORMAT = {1: EMBEDDING, FORMAT: INFERENCE}


def find_files(model: HubModel = INFERENCE) -> list[Path] | None:
    """From the folder that the user names, else from Hugging Face's local cache. It never downloads."""
    if (setting := os.environ.get(SETTING)) and setting.lower() != "off":
        return _in_folder(Path(setting), model)
    if obstacle(model):
        return None
    cached = [_cached(model, name) for name in model.files]
    return list(filter(None, cached)) if all(cached) else None


def obstacle(model: HubModel = INFERENCE) -> str:
    """Why a download would not help this installation, or "" if it would."""
    if setting := os.environ.get(SETTING):
        return f"{SETTING} is set to {setting}"
    return _lacking(*model.packages, "huggingface_hub")


def download(model: HubModel = INFERENCE) -> None:
    """Only for someone who asked: nothing that a learner does leads here."""
    repository = model.repository
    if find_files(model):
        return
    if cause := obstacle(model):
        raise ScoringError(f"{repository} cannot be used, because {cause}.")
    logger.warning("Fetching %s (%d MB) from Hugging Face. This happens once.", repository, model.megabytes)
    for name in (name for name in model.files if not _cached(model, name)):
        try:  # forced, so that a damaged copy is replaced
            _hub().hf_hub_download(
                repository, name, revision=model.revision, token=False, force_download=True
            )
        except Exception as error:  # the hub's client and its HTTP library share no family of errors
            raise ScoringError(
                f"{repository} could not be fetched ({type(error).__name__}). Check the connection."
            ) from error
        if not _cached(model, name):
            raise ScoringError(f"{name} of {repository} arrived with the wrong checksum, and is not used.")


def _home(folder: Path, model: HubModel) -> Path | None:
    """Where its weights are: in a folder of its own name inside this one, or in this one itself."""
    *_, weights = model.files
    places = (folder / model.repository.partition("/")[2], folder)
    return next((place for place in places if os.access(place / weights, os.F_OK)), None)


def _in_folder(folder: Path, model: HubModel) -> list[Path] | None:
    """None if the folder has only another format's model."""
    home = _home(folder, model)
    if home is None and any(_home(folder, other) for other in BY_FORMAT.values()):
        return None
    paths = {name: (home or folder) / name for name in model.files}
    if not os.access(folder, os.R_OK):
        fault = "which does not exist or cannot be read"
    elif missing := [name for name, path in paths.items() if not os.access(path, os.F_OK)]:
        fault = f"which lacks {' and '.join(missing)}"
    elif changed := [name for name, path in paths.items() if not _is_intact(path, model.files[name])]:
        fault = f"which has a changed or unreadable {' and '.join(changed)}"
    elif cause := _lacking(*model.packages):
        fault = f"but {cause}"
    else:
        return list(paths.values())
    raise ScoringError(
        f"{SETTING} names {folder}, {fault}. Leave it unset, set it to off, "
        f"or name a folder with the files of {model.repository} at revision {model.revision[:8]}."
    )


def _lacking(*packages: str) -> str:
    return next((f"{name} is not installed" for name in packages if not find_spec(name)), "")


def _hub() -> ModuleType:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read on import
    import huggingface_hub

    return huggingface_hub


def _cached(model: HubModel, name: str) -> Path | None:
    found = _hub().try_to_load_from_cache(model.repository, name, revision=model.revision)
    return Path(found) if isinstance(found, str) and _is_intact(Path(found), model.files[name]) else None


def _is_intact(path: Path, checksum: str) -> bool:
    try:
        return _checksum(path, path.stat().st_mtime_ns) == checksum
    except OSError:
        return False


@lru_cache(maxsize=8)
def _checksum(path: Path, modified: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
