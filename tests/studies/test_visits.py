"""A participant's way through several visits."""

import re
from datetime import timedelta
from decimal import Decimal

import pytest
from icalendar import Calendar

from students.models import Event
from studies import payments
from studies.design import lifecycle
from studies.enrolment import arrival, clock, places, steps, visits
from studies.models import Participant
from tests.studies.helpers import answer_cards, condition, days_pass, take_part
from tests.studies.several import PROLIFIC, TEST, attend, study_of, visit
from tests.studies.visitor import Visitor

pytestmark = pytest.mark.django_db

SECOND, THIRD = visit("second", 7, 2), visit("third", 7, 2)
CHECK = {"name": "check", "text": "Choose B.", "options": ["A", "B"], "accept": ["B"], "attention": True}


def states(person):
    person.refresh_from_db()
    return " ".join(state for _, state in visits.standings(person))


def status(person):
    places.release_abandoned(person.study)
    person.refresh_from_db()
    return person.status


def from_prolific(study, submission):
    return Visitor(study, PROLIFIC_PID="anna", SESSION_ID=submission)


def test_three_visits_each_have_their_code_and_the_questions_and_debrief_come_last():
    study = study_of(
        SECOND, THIRD, recruiter=PROLIFIC, debrief="The trick", closing=[CHECK], attention_failures_allowed=0
    )
    anna = from_prolific(study, "s1").agree().play()
    record, pages = anna.record, [anna]
    assert states(record) == "done waiting not_reached"
    assert from_prolific(study, "early").reply.status_code == 403
    for submission, standing in (("s2", "done due not_reached"), ("s3", "done done due")):
        days_pass(8)
        assert (states(record), status(record)) == (standing, "active")
        pages.append(from_prolific(study, submission).play())
    assert pages[-1].post(stage="closing").reply.status_code == 400
    assert record.token not in pages[-1].reply.text
    pages[-1].post(**{"stage": "closing", "q-check": "B"})
    assert ["The trick" in page.text for page in pages] == [False, False, True]
    codes = [study.design.recruiter.codes.completed, *(each.code for each in study.design.visits[1:])]
    assert [page.code for page in pages] == codes
    assert len(set(codes) - {""}) == 3
    assert (status(record), from_prolific(study, "s2").code) == ("completed", codes[1])
    assert list(Event.objects.values_list("session__label", flat=True)) == ["first", "second", "third"]


def test_failing_the_closing_checks_at_a_later_visit_withholds_only_that_visits_pay():
    later = visit("second", bonus=2)
    study = study_of(
        visit("first", bonus=1), later, recruiter=PROLIFIC, closing=[CHECK], attention_failures_allowed=0
    )
    from_prolific(study, "s1").agree().play()
    anna = from_prolific(study, "s2").play().post(**{"stage": "closing", "q-check": "A"})
    assert (anna.ending, anna.code) == ("failed_attention", study.design.recruiter.codes.failed_attention)
    assert payments.dues(study).total == 1


def test_a_code_is_shown_before_a_visit_that_is_due_at_once():
    anna = Visitor(study_of(visit("second"))).agree().play()
    assert (anna.ending, bool(anna.code)) == ("completed", True)
    assert "visit 2 of 2" in anna.post(stage="second", choice="now").text
    assert anna.play().ending == "second"


def test_missing_a_required_visit_ends_the_study_and_frees_the_place():
    study = study_of(SECOND, THIRD, conditions=[condition(quota=1)], debrief="The trick")
    anna = Visitor(study).agree().play()
    days_pass(8)
    assert Visitor(study).ending == "full"
    days_pass(2)
    assert Visitor(study).stage == "consent"
    assert (status(anna.record), states(anna.record)) == ("missed_visit", "done missed not_reached")
    assert (anna.post(stage="second").ending, "The trick" in anna.text) == ("missed", True)
    assert anna.get(anna.home + "?visit=1").code == study.design.recruiter.codes.completed


def test_a_delay_counts_from_the_close_of_an_optional_visit_that_was_missed():
    person = take_part(study_of(SECOND | {"required": False}, THIRD))
    days_pass(15.9)
    assert (states(person), status(person)) == ("done missed waiting", "active")
    days_pass(0.2)
    assert attend(person, "third").status == "completed"


def test_repeats_that_count_from_one_visit_keep_to_a_calendar_and_have_a_code_each():
    week = visit("week", 7, 2, repeat=3, since="first", required=False)
    study = study_of(week, title="Words, weekly; for a term")
    anna = Visitor(study).agree().play()
    codes, record = {anna.code, study.design.visits[1].code}, anna.record
    events = Calendar.from_ical(anna.client.get(anna.home + "?calendar").content).walk("VEVENT")
    assert [(each["dtstart"].dt - record.ended_at).days for each in events] == [7, 14, 21]
    assert events[0]["summary"] == "Words, weekly; for a term: visit 2"
    assert anna.home in events[0]["description"]
    for days in (8, 14):
        days_pass(days)
        codes.add(anna.reload().play().code)
    assert (states(record), len(codes)) == ("done done missed done", 4)


def test_a_visit_left_past_its_window_frees_the_place_and_can_still_be_finished():
    study = study_of(SECOND, conditions=[condition(quota=1)])
    anna = Visitor(study).agree().play()
    days_pass(8.999)
    anna.post(stage="second")
    days_pass(0.005)
    assert (states(anna.record), status(anna.record)) == ("done begun", "active")
    days_pass(1)
    assert (states(anna.record), status(anna.record)) == ("done missed", "abandoned")
    take_part(study, "replacement")
    assert (anna.reload().play().ending, anna.record.over_quota) == ("second", True)


def test_a_visit_that_never_closes_holds_its_place_for_a_week():
    person = take_part(study_of(visit("second", 1)))
    days_pass(7.9)
    assert status(person) == "active"
    days_pass(0.2)
    assert (status(person), attend(person, "second").status) == ("abandoned", "completed")


def test_the_next_visit_opens_for_someone_who_closed_the_tab_on_the_last_card():
    person = take_part(study_of(SECOND), cards=0)
    answer_cards(person.session)
    days_pass(8)
    assert (status(person), states(person)) == ("active", "done due")


def test_a_visit_with_no_cards_for_this_person_is_finished_and_paid():
    review = TEST | {"past": "missed", "sample": None}
    first = visit("first", blocks=[TEST | {"sample": 12}])
    anna = Visitor(study_of(first, visit("second", 1, blocks=[review]), THIRD)).agree().play()
    days_pass(1)
    assert "had no cards for you" in anna.post(stage="second").text
    assert (bool(anna.code), states(anna.record)) == (True, "done done waiting")


def test_someone_stopped_by_a_criterion_is_paid_and_not_counted_or_asked_back():
    learn = TEST | {"until": 1, "rounds": 2, "at_cap": "stop"}
    first = visit("first", blocks=[learn], bonus=1)
    study = study_of(first, SECOND, recruiter=PROLIFIC, conditions=[condition(quota=1)])
    person = take_part(study, right=0)
    page = Visitor(study, path=person.get_absolute_url())
    assert (page.ending, page.code) == ("stopped", study.design.recruiter.codes.completed)
    days_pass(8)
    assert (states(person), steps.begin_visit(person, "second")) == ("done not_reached", None)
    assert payments.dues(study).total == 1
    assert take_part(study, "next").status == "active"


@pytest.mark.parametrize("then", ["paused", "closed"])
def test_those_with_a_place_take_their_visits_when_no_one_new_is_admitted(then):
    study = study_of(SECOND, recruiter=PROLIFIC)
    from_prolific(study, "s1").agree().play()
    lifecycle.change_status(study, then, "test")
    days_pass(8)
    assert from_prolific(study, "s2").play().record.status == "completed"


def test_each_visit_is_paid_once_and_practice_earns_nothing():
    blocks = [TEST | {"name": role, "role": role} for role in ("practice", "training", "test")]
    second = visit("second", blocks=blocks, bonus=2)
    third = visit("third", bonus=4, pays_answers=False)
    study = study_of(second, third, bonus={"per_quiz_answer": 0.1, "per_training_answer": 0.01})
    person, paid = take_part(study), []
    for name in ("second", "third", None):
        paid.append((batch := payments.create_batch(study, "test")).total)
        payments.batch_file(batch, "test")
        if name:
            attend(person, name)
    assert paid == [Decimal("0.10"), Decimal("2.11"), Decimal("4.00")]
    assert payments.dues(study)[:2] == ([], [])


def test_prizes_wait_for_an_optional_visit_whose_answers_count():
    study = study_of(SECOND | {"required": False}, bonus={"top_places": 1, "top_amount": 5})
    take_part(study)
    lifecycle.change_status(study, "closed", "test")
    assert payments.dues(study).total == 0
    days_pass(10)
    assert payments.dues(study).total == 5


def test_a_bot_goes_on_at_once_and_its_log_has_the_gap_but_a_person_must_wait():
    study = study_of(SECOND, THIRD)
    anna, bot = (Visitor(study, **link).agree().play() for link in ({}, {"simulated": 1}))
    assert anna.post(stage="second", choice="now").ending == "completed"
    with pytest.raises(ValueError, match="real participant"):
        clock.pass_time(anna.record, timedelta(days=7))
    assert bot.post(stage="second", choice="now").play().ending == "second"
    first, second = Event.objects.filter(session__learner=bot.record.learner).order_by("pk")
    assert (second.answered_at - first.answered_at).days == 7
    assert bot.post(stage="third", choice="miss").ending == "missed"


def test_a_preview_opens_at_any_visit_with_the_items_of_those_before():
    review = TEST | {"past": "met", "past_in": "first"}
    study = study_of(SECOND, visit("third", 7, 2, [review]), draft=True, closing=[CHECK])
    steps.skip_to(person := arrival.arrive_for_preview(study), "third")
    preview = Visitor(study, path=person.get_absolute_url() + "?visit=3&")
    assert preview.stage == "third"
    assert preview.play().stage == "closing"
    assert Event.objects.get().session.label == "third"
    assert not Participant.objects.real().exists()


@pytest.mark.slow
def test_a_browser_gives_the_next_visit_in_its_own_time_zone(browser, live_server):
    person = take_part(study_of(SECOND))
    person.attendances.filter(number=2).update(opens_at="2100-03-01T23:30Z", closes_at="2100-03-03T23:30Z")
    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        page.goto(live_server.url + person.get_absolute_url())
        assert re.match("Tuesday,? 2 March.* 0?8:30", page.inner_text("time"))
        with page.expect_download() as download:
            page.get_by_role("link", name="calendar").click()
        assert "DTSTART:21000301T2330" in download.value.path().read_text()
