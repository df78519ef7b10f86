import pytest
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from cards.kinds import Refused
from students.models import AuditRecord, Event
from students.sessions.answers import submit_answer
from students.sessions.timing import Observed
from studies.models import Participant
from studies.results.flags import session_flags
from tests.playing import right_answer, start_scripted
from tests.studies.helpers import condition, days_pass, enrol, make_study, take_part
from tests.studies.several import attend, study_of, visit


def flags_after(respond=right_answer, observe=lambda step: Observed(client_ms=3000)):
    session = start_scripted("MC " * 12, retry_chance=0)
    while session.card:
        session = submit_answer(session, session.step, respond(session), observe(session.step))
    return session_flags([session.pk])[session.pk].raised


def first_option(session):
    return session.deck.items[session.card.options[0]].answer


@pytest.mark.parametrize(
    ("behaviour", "raised"),
    [
        ({}, []),
        ({"respond": first_option}, ["same_option"]),
        ({"observe": lambda step: Observed(client_ms=999 if step <= 4 else 1000)}, ["too_fast"]),
        ({"observe": lambda step: Observed(client_ms=999 if step <= 3 else 1000)}, []),
        ({"observe": lambda step: Observed(client_ms=3000, pasted=step == 2)}, ["pasted"]),
        ({"observe": lambda step: Observed(client_ms=3000, tabbed_away=step == 2)}, ["tabbed_away"]),
    ],
)
def test_flags(db, behaviour, raised):
    assert flags_after(**behaviour) == raised


def test_a_script_that_sends_no_times_is_timed_by_the_server(db):
    session = start_scripted("MC " * 6)
    while session.card:
        session = submit_answer(session, session.step, right_answer(session))
    session.events.update(served_at=session.started_at, answered_at=session.started_at)
    assert session_flags([session.pk])[session.pk].raised == ["too_fast"]


def address(view, person):
    return reverse(f"monitor:{view}", args=[person.study_id, person.learner.label])


def listed(client, study, **query):
    reply = client.get(reverse("monitor:participants", args=[study.pk]), query)
    return [person for person, _ in reply.context["rows"]]


def test_the_list_and_the_live_page_cover_every_visit(staff, staff_client):
    study = study_of(visit("later", 1, 2), user=staff)
    person = take_part(study)
    days_pass(1.5)
    attend(person, "later").attendances.get(name="later").session.events.update(pasted=True)
    assert listed(staff_client, study, flag="pasted") == [person]
    page = LexborHTMLParser(staff_client.get(reverse("monitor:participants", args=[study.pk])).text)
    assert [each.text(strip=True) for each in page.css(".people td")][2:5] == ["2", "2 of 2", "Pasted"]
    counts = staff_client.get(reverse("monitor:results", args=[study.pk])).context["flags"]
    assert {name: count for name, *_, count in counts}["pasted"] == 1
    assert "Finished the first visit" in staff_client.get(reverse("monitor:counts", args=[study.pk])).text


def test_finding_participants(staff, staff_client):
    study = make_study(user=staff)
    done, pasted, reading = take_part(study, "W1"), take_part(study, "W2"), enrol(study, "W3")
    pasted.session.events.update(pasted=True)
    assert listed(staff_client, study) == [reading, pasted, done]
    assert listed(staff_client, study, status="active") == [reading]
    assert listed(staff_client, study, flag="any") == listed(staff_client, study, flag="pasted") == [pasted]
    assert (
        listed(staff_client, study, q=" w1 ") == listed(staff_client, study, q=done.learner.label) == [done]
    )
    assert listed(staff_client, study, condition="other") == []
    assert len(listed(staff_client, study, page="9" * 5000, status="?")) == 3


def test_only_an_admin_reads_a_recruiter_id(staff, staff_client, admin_client):
    person = take_part(make_study(user=staff), "WORKER-77")
    assert "WORKER-77" not in staff_client.get(address("participant", person)).text
    assert "WORKER-77" in admin_client.get(address("participant", person)).text


def test_an_exclusion_needs_a_reason_deletes_nothing_and_can_be_undone(staff, staff_client):
    study = make_study(user=staff)
    person = take_part(study)
    for reason in ("", " \0 ", "x" * 1001):
        assert staff_client.post(address("exclude", person), {"reason": reason}).status_code == 400

    reply = staff_client.post(address("exclude", person), {"reason": "Took  notes"}, follow=True)
    assert "Took notes" in reply.text
    assert (study.participants.counted().count(), Event.objects.count()) == (0, 3)
    record = AuditRecord.objects.get(action="exclude", actor="experimenter")
    assert "notes" not in str(record.detail)

    staff_client.post(address("include", person))
    assert study.participants.counted().get().exclusion_reason == ""


def test_including_someone_again_does_not_overfill_the_quota(staff, staff_client):
    study = make_study(user=staff, conditions=[condition(quota=1)])
    first = take_part(study, "first")
    staff_client.post(address("exclude", first), {"reason": "too fast"})
    second = take_part(study, "second")
    staff_client.post(address("include", first))
    assert list(study.participants.counted()) == [second]
    assert Participant.objects.get(pk=first.pk).over_quota


def test_erasing_on_request(staff, staff_client):
    person = take_part(make_study(user=staff))
    assert staff_client.get(address("erase", person)).status_code == 405
    staff_client.post(address("erase", person))
    assert not Event.objects.exists()
    assert AuditRecord.objects.get(action="erase").actor == "experimenter"


def test_a_replay_shows_each_attempt_as_it_was(admin_client):
    session = start_scripted("MC TP TP", retry_chance=1)
    options = [session.deck.items[each].answer for each in session.card.options]
    wrong = next(each for each in options if each != "cat")
    session = submit_answer(session, 1, wrong, Observed(client_ms=2500, tabbed_away=True))
    session = submit_answer(session, 2, "cat")
    for step, typed in ((3, "hound"), (3, "DOG"), (4, "whale")):
        try:
            session = submit_answer(session, step, typed)
        except Refused:
            continue

    def replay(step):
        return LexborHTMLParser(
            admin_client.get(reverse("monitor:replay", args=[session.pk]), {"step": step}).text
        )

    first = replay(1)
    assert [each.text() for each in first.css(".offered bdi")] == options
    assert first.css_first(".offered .chosen.bad bdi").text() == wrong
    assert "2.5 s" in first.css_first(".facts").text() and "Tabbed away" in first.css_first(".facts").text()
    assert len(replay(2).css(".offered li")) == len(options) - 1
    assert [each.text() for each in replay(3).css(".facts bdi")] == ["hound", "DOG", "dog"]
    assert "whale" in replay("last").css_first("main .notice").text()


def test_arrow_keys_step_through_a_replay(page, log_in, staff):
    person = take_part(make_study(user=staff))
    log_in(staff)
    page.goto(address("participant", person))
    page.get_by_role("link", name="Replay").click()
    for key, heading in (("ArrowRight", "Card 2"), ("ArrowRight", "Quiz card 3"), ("ArrowLeft", "Card 2")):
        page.wait_for_load_state()
        with page.expect_navigation():
            page.keyboard.press(key)
        assert page.locator("nav strong").inner_text() == heading
