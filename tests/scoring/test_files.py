import io
import zipfile

import numpy as np
import pytest

from scoring.errors import ScoringError
from scoring.methods import CURRENT
from scoring.model import MOST_EXAMPLES, ScoringModel, bundled_model

MANY = MOST_EXAMPLES + 1


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def edited(**members):
    with zipfile.ZipFile(io.BytesIO(bundled_model().to_bytes())) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in (parts | {f"{name}.npy": each for name, each in members.items()}).items():
            archive.writestr(name, content)
    return file.getvalue()


def test_an_unchanged_file_is_read():
    assert ScoringModel.from_bytes(edited(), "ours.npz").version == bundled_model().version


@pytest.mark.parametrize(
    "members",
    [
        {"header": npy("[" + "[]," * 100_000 + "[]]")},
        {"header": npy("[" * 20_000)},
        {"header": b"no array"},
        {"levels": npy(np.zeros(2)).replace(b"(2,), }" + b" " * 12, b"(2000000000000,), }")},
        {"levels": npy(np.full(len(bundled_model().examples), 9))},
        {"opposition": npy(np.zeros(2))},
        {"offline": npy(bundled_model().variants["offline"].pack() * np.nan)},
        {
            "features": npy(np.zeros((MANY, len(CURRENT.columns)), np.float32)),
            "levels": npy(np.ones(MANY, np.int8)),
            "opposite": npy(np.zeros(MANY, np.int8)),
        },
    ],
)
def test_wrong_contents_are_refused(members):
    with pytest.raises(ScoringError, match=r"ours\.npz is not a scoring model"):
        ScoringModel.from_bytes(edited(**members), "ours.npz")
