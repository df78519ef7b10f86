import pytest

from scoring.embeddings import SETTING
from students.models import Cohort


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    monkeypatch.setenv(SETTING, "off")


@pytest.fixture
def cohort(staff):
    cohort = Cohort.objects.create(name="Rare words", kind="study")
    cohort.members.add(staff)
    return cohort
