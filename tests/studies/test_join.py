import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from students.models import Event, Learner, Session
from studies.design import lifecycle
from studies.models import Participant
from tests.studies.helpers import (
    SONA_CREDIT,
    answer_cards,
    condition,
    days_pass,
    enrol,
    make_study,
    take_part,
)
from tests.studies.visitor import Visitor

pytestmark = pytest.mark.django_db

CODES = {
    each: each.upper() for each in ("completed", "no_consent", "screened_out", "failed_attention", "full")
}
PROLIFIC = {"platform": "prolific", "codes": CODES}
AGE = {"name": "age", "text": "Your age?", "kind": "number", "accept": ["18.."]}
COMMENTS = {"name": "comments", "text": "Anything else?", "kind": "text"}


def check(name):
    return {"name": name, "text": "Choose B.", "options": ["A", "B"], "accept": ["B"], "attention": True}


def from_prolific(study, person="anna", submission="s1"):
    return Visitor(study, PROLIFIC_PID=person, SESSION_ID=submission, STUDY_ID="project")


def test_a_participant_goes_from_consent_to_the_completion_code():
    study = make_study(recruiter=PROLIFIC, screening=[AGE], closing=[COMMENTS], debrief="It was Spanish.")
    visitor = from_prolific(study)
    assert "Do you agree?" in visitor.text
    assert visitor.agree().stage == "screening"
    assert visitor.post(stage="screening", **{"q-age": "30"}).stage == "instructions"
    assert visitor.play().stage == "closing"
    assert "COMPLETED" not in visitor.reply.text
    visitor.post(stage="closing", **{"q-comments": "Fun"})

    assert (visitor.ending, visitor.code) == ("completed", "COMPLETED")
    assert visitor.way_back == "https://app.prolific.com/submissions/complete?cc=COMPLETED"
    assert "It was Spanish." in visitor.text
    record = visitor.record
    assert (record.recruiter_id, record.assignment_id, record.project_id) == ("anna", "s1", "project")
    assert record.answers == {"age": 30, "comments": "Fun"}
    assert (record.session.cohort, record.session.condition) == (study.cohort, "only")
    assert not visitor.client.cookies


def test_pages_keep_their_address_secret_and_may_be_framed():
    reply = Visitor(make_study()).reply
    assert (reply["Cache-Control"], reply["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert "X-Frame-Options" not in reply
    assert "Cookie" not in reply.get("Vary", "")


def test_declining_consent_ends_with_its_own_code_and_takes_no_place():
    visitor = from_prolific(make_study(recruiter=PROLIFIC)).post(stage="consent", choice="decline")
    assert (visitor.ending, visitor.code, visitor.record.condition) == ("no_consent", "NO_CONSENT", "")
    assert visitor.agree().ending == "no_consent"


def test_a_screen_out_survives_reload_other_answers_and_re_entry():
    study = make_study(recruiter=PROLIFIC, screening=[AGE])
    visitor = from_prolific(study).agree().post(stage="screening", **{"q-age": "17"})
    assert visitor.code == "SCREENED_OUT"
    assert visitor.reload().code == "SCREENED_OUT"
    assert visitor.post(stage="screening", **{"q-age": "40"}).code == "SCREENED_OUT"
    assert visitor.post(stage="instructions").code == "SCREENED_OUT"
    assert visitor.enter().code == "SCREENED_OUT"
    assert "already entered" in from_prolific(study, "ANNA", "another").text
    assert Participant.objects.get().answers == {"age": 17}
    assert not Session.objects.exists()


@pytest.mark.parametrize(("last", "ending"), [("B", "completed"), ("A", "failed_attention")])
def test_attention_checks_are_counted_across_both_pages(last, ending):
    study = make_study(recruiter=PROLIFIC, screening=[check("first")], closing=[check("last")])
    visitor = from_prolific(study).agree().post(stage="screening", **{"q-first": "A"}).play()
    assert visitor.post(stage="closing", **{"q-last": last}).code == ending.upper()


@pytest.mark.parametrize("age", ["", "old", "nan", "1e400", "9" * 5000, "3\0"])
def test_an_unusable_answer_is_asked_again_with_the_others_kept(age):
    visitor = Visitor(make_study(screening=[AGE, COMMENTS])).agree()
    visitor.post(stage="screening", **{"q-age": age, "q-comments": "Kept for me"})
    assert (visitor.reply.status_code, visitor.stage, visitor.record.answers) == (400, "screening", {})
    assert "Kept for me" in visitor.text


def test_no_step_can_be_skipped():
    visitor = Visitor(make_study(closing=[COMMENTS]))
    assert visitor.post(stage="instructions").stage == "consent"
    visitor.agree().post(stage="instructions")
    for form in ({"stage": "closing", "q-comments": "x"}, {"choice": "skip"}, {"stage": "delayed"}):
        assert not visitor.post(**form).code
    assert visitor.record.stage == "cards"


def test_a_stale_page_overwrites_nothing():
    visitor = Visitor(make_study(closing=[COMMENTS])).agree().play()
    visitor.post(stage="closing", **{"q-comments": "First"})
    visitor.post(stage="closing", **{"q-comments": "Second"})
    assert visitor.post(stage="consent", choice="decline").ending == "completed"
    assert visitor.record.answers == {"comments": "First"}


def test_no_code_is_shown_unless_the_completion_was_written(monkeypatch):
    visitor = from_prolific(make_study(recruiter=PROLIFIC, closing=[COMMENTS])).agree().play()

    def disk_full(*args, **kwargs):
        raise OperationalError("database or disk is full")

    with monkeypatch.context() as broken:
        broken.setattr(Participant, "save", disk_full)
        visitor.post(stage="closing", **{"q-comments": "Fun"})
        assert visitor.reply.status_code == 503
        assert visitor.reload().stage == "closing"
    assert visitor.post(stage="closing", **{"q-comments": "Fun"}).code == "COMPLETED"


def test_the_same_link_resumes_at_the_same_card():
    study = make_study(recruiter=PROLIFIC)
    first = from_prolific(study).agree().post(stage="instructions")
    answer_cards(first.record.session, cards=1)
    again = from_prolific(study)
    assert "Welcome back" in again.text
    assert again.post(stage="instructions").address == first.address
    assert (Session.objects.get().step, Learner.objects.count()) == (2, 1)


def test_a_persons_id_alone_does_not_reopen_their_record():
    study = make_study(recruiter=PROLIFIC)
    from_prolific(study).agree()
    for submission in ("guess", ""):
        assert from_prolific(study, submission=submission).reply.status_code == 403


def test_someone_who_only_looked_may_return_with_another_submission():
    study = make_study(recruiter=PROLIFIC)
    looked = from_prolific(study)
    assert from_prolific(study, submission="s2").agree().record.assignment_id == "s2"
    assert looked.reload().reply.status_code == 404


def test_two_studies_in_one_browser_stay_apart():
    browser = Client()
    first, second = (Visitor(make_study(), browser, id="anna") for _ in range(2))
    assert first.agree().play().ending == "completed"
    assert second.enter().stage == "consent"
    assert first.record.learner != second.record.learner


@pytest.mark.parametrize(
    ("recruiter", "parameters", "cause"),
    [
        (PROLIFIC, {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}, "placeholder"),
        (PROLIFIC, {"PROLIFIC_PID": "anna", "SESSION_ID": "{{%SESSION_ID%}}"}, "placeholder"),
        (PROLIFIC, {}, "has no PROLIFIC_PID"),
        (PROLIFIC, {"PROLIFIC_PID": "anna,500"}, "not an id"),
        (PROLIFIC, {"PROLIFIC_PID": "a" * 201}, "not an id"),
        ({}, {"id": "=cmd"}, "not an id"),
        ({}, {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}, "placeholder"),
        ({"require_id": True, "id_parameter": "who"}, {"id": "anna"}, "has no who"),
        (
            {"platform": "sona", "redirects": {"completed": SONA_CREDIT}},
            {"survey_code": "7"},
            "digits",
        ),
        (
            {"platform": "mturk", "submit_hosts": ["http://localhost"]},
            {"workerId": "W", "assignmentId": "A", "turkSubmitTo": "http://localhost:1"},
            "not a site that this study lists",
        ),
    ],
)
def test_a_misconfigured_link_makes_no_participant(recruiter, parameters, cause):
    visitor = Visitor(make_study(recruiter=recruiter), **parameters)
    assert visitor.reply.status_code == 400
    assert cause in visitor.text
    assert not Learner.objects.exists()


def test_a_plain_link_recognises_a_platforms_id():
    study = make_study()
    assert from_prolific(study).agree().home == from_prolific(study).home
    assert Visitor(study).home != Visitor(study).home


def test_a_plain_link_can_return_with_the_id():
    study = make_study(
        recruiter={"require_id": True, "redirects": {"completed": "http://localhost/done?who={id}"}}
    )
    assert Visitor(study, id="a@b").agree().play().way_back == "http://localhost/done?who=a%40b"


def test_those_who_took_a_named_study_are_turned_away():
    earlier = make_study("earlier")
    take_part(earlier, "anna", cards=1)
    Visitor(earlier, id="looked-only")
    later = make_study(recruiter=PROLIFIC, exclude_studies=["earlier"])
    assert from_prolific(later, "Anna").ending == "ineligible"
    assert from_prolific(later, "looked-only").stage == "consent"


@pytest.mark.parametrize("status", ["paused", "closed"])
def test_only_those_with_a_place_go_on_when_a_study_stops(status):
    study = make_study()
    placed, reading = Visitor(study, id="placed").agree(), Visitor(study, id="reading")
    lifecycle.change_status(study, status, "test")
    assert status in Visitor(study, id="new").text
    assert status in reading.agree().text
    assert placed.enter().play().ending == "completed"
    assert Participant.objects.exclude(condition="").count() == 1


def test_a_preview_works_on_a_draft_and_never_counts():
    study = make_study(draft=True, conditions=[condition("a", quota=1), condition("b", quota=1)])
    assert "not opened yet" in Visitor(study).text
    lifecycle.change_status(study, "open", "test")
    for _ in range(2):
        preview = Visitor(study, path=study.preview_path, condition="b").agree().play()
        assert (preview.ending, preview.record.condition, preview.record.session.preview) == (
            "completed",
            "b",
            True,
        )
    assert {enrol(study, person).condition for person in "xy"} == {"a", "b"}
    assert not study.participants.counted().exists()
    assert Visitor(study, path=study.preview_path).agree().post(choice="skip").ending == "completed"


def test_study_text_stays_text():
    text = "**Hi** <script>alert(1)</script> [a](javascript:alert(1)) ![b](http://localhost/b.png)"
    main = Visitor(make_study(title="<b>T</b>", consent=text)).html.css_first("main")
    assert main.css_first("strong").text() == "Hi"
    assert not main.css("script, img, b, a[href^=javascript]")


@pytest.mark.parametrize(
    "text",
    [
        ("|a" * 99 + "|\n" + "|-" * 99 + "|\n" + "a\n" * 99 + "\n") * 5,
        f"[a]: /{'x' * 2000}\n\n" + "[a]" * 900,
    ],
    ids=["tables", "references"],
)
def test_a_short_text_makes_no_huge_page(text):
    assert len(Visitor(make_study(consent=text)).reply.text) < 20_000


def test_ordinary_tables_and_reference_links_are_drawn():
    text = "| a | b |\n|-|-|\n| 1 | [site] |\n\n[site]: http://localhost/"
    assert Visitor(make_study(consent=text)).html.css_first("main td a").text() == "site"


def test_joining_is_rate_limited(settings, monkeypatch):
    monkeypatch.setattr("cards.rates.time", type("Clock", (), {"time": lambda: 0}))
    settings.STARTS_PER_MINUTE = 2
    study = make_study()
    assert [Visitor(study).reply.status_code for _ in range(3)] == [200, 200, 429]
    assert Participant.objects.count() == 2


def test_joining_takes_as_many_queries_in_a_crowded_study():
    study = make_study()

    def queries(person):
        with CaptureQueriesContext(connection) as captured:
            Visitor(study, id=person).agree().post(stage="instructions")
        return len(captured)

    queries("warm-up")
    early = queries("early")
    for number in range(20):
        enrol(study, f"p{number}")
    assert queries("late") == early


def test_the_delayed_test_repeats_the_quiz_by_the_same_link_as_a_second_submission():
    study = make_study(recruiter=PROLIFIC, delayed_test={"after_days": 7, "window_days": 2})
    first = from_prolific(study).agree().play()
    assert "Visit 2 opens" in first.text
    assert first.post(stage="delayed").ending == "completed"
    assert from_prolific(study, submission="s2").reply.status_code == 403

    lifecycle.change_status(study, "closed", "test")
    days_pass(8)
    later = from_prolific(study, submission="s2").play()
    assert later.ending == "delayed"
    assert later.code == study.design.visits[1].code != first.code
    assert later.record.attendances.last().assignment_id == "s2"
    asked = Event.objects.filter(phase="quiz").order_by("pk").values_list("session__label", "prompt")
    assert list(asked) == [("main", asked[0][1]), ("delayed", asked[0][1])]
    assert later.record.attendances.last().session.events.count() == 1
