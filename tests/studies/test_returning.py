"""Who may reopen a record, and what someone who comes back is shown."""

import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from studies.design import lifecycle
from studies.models import Participant
from tests.studies.helpers import SONA_CREDIT, condition, days_pass, make_study, take_part
from tests.studies.visitor import Visitor

pytestmark = pytest.mark.django_db

LATER = {"after_days": 7, "window_days": 2}
AGE = {"name": "age", "text": "Your age?", "kind": "number", "accept": ["18.."]}
SONA = {"platform": "sona", "redirects": {"completed": SONA_CREDIT}}
PROLIFIC = {"platform": "prolific", "codes": {"completed": "FIRST", "delayed": "SECOND"}}


def from_prolific(study, submission="s1"):
    return Visitor(study, PROLIFIC_PID="anna", SESSION_ID=submission)


def gives_away(visitor):
    record = Participant.objects.get()
    secrets = (record.token, record.learner.label, record.return_key or record.token, "FIRST")
    return [each for each in secrets if each in visitor.reply.text + visitor.address]


@pytest.mark.parametrize(("recruiter", "link"), [({}, {"id": "anna"}), (SONA, {"survey_code": "1234"})])
def test_an_id_alone_opens_nothing_and_with_the_return_key_carries_on(recruiter, link):
    study = make_study(recruiter=recruiter, screening=[AGE])
    anna = Visitor(study, **link).agree()
    other = Visitor(study, **link)
    assert (other.reply.status_code, gives_away(other)) == (403, [])
    assert not gives_away(Visitor(study, secret="guess", **link))
    assert "not the key" in Client().post(other.link, {"key": "AAAAAAAA"}).text

    other.key = anna.key.replace("-", " ").upper()
    assert (other.enter().home, other.stage) == (anna.home, "screening")


def test_a_personal_link_with_a_secret_needs_no_key():
    study = make_study()
    anna = Visitor(study, id="anna", secret="x7").agree()
    assert Visitor(study, id="anna", secret="x7").home == anna.home
    assert Visitor(study, id="anna").reply.status_code == 403


def test_opening_someones_link_before_they_do_gains_nothing():
    study = make_study()
    early = Visitor(study, id="anna")
    assert Visitor(study, id="anna").home == early.home  # a double click
    Participant.objects.update(active_at=F("active_at") - timedelta(minutes=1))
    Visitor(study, id="anna").agree()
    assert early.reload().reply.status_code == 404


@pytest.mark.parametrize(
    ("recruiter", "first", "second"),
    [
        (PROLIFIC, {"PROLIFIC_PID": "anna", "SESSION_ID": "1"}, {"PROLIFIC_PID": "anna", "SESSION_ID": "2"}),
        ({"codes": PROLIFIC["codes"]}, {"id": "anna"}, {"id": "anna"}),
    ],
)
def test_whoever_is_let_in_for_the_delayed_test_reaches_only_that(recruiter, first, second):
    study = make_study(recruiter=recruiter, delayed_test=LATER)
    anna = Visitor(study, **first).agree().play()
    days_pass(8)
    anna.reload().post(stage="delayed")  # begun from her own page, to which its cards would lead back
    later = Visitor(study, **second)
    assert not gives_away(later)
    assert not gives_away(later.get(later.home + "?visit=first"))
    assert not gives_away(later.post(stage="delayed"))
    assert (later.reload().play().code, gives_away(later)) == ("SECOND", [])
    token = later.record.attendances.last().token
    Client().post(f"/join/you/{token}/withdraw/")
    assert Participant.objects.exists()


def test_a_look_does_not_lock_the_person_out_and_a_begun_test_stays_with_its_submission():
    study = make_study(recruiter=PROLIFIC, delayed_test=LATER)
    from_prolific(study).agree().play()
    days_pass(8)
    stranger = from_prolific(study, "made-up")
    anna = from_prolific(study, "s2").post(stage="delayed")
    assert stranger.reload().reply.status_code == 404
    assert from_prolific(study, "made-up").reply.status_code == 403
    assert anna.enter().play().code == from_prolific(study, "s2").code == "SECOND"


def test_a_test_taken_from_a_bookmark_is_still_handed_in_as_the_second_task():
    recruiter = {"platform": "mturk", "submit_hosts": ["http://localhost"]}
    study = make_study(recruiter=recruiter, delayed_test=LATER)
    anna = Visitor(study, workerId="W", assignmentId="A1").agree().play()
    days_pass(8)
    assert "open it there too" in anna.reload().play().text
    assert 'value="A1"' not in anna.reply.text
    assert 'value="A2"' in Visitor(study, workerId="W", assignmentId="A2").reply.text
    assert 'value="A1"' in anna.get(anna.home + "?visit=first").reply.text


@pytest.mark.parametrize(("days", "heading"), [(8, "Welcome back"), (10, "Visit 2 has closed")])
def test_the_first_code_stays_within_reach_and_is_not_passed_off_as_the_second(days, heading):
    anna = from_prolific(make_study(recruiter=PROLIFIC, delayed_test=LATER)).agree().play()
    days_pass(days)
    assert heading in anna.enter().text
    assert ("You have finished" in anna.text, anna.code) == (False, "")
    assert anna.get(anna.home + anna.html.css_first("a[href^='?']").attributes["href"]).code == "FIRST"


def test_a_missed_test_cannot_be_begun():
    anna = Visitor(make_study(delayed_test=LATER)).agree().play()
    days_pass(10)
    assert (anna.post(stage="delayed").ending, anna.record.attendances.last().session) == ("missed", None)


@pytest.mark.parametrize("protocol", [{}, {"quiz": False}, {"quiz": False, "quiz_trained": 2}])
def test_a_preview_that_skipped_the_cards_gets_a_delayed_test(protocol):
    study = make_study(draft=True, conditions=[condition(protocol=protocol)], delayed_test=LATER)
    preview = Visitor(study, path=study.preview_path).agree().post(choice="skip")
    assert preview.post(stage="delayed", choice="now").play().ending == "delayed"


@pytest.mark.parametrize("status", ["paused", "closed"])
def test_someone_held_up_at_screening_can_withdraw(status):
    study = make_study(recruiter=PROLIFIC, screening=[AGE])
    anna = from_prolific(study).agree()
    lifecycle.change_status(study, status, "test")
    assert status in anna.reload().text
    link = anna.enter().html.css_first("a[href$='/withdraw/']").attributes["href"]
    anna.client.post(link)
    assert not Participant.objects.exists()


def test_someone_who_declined_can_have_their_id_erased():
    anna = from_prolific(make_study(recruiter=PROLIFIC)).post(stage="consent", choice="decline")
    assert anna.html.css_first("a[href$='/withdraw/']")


def test_claiming_to_be_a_bot_is_no_short_cut_to_the_code():
    study = make_study(recruiter=PROLIFIC)
    visitor = Visitor(study, PROLIFIC_PID="anna", simulated=1).agree()
    assert visitor.post(choice="skip").stage == "instructions"
    assert (visitor.play().ending, "FIRST" in visitor.reply.text) == ("completed", False)


def test_erasing_by_command_leaves_no_record_of_that_id():
    study = make_study("s")
    take_part(study, "Anna")
    Participant.objects.update(person_hash="made under another key")
    take_part(study, "anna")
    ben = take_part(study, "ben")
    call_command("study", "erase", "s", "anna", stdout=io.StringIO())
    assert list(Participant.objects.all()) == [ben]


def test_a_browser_brings_its_own_user_back_and_another_must_be_told_the_key(page, browser, live_server):
    link = f"{live_server.url}{make_study().join_path}?id=anna"
    page.goto(link)
    page.get_by_role("button", name="I agree").click()
    key, home = page.inner_text("#return-key"), page.url
    page.wait_for_load_state()
    page.goto(link, wait_until="commit")
    page.wait_for_url(home)

    with browser.new_context() as context:
        other = context.new_page()
        other.goto(link)
        for typed, then in (("WRONGKEY", "#wrong-key"), (key, "#return-key")):
            other.get_by_label("Return key").fill(typed)
            other.keyboard.press("Enter")
            other.wait_for_selector(then)
        assert other.url == home
