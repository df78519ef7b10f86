import pytest


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    monkeypatch.setenv("MELIL_EMBEDDINGS", "off")
