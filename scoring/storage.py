"""Reading the arrays of a scoring model's file, in bounded memory. Nothing in it is run."""

import io
import math
import zipfile

import numpy as np

LARGEST_FILE = 50 * 2**20  # unpacked; a model with as many examples as one may have takes 6 MB
_LONGEST_TEXT = 100_000  # bytes; the header, which is the only text, takes about 3,000


def read_arrays(content: bytes) -> dict[str, np.ndarray]:
    """Of an `.npz`. Unlike NumPy's reader, it checks each size that the file claims before reserving it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.filelist) > LARGEST_FILE:
            raise ValueError("too large")
        return {member.filename.removesuffix(".npy"): _array(archive, member) for member in archive.filelist}


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    # Only these methods stop unpacking at the size that is asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("another compression")
    with archive.open(member) as packed:
        stream = io.BytesIO(packed.read(member.file_size))
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    most = {"f": member.file_size, "i": member.file_size, "U": _LONGEST_TEXT}[dtype.kind]
    if math.prod(shape) * max(dtype.itemsize, 1) > most:
        raise ValueError("larger than its file")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)
