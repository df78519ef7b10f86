import pytest

from scoring.embeddings import INFERENCE
from scoring.encoder import find_encoder
from scoring.model import bundled_model
from scoring.scorer import Scorer


@pytest.fixture(scope="session")
def encoder():
    return find_encoder() or pytest.skip(f"needs {INFERENCE.repository} from Hugging Face")


@pytest.fixture
def offline():
    return Scorer(bundled_model(), None)


@pytest.fixture(params=["full", "offline"])
def scorer(request):
    return Scorer(bundled_model(), request.getfixturevalue("encoder") if request.param == "full" else None)
