import pytest


@pytest.fixture
def user(tmp_path):
    from tests.anki.packages import AnkiUser

    made = AnkiUser(tmp_path / "anki")
    yield made
    made.col.close()
