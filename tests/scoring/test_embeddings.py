import os
import subprocess
import sys

import pytest

from cards.errors import InputError
from scoring import embeddings
from scoring.errors import ScoringError
from scoring.pairs import Pair
from scoring.scorer import Scorer
from synonyms.commands import check_embeddings


@pytest.mark.parametrize("typo", ["of", "false", "/no/such/folder", "x" * 5000])
def test_a_mistyped_setting_is_refused(typo, monkeypatch):
    monkeypatch.setenv(embeddings.SETTING, typo)
    with pytest.raises(InputError, match=r"MELIL_EMBEDDINGS names .* does not exist.* set it to off"):
        check_embeddings()


@pytest.mark.parametrize("package", ["tokenizers", "huggingface_hub"])
def test_the_scorer_works_without_a_package(package, monkeypatch):
    monkeypatch.delenv(embeddings.SETTING, raising=False)
    monkeypatch.setitem(sys.modules, package, None)
    verdict = Scorer.bundled().score(Pair("limpid", "transparent", ("clear",)))
    assert verdict.level > 2
    assert verdict.model.endswith("-offline")
    with pytest.raises(ScoringError, match=f"{package} is not installed"):
        embeddings.download()


def test_a_download_is_pinned_and_checked(tmp_path, monkeypatch):
    asked, hub = [], embeddings._hub()
    (tmp_path / "other").write_text("another model")
    monkeypatch.delenv(embeddings.SETTING, raising=False)
    monkeypatch.setattr(hub, "hf_hub_download", lambda *_, revision, **__: asked.append(revision))
    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *_, **__: str(tmp_path / "other"))
    with pytest.raises(ScoringError, match="wrong checksum"):
        embeddings.download()
    assert (asked, embeddings.find_files()) == ([embeddings.INFERENCE.revision], None)


@pytest.mark.slow
@pytest.mark.usefixtures("encoder")
def test_telemetry_is_off_before_each_library_is_imported():
    program = """
import os, sys
names = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}
def note(event, details):
    if event == "import" and details[0] in names:
        print(details[0], os.environ.get(names.pop(details[0])))
sys.addaudithook(note)
import scoring.encoder
scoring.encoder.find_encoder(1)
"""
    plain = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    done = subprocess.run(
        [sys.executable, "-c", program], env=plain, capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["huggingface_hub", "1", "onnxruntime", "1"]
