import pytest

from tests.homework.helpers import pupil
from tests.practice.conftest import classroom, five, teacher  # noqa: F401
from tests.practice.helpers import Person


@pytest.fixture
def tutor(teacher):  # noqa: F811
    return Person(teacher)


@pytest.fixture
def ana(classroom):  # noqa: F811
    return pupil(classroom, "ana")
