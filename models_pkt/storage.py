"""The model file: a zip of `model.json` (with the deck) and plain `.npy` arrays. Nothing in it is run."""

import io
import json
import math
import zipfile
from os import PathLike
from typing import IO, Any

import numpy as np

from models_pkt.errors import ModelError

File = str | PathLike[str] | IO[bytes]

FORMAT = "melil-model"
VERSION = 1
# The largest deck that Melil imports is 30 MB of text, with 20,000 items of 50 answers and 50 tags each.
MOST_HEADER_BYTES = 48 * 2**20
MOST_HEADER_VALUES = 2_500_000  # each takes about 100 bytes once parsed, however short its text
MOST_ARRAY_BYTES = 128 * 2**20  # the largest model, RNG+CM on a million features, has 84 MB
_HEADER = "model.json"


def write(file: File, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    header = {"format": FORMAT, "version": VERSION} | header
    contents = {_HEADER: json.dumps(header, ensure_ascii=False, allow_nan=False).encode()}
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        contents[f"{name}.npy"] = buffer.getvalue()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in contents.items():
            # A bare ZipInfo carries no clock, so equal fits give equal files.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def read(file: File) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and the arrays. Damage raises whatever the zip, JSON and array readers raise."""
    with zipfile.ZipFile(file) as archive:
        header = _header(archive)
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        if sum(member.file_size for member in members) > MOST_ARRAY_BYTES:
            raise ModelError(f"A model file's arrays may unpack to at most {MOST_ARRAY_BYTES // 2**20} MB.")
        return header, {
            each.filename.removesuffix(".npy"): _array(_unpack(archive, each)) for each in members
        }


def _header(archive: zipfile.ZipFile) -> dict[str, Any]:
    if (member := archive.getinfo(_HEADER)).file_size > MOST_HEADER_BYTES:
        raise ModelError(f"A model file's deck may unpack to at most {MOST_HEADER_BYTES // 2**20} MB.")
    content = _unpack(archive, member)
    if sum(map(content.count, b"[{,")) > MOST_HEADER_VALUES:
        raise ModelError(f"A model file's deck may hold at most {MOST_HEADER_VALUES:,} values.")
    header: dict[str, Any] = json.loads(content)
    if header["format"] != FORMAT:
        raise ValueError("another format")
    if header["version"] != VERSION:
        raise ModelError(
            f"This model file has format version {str(header['version'])[:20]}, and this Melil reads "
            f"{VERSION}. Upgrade Melil, or fit the model again."
        )
    return header


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # A member may understate its size. Only these methods stop unpacking at the size that is asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("another compression")
    with archive.open(member) as stream:
        return stream.read(member.file_size)


def _array(content: bytes) -> np.ndarray:
    # NumPy reserves what the header claims before it reads, so the claim is checked first.
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype not in (np.float32, np.float64) or math.prod(shape) * dtype.itemsize > len(content):
        raise ValueError("not an array of numbers")
    array: np.ndarray = np.load(io.BytesIO(content), allow_pickle=False)
    if not np.isfinite(array).all():
        raise ValueError("not finite")
    return array
