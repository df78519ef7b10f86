from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from knowledge.models import Fit
from students.models import Session
from studies.enrolment import arrival, steps, withdrawal
from studies.models import Participant
from studies.monitor import exclusion, live
from studies.monitor.turnout import turnout
from studies.results import curves
from studies.results.curves import StudyCurves
from studies.results.report import StudyReport
from synonyms import scores
from tests.studies.helpers import SHORT, condition, enrol, finish, make_study, take_part

QUIZ_OF_SEVEN = SHORT | {"quiz": True, "quiz_trained": 0}


def walk_away(person):
    long_ago = timezone.now() - timedelta(days=1)
    Participant.objects.filter(pk=person.pk).update(active_at=long_ago)
    Session.objects.filter(pk=person.session_id).update(active_at=long_ago)


def enrol_in(study, name, person):
    participant = enrol(study, person)
    Participant.objects.filter(pk=participant.pk).update(condition=name)
    participant.refresh_from_db()
    return participant


def test_the_funnel_and_the_counts_follow_everyone_but_previews(db):
    study = make_study()
    arrival.arrive(study, arrival.Arrival("only looked", ""))
    steps.give_consent(arrival.arrive(study, arrival.Arrival("refused", "")), False)
    enrol(study, "reading")
    walk_away(take_part(study, "left", cards=1))
    take_part(study, "done")
    exclusion.exclude(take_part(study, "excluded"), "a bot", "test")
    withdrawal.erase(take_part(study, "withdrew"))
    Participant.objects.filter(pk=take_part(study, "preview").pk).update(preview=True)

    found = turnout(study)
    assert {step["label"]: step["value"] for step in found["funnel"]} == {
        "Arrived": 6,
        "Consented": 4,
        "Got a place": 4,
        "Began the cards": 3,
        "Finished the cards": 2,
        "Completed": 2,
        "Counted": 1,
    }
    assert found["conditions"][0][1] == [1, 1, 1, 1, 0, 0, 0]
    assert [found[tile] for tile in ("counted", "active", "abandoned", "left_out")] == [1, 1, 1, 1]
    assert found["turned_away"] == [("no_consent", 1)]
    assert (found["withdrawn"], found["left_most_at"]) == (1, [(2, 1)])


@pytest.mark.parametrize(("minutes", "median"), [([], None), ([4], 4), ([9, 2], 5.5), ([70, 1, 3], 3)])
def test_the_median_time(db, minutes, median):
    study = make_study()
    for taken in minutes:
        person = take_part(study, f"p{taken}")
        person.attendances.update(finished_at=person.arrived_at + timedelta(minutes=taken))
    assert turnout(study)["median_minutes"] == median


def test_someone_still_at_work_is_no_drop_out(db):
    study = make_study()
    take_part(study, "at work on the first card", cards=0)
    walk_away(take_part(study, "left at the second", cards=1))
    take_part(study, "done")
    assert turnout(study)["staying"][0]["points"] == [(0, 1), (1, 1), (2, 0.5), (3, 0.5)]


def test_quiz_scores_compare_conditions_without_the_excluded(db):
    study = make_study(conditions=[condition(name, protocol=QUIZ_OF_SEVEN) for name in ("control", "new")])
    for number, (name, right) in enumerate([("control", 0), ("control", 2), ("new", 5), ("new", 7)]):
        finish(enrol_in(study, name, f"p{number}"), right=right)
    exclusion.exclude(finish(enrol_in(study, "control", "cheat")), "took notes", "test")
    finish(enrol_in(study, "new", "unfinished"), cards=4)

    [panel] = StudyReport(study).panels
    control, new = (each.summary for each in panel.cells)
    assert (control.people, new.people) == (2, 2)
    assert (control.mean, new.mean, panel.results[0].found.estimate) == pytest.approx(
        (100 / 7, 600 / 7, 500 / 7)
    )


def test_the_learning_curve_counts_first_attempts(db):
    choices = SHORT | {"kind_mix": [0, 1, 0], "unqualified_mix": [0, 1, 0], "retry_chance": 1}
    study = make_study(conditions=[condition(protocol=choices)])
    sessions = [take_part(study, f"p{number}").session for number in range(4)]
    first = sessions[0].events.get(card=2)
    sessions[0].events.filter(pk=first.pk).update(correct=False)
    first.pk, first.sequence, first.attempt = None, 99, 2
    first.save()
    [curve] = StudyCurves(study).learning
    assert [(x, y.mean) for x, y in curve.points] == [(2, 75)]  # the first card is an example


def test_a_synonym_study_is_shown_in_levels_once_they_are_scored(staff):
    protocol = {"policy": "synonyms", "cards": 2, "quiz_trained": 1, "policy_settings": {"words": 1}}
    study = make_study(conditions=[condition(deck="rare-words", protocol=protocol)])
    session = take_part(study).session
    assert [panel.people for panel in StudyReport(study).panels] == [0, 0]

    for event, level in zip(session.events.order_by("sequence"), (1, 4, 3), strict=True):
        scores.correct([event.pk], level, staff)
    assert [panel.cells[0].summary.mean for panel in StudyReport(study).panels] == [100, 3]
    [curve] = StudyCurves(study).learning
    assert [(x, y.mean) for x, y in curve.points] == [(1, 0), (2, 100)]


def queries_of(client, view, study):
    with CaptureQueriesContext(connection) as captured:
        assert client.get(reverse(view, args=[study.pk])).status_code == 200
    return [query["sql"] for query in captured]


def test_the_page_opens_without_reading_answers(staff, staff_client):
    study = make_study(user=staff)
    take_part(study)
    of_the_log = [sql for sql in queries_of(staff_client, "monitor:live", study) if "students_event" in sql]
    assert all("fallback_from" in sql for sql in of_the_log)  # which has an index of its own


def test_the_pages_address_never_gives_a_fragment(staff, staff_client):
    study = make_study(user=staff)
    take_part(study)
    polling = {"HX-Request": "true", "HX-Target": "turnout"}
    assert "<main" in staff_client.get(reverse("monitor:live", args=[study.pk]), headers=polling).text


@pytest.mark.parametrize("view", ["monitor:live", "monitor:results", "monitor:participants"])
def test_more_participants_take_no_more_queries(staff, staff_client, view):
    study = make_study(user=staff)
    take_part(study)
    few = queries_of(staff_client, view, study)
    for number in range(5):
        take_part(study, f"more {number}")
    assert len(queries_of(staff_client, view, study)) <= len(few)


def test_a_huge_study_says_whose_log_it_read(staff, staff_client, monkeypatch):
    monkeypatch.setattr(live, "MOST_READ", 2)
    monkeypatch.setattr(curves, "MOST_READ", 2)
    study = make_study(user=staff)
    for number in range(3):
        take_part(study, f"p{number}").session.events.update(pasted=True)
    reply = staff_client.get(reverse("monitor:results", args=[study.pk]))
    assert "the latest 2 participants" in reply.text
    assert {name: count for name, *_, count in reply.context["flags"]}["pasted"] == 2
    assert reply.context["panels"][0].people == 3


def test_an_open_page_fills_in_by_itself(page, log_in, staff):
    study = make_study(user=staff)
    log_in(staff)
    page.clock.install()
    page.goto(reverse("monitor:live", args=[study.pk]))
    page.get_by_text("Nobody is here yet").wait_for()

    take_part(study)
    page.clock.run_for(6000)
    page.get_by_role("heading", name="Quiz: % correct").wait_for()
    take_part(study, "another")
    page.clock.fast_forward(120_000)
    page.locator(".stats div", has_text="Counted").get_by_text("2", exact=True).wait_for()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_fit_buttons_take_one_deck_and_leave_out_the_excluded(staff, staff_client):
    study = make_study(user=staff, conditions=[condition("plain"), condition("respelled", cipher=7)])
    kept, excluded, _ = (
        finish(enrol_in(study, name, f"p{n}")) for n, name in enumerate(["plain"] * 2 + ["respelled"])
    )
    exclusion.exclude(excluded, "a bot", "test")
    page = reverse("monitor:live", args=[study.pk])
    deck, _ = staff_client.get(page).context["decks"]

    def press(**form):
        return staff_client.post(reverse("monitor:fit", args=[study.pk]), form)

    assert press(deck="another").status_code == 400
    addresses = [press(deck=deck, action=action).url for action in ("fit", "compare")]
    single, comparison = Fit.objects.order_by("pk")
    assert addresses == [single.get_absolute_url(), comparison.get_absolute_url()]
    assert len(single.contenders) == 1 < len(comparison.contenders)
    assert list(comparison.sessions.all()) == [kept.session]
    assert all(address in staff_client.get(page).text for address in addresses)
