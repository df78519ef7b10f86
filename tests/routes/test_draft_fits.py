import pytest
from django.urls import reverse

from cards import store
from tests.api.conftest import Api
from tests.studies.helpers import condition, make_study


@pytest.mark.slow
def test_a_draft_does_not_open_with_the_fit_of_a_study_that_its_author_has_left(busy, staff, staff_client):
    store.save_deck(store.load(busy.fit.deck_version_id).facing(busy.fit.direction), "the-same", owner=staff)
    protocol = {"policy": "planner", "policy_settings": {"fit": busy.fit.pk}}
    busy.study.cohort.members.add(staff)
    draft = make_study(
        "theirs", staff, draft=True, conditions=[condition(deck="the-same", protocol=protocol)]
    )
    busy.study.cohort.members.remove(staff)

    switch = reverse("studies:switch", args=[draft.pk])
    assert "no finished fit" in staff_client.post(switch, {"status": "open"}, follow=True).text
    assert "no finished fit" in Api(staff).patch(f"studies/{draft.pk}/", {"status": "open"}).text
    draft.refresh_from_db()
    assert draft.is_draft

    draft.cohort.members.add(busy.owner)
    assert "The study is open" in staff_client.post(switch, {"status": "open"}, follow=True).text
