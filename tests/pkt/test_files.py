import io
import json
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import models_pkt
from models_pkt import storage
from tests.pkt.logs import DECK, log


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def edited(model, header=None, **arrays):
    with zipfile.ZipFile(io.BytesIO(saved(model))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["model.json"] = json.dumps(json.loads(parts["model.json"]) | (header or {}))
    parts |= {f"{name}.npy": content for name, content in arrays.items()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file


def test_a_saved_model_predicts_the_same(model):
    loaded, rows = models_pkt.load(io.BytesIO(saved(model))), log(1, seed=5)
    assert (loaded.name, loaded.deck, list(loaded.curve)) == (model.name, model.deck, list(model.curve))
    assert loaded.learner(rows).probabilities("mo kanto") == model.learner(rows).probabilities("mo kanto")


def test_equal_fits_give_equal_files(fitted):
    assert saved(models_pkt.fit(DECK, log(10), "rng+cm")) == saved(fitted("rng+cm"))


def test_a_newer_format_says_what_to_do(fitted):
    with pytest.raises(models_pkt.ModelError, match=r"format version 2.*Upgrade Melil"):
        models_pkt.load(edited(fitted("fg+sm"), {"version": 2}))


@pytest.mark.parametrize(
    "change",
    [
        {"header": {"format": "other"}},
        {"header": {"deck": None}},
        {"header": {"model": "rng+vm"}},
        {"header": {"model": 5}},
        {"header": {"settings": {}}},
        {
            "header": {
                "deck": [{"prompt": 1, "answers": [a], "lemma": "", "tags": [], "quiz": 0} for a in "ab"]
            }
        },
        {"bias": npy(np.array([{}, {}]))},
        {"bias": npy(np.array([np.nan, 0]))},
        {"bias": npy(np.zeros(7))},
        {"bias": npy(np.zeros(2)).replace(b"(2,), }" + b" " * 12, b"(2000000000000,), }")},
        {"extra": npy(np.zeros(2))},
    ],
)
def test_wrong_contents_are_refused(fitted, change):
    with pytest.raises(models_pkt.ModelError, match="damaged"):
        models_pkt.load(edited(fitted("fg+sm"), **change))


@given(place=st.floats(0, 0.999), byte=st.integers(0, 255), cut=st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(fitted, place, byte, cut):
    content = saved(fitted("fg+sm"))
    at = int(place * len(content))
    damaged = content[:at] if cut else content[:at] + bytes([byte]) + content[at + 1 :]
    try:
        loaded = models_pkt.load(io.BytesIO(damaged))
    except models_pkt.ModelError:
        return
    assert saved(loaded) == content


def test_a_file_that_unpacks_too_large_is_refused(fitted, monkeypatch):
    monkeypatch.setattr(storage, "MOST_ARRAY_BYTES", 100)
    with pytest.raises(models_pkt.ModelError, match="may unpack to at most"):
        models_pkt.load(io.BytesIO(saved(fitted("fg+sm"))))


def test_a_header_of_empty_lists_is_refused_before_it_is_parsed(fitted, monkeypatch):
    file = edited(fitted("fg+sm"), {"deck": [[]] * (storage.MOST_HEADER_VALUES // 2)})
    monkeypatch.setattr(storage.json, "loads", lambda _: pytest.fail("parsed"))
    with pytest.raises(models_pkt.ModelError, match="may hold at most"):
        models_pkt.load(file)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_member_that_understates_its_size_is_not_unpacked(method):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("model.json", bytes(20 * 2**20))
        archive.filelist[0].file_size = 100
    tracemalloc.start()
    with pytest.raises(models_pkt.ModelError, match="damaged"):
        models_pkt.load(file)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * 2**20
