"""The embedding model's files: where they are, and fetching them. It imports nothing heavy."""

import hashlib
import logging
import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from scoring.errors import ScoringError

logger = logging.getLogger(__name__)

# What the bundled model was fitted with: the repository's commit, and the SHA-256 of each file there.
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}
SETTING = "MELIL_EMBEDDINGS"  # a folder that holds FILES, or "off"


def find_files() -> list[Path] | None:
    """From the folder that the user names, else from Hugging Face's local cache. It never downloads."""
    if (setting := os.environ.get(SETTING)) and setting.lower() != "off":
        return _in_folder(Path(setting))
    if obstacle():
        return None
    cached = [_cached(name) for name in FILES]
    return list(filter(None, cached)) if all(cached) else None


def obstacle() -> str:
    """Why a download would not help this installation, or "" if it would."""
    if setting := os.environ.get(SETTING):
        return f"{SETTING} is set to {setting}"
    return _lacking("onnxruntime", "tokenizers", "huggingface_hub")


def download() -> None:
    """Only for someone who asked: nothing that a learner does leads here."""
    if find_files():
        return
    if cause := obstacle():
        raise ScoringError(f"{REPOSITORY} cannot be used, because {cause}.")
    logger.warning("Fetching %s (90 MB) from Hugging Face. This happens once.", REPOSITORY)
    for name in (name for name in FILES if not _cached(name)):
        try:  # forced, so that a damaged copy is replaced
            _hub().hf_hub_download(REPOSITORY, name, revision=REVISION, token=False, force_download=True)
        except Exception as error:  # the hub's client and its HTTP library share no family of errors
            raise ScoringError(
                f"{REPOSITORY} could not be fetched ({type(error).__name__}). Check the connection."
            ) from error
        if not _cached(name):
            raise ScoringError(f"{name} of {REPOSITORY} arrived with the wrong checksum, and is not used.")


def _in_folder(folder: Path) -> list[Path]:
    if not os.access(folder, os.R_OK):
        fault = "which does not exist or cannot be read"
    elif missing := [name for name in FILES if not os.access(folder / name, os.F_OK)]:
        fault = f"which lacks {' and '.join(missing)}"
    elif changed := [name for name in FILES if not _is_intact(folder / name, name)]:
        fault = f"which has a changed or unreadable {' and '.join(changed)}"
    elif cause := _lacking("onnxruntime", "tokenizers"):
        fault = f"but {cause}"
    else:
        return [folder / name for name in FILES]
    raise ScoringError(
        f"{SETTING} names {folder}, {fault}. Leave it unset, set it to off, "
        f"or name a folder with the files of {REPOSITORY} at revision {REVISION[:8]}."
    )


def _lacking(*packages: str) -> str:
    return next((f"{name} is not installed" for name in packages if not find_spec(name)), "")


def _hub() -> ModuleType:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read on import
    import huggingface_hub

    return huggingface_hub


def _cached(name: str) -> Path | None:
    found = _hub().try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
    return Path(found) if isinstance(found, str) and _is_intact(Path(found), name) else None


def _is_intact(path: Path, name: str) -> bool:
    try:
        return _checksum(path, path.stat().st_mtime_ns) == FILES[name]
    except OSError:
        return False


@lru_cache(maxsize=8)
def _checksum(path: Path, modified: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
