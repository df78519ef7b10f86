"""What was right when a page was drawn, or a draft was saved, may not be when it is used."""

import io

import pytest
from django.core.management import call_command
from django.urls import reverse

from cards.errors import InputError
from studies.enrolment import places
from studies.models import Study
from studies.monitor import exclusion
from tests.api.conftest import Api
from tests.outline.tabs import address_of, open_tab
from tests.studies.helpers import SHORT, condition, make_study, take_part

pytestmark = pytest.mark.django_db


def test_an_older_tab_does_not_bring_back_a_corrected_code(staff, staff_client):
    study = make_study(user=staff, recruiter={"platform": "prolific"})
    first, second = (
        open_tab(staff_client, reverse("studies:edit", args=[study.pk, "recruiter"])) for _ in "12"
    )
    address = "https://app.prolific.com/submissions/complete?cc=RIGHT"
    first({"redirects-completed": address})
    second({"codes-no_consent": "DECLINED"})
    recruiter = Study.objects.get().design.recruiter
    assert (recruiter.codes.completed, recruiter.redirects.completed) == ("RIGHT", address)
    assert recruiter.codes.no_consent == "DECLINED"


def test_two_tabs_on_one_condition_keep_each_others_changes(staff, staff_client):
    study = make_study(user=staff, draft=True, conditions=[condition(instructions="One.\n\nTwo.")])
    address = address_of(study, "conditions/only")
    first, second = (open_tab(staff_client, address) for _ in "12")
    first({"protocol-quiz": "on", "protocol-kind_mix": "0.5, 0.5, 0", "instructions": "Three."})
    second({"protocol-cards": "9", "protocol-closed_vocabulary": []})
    [saved] = Study.objects.get().design.conditions
    assert saved.instructions == "Three."
    assert saved.protocol == {
        "grading": "strict",
        "show_columns": False,
        "cards": 9,
        "quiz_trained": 1,
        "example_seconds": 0,
        "kind_mix": [0.5, 0.5, 0],
        "closed_vocabulary": False,
    }


def test_an_older_tab_changes_only_the_quota_that_was_typed(staff, staff_client):
    study = make_study(user=staff, conditions=[condition("a", quota=5), condition("b", quota=5)])
    a, b = study.conditions.values_list("pk", flat=True)
    places.set_quotas(study, {"a": 2}, "colleague")
    form = {f"quota-{a}": 5, f"shown-{a}": 5, f"quota-{b}": 7, f"shown-{b}": 5}
    staff_client.post(reverse("studies:quotas", args=[study.pk]), form)
    assert dict(study.conditions.values_list("name", "quota")) == {"a": 2, "b": 7}


def test_a_first_quota_is_refused_if_finding_the_study_full_would_pay():
    paid = "https://connect.example.org/complete"
    study = make_study(recruiter={"platform": "connect", "redirects": {"completed": paid, "full": paid}})
    with pytest.raises(InputError, match="“Study full” hands back the same as “Completed”"):
        places.set_quotas(study, {"only": 1}, "test")
    assert study.conditions.get().quota is None


def test_overview_command_and_api_count_as_live_does(staff, staff_client):
    study = make_study("pilot", staff, conditions=[condition(quota=9, protocol=SHORT)])
    excluded, fell_back, _ = (take_part(study, name) for name in "abc")
    exclusion.exclude(excluded, "took notes", "test")
    fell_back.session.events.update(reason={"fallback_from": "planner"})

    live = staff_client.get(reverse("monitor:counts", args=[study.pk])).context
    [row] = staff_client.get(study.get_absolute_url()).context["tally"]
    [reply] = Api(staff).get(f"studies/{study.pk}/").json()["conditions"]
    call_command("study", "show", "pilot", stdout=(said := io.StringIO()))
    assert (live["counted"], live["left_out"]) == (row.counted, row.left_out) == (1, 2)
    assert (reply["counted"], reply["left_out"], reply["completed"]) == (1, 2, 2)
    assert "1 of 9 completed and counted, 0 in progress, 0 abandoned, 2 left out" in said.getvalue()
