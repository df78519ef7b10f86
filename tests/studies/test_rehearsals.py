"""A crowd of bots in a rehearsal, on the virtual clock."""

import io
from collections import Counter
from datetime import timedelta
from itertools import islice, pairwise

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from cards.errors import InputError
from jobs.models import Job
from jobs.running import run_pending
from knowledge.fits import queue_fit
from knowledge.refits.sources import for_own_refits
from students.models import Event, Learner, Session
from studies.design import lifecycle
from studies.models import Study
from studies.rehearsals import crowds
from tests.studies.helpers import condition, make_study, take_part

pytestmark = pytest.mark.django_db

TWO_VISITS = {
    "format": 2,
    "within": [{"name": "half", "levels": ["a", "b"], "assign": "latin"}],
    "trials": {"study": {"respond": "none", "seconds": 5}, "recall": {"seconds": 8}},
    "visits": [
        {"name": "first", "blocks": [{"name": "study", "trial": "study", "sample": 3}]},
        {
            "name": "later",
            "after_days": 7,
            "window_days": 1,
            "blocks": [{"name": "test", "role": "test", "trial": "recall", "past": "met"}],
        },
    ],
    "screening": [{"name": "age", "text": "Age?", "kind": "number", "accept": ["50.."]}],
    "closing": [{"name": "fun", "text": "Fun?", "options": ["No", "Yes"]}],
}


def two_visits(quota=2, **changes):
    return make_study("Words", conditions=[condition(quota=quota)], **TWO_VISITS | changes)


def rehearse(client, study, **form):
    return client.post(reverse("studies:rehearse", args=[study.pk]), form, follow=True)


def test_one_click_fills_a_copy_whose_log_follows_the_virtual_clock(staff, staff_client):
    study = two_visits(user=staff, draft=True)
    assert "Waiting for a worker" in rehearse(staff_client, study).text
    run_pending()
    rehearsal = Study.objects.get(name="Words rehearsal")
    assert "The bots have finished" in staff_client.get(rehearsal.get_absolute_url()).text
    people = rehearsal.participants.counted()
    assert sorted((each.cell, each.simulated) for each in people) == [(0, True), (1, True)]
    assert people[0].answers.keys() == {"age", "fun"}
    events = list(Event.objects.filter(session__learner=people[0].learner).order_by("pk"))
    assert [each.answered_at - each.served_at for each in events[:3]] == [timedelta(seconds=5)] * 3
    assert all(
        1000 < each.client_ms <= 8000 and each.timed_out == (each.client_ms == 8000) for each in events[3:]
    )
    breaks = [(b.served_at - a.answered_at) // timedelta(hours=1) for a, b in pairwise(events)]
    assert breaks == [0, 0, 7 * 24, 0, 0]
    assert people[0].arrived_at < events[0].served_at < events[-1].answered_at <= timezone.now()
    assert not study.participants.exists()
    assert "Add places before" in rehearse(staff_client, rehearsal, bots=1, drop_out=0).text


@pytest.mark.slow
def test_those_who_drop_out_give_their_places_to_others():
    two_visits(quota=4)
    call_command("study", "rehearse", "Words", "--bots", "20", "--drop-out", "0.5", stdout=io.StringIO())
    people = Study.objects.get(name="Words rehearsal").participants
    assert Counter(people.counted().values_list("cell", flat=True)) == {0: 2, 1: 2}
    assert set(people.values_list("status", flat=True)) <= {"completed", "abandoned", "missed_visit"}


@pytest.mark.slow
def test_a_bot_leaves_within_the_first_visit_or_misses_a_later_one():
    rehearsal = lifecycle.rehearse_study(two_visits())
    list(crowds.play(rehearsal, crowds.Crowd(6, 1, "b")))
    crowds.places.release_abandoned(rehearsal)
    assert set(rehearsal.participants.values_list("status", flat=True)) == {"abandoned", "missed_visit"}


def test_an_interrupted_crowd_goes_on_without_doubling_anyone():
    rehearsal, crowd = lifecycle.rehearse_study(make_study()), crowds.Crowd(3, 0, "b")
    assert list(islice(crowds.play(rehearsal, crowd), 2)) == [1, 2]
    assert list(crowds.play(rehearsal, crowd)) == [2, 3]
    assert rehearsal.participants.count() == rehearsal.participants.counted().count() == 3


def test_bots_stay_out_of_peoples_fits_and_of_refits_and_go_with_their_rehearsal(staff, staff_client):
    study = make_study(user=staff)
    person = take_part(study)
    rehearsal = lifecycle.rehearse_study(study, user=staff)
    list(crowds.play(rehearsal, crowds.Crowd(2, 0, "b")))
    assert list(queue_fit(staff, Session.objects.all()).sessions.all()) == [person.session]
    assert not for_own_refits().exists()
    Job.objects.all().delete()
    rehearse(staff_client, rehearsal, bots=5, drop_out=0)
    staff_client.post(reverse("studies:delete", args=[rehearsal.pk]))
    run_pending()
    assert Job.objects.get().status == "done"
    assert (list(Study.objects.all()), list(Learner.objects.all())) == ([study], [person.learner])
    with pytest.raises(InputError, match="Only a draft or a rehearsal"):
        call_command("study", "delete", study.name)
    with pytest.raises(InputError, match="Only a rehearsal"):
        list(crowds.play(study, crowds.Crowd(1, 0, "b")))


def test_the_pages_say_why_no_bots_were_sent(staff, staff_client):
    study = make_study("x" * 100, user=staff)
    for _ in range(2):
        rehearse(staff_client, study)
    second, _ = Study.objects.filter(rehearsal=True)
    assert second.name.endswith("x rehearsal 2")
    assert "playing already" in rehearse(staff_client, second, bots=1, drop_out=0).text
    assert "Send from 1 to 1,000 bots" in rehearse(staff_client, second, bots="many", drop_out=0).text
    lifecycle.change_status(second, "paused", "test")
    assert "This rehearsal is paused" in rehearse(staff_client, second, bots=1, drop_out=0).text
    assert Job.objects.count() == 2
