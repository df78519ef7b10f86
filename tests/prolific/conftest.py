import ssl

import pytest

from studies.prolific import transport
from tests.prolific.mock import TOKEN, MockProlific
from tests.studies.conftest import at_once  # noqa: F401


@pytest.fixture
def prolific(db, settings, monkeypatch):
    mock = MockProlific()
    settings.PROLIFIC_URL, settings.PROLIFIC_IS_LOCAL = mock.url, True
    settings.PUBLIC_URL = "https://melil.example.org"
    monkeypatch.setenv("MELIL_PROLIFIC_TOKEN", TOKEN)
    monkeypatch.setattr(transport, "FIRST_WAIT_SECONDS", 0)
    # The mock has no TLS, and loading the authorities for each client would take most of the tests' time.
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", lambda *_, **__: None)
    yield mock
    mock.close()
