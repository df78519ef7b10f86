import pytest
from django.contrib.auth.models import User
from django.db import transaction

from students.models import new_token
from tests.busy_site import fill_site


@pytest.fixture(scope="module")
def _filled(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        site = fill_site(User.objects.create_user("owner", is_staff=True))
        site.participant.attendances.filter(number=2).update(token=new_token())
        yield site
        transaction.set_rollback(True)


@pytest.fixture
def busy(_filled, db):
    """Filled once for each module, since that takes a fit."""
    return _filled
