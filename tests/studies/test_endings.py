"""A study opens only if every ending that a person can reach pays or credits them rightly."""

import io
from dataclasses import replace
from html import unescape

import pytest
from django.core.management import call_command
from django.urls import reverse

from cards.errors import InputError
from students.models import AuditRecord
from studies.design import endings, files, lifecycle
from studies.design.faults import faults
from studies.models import Study
from studies.pages.sections import SECTIONS
from studies.schema import Design
from tests.studies.helpers import SONA_CREDIT, condition, make_design, make_study, stored_as_it_is
from tests.studies.visitor import Visitor

pytestmark = pytest.mark.django_db

PROLIFIC_URL = "https://app.prolific.com/submissions/complete?cc="
LATER = {"delayed_test": {"after_days": 7}}
CHECK = {"name": "check", "text": "Choose B.", "options": ["A", "B"], "accept": ["B"], "attention": True}
NO_QUIZ = condition("bare", protocol={"cards": 2, "quiz": False})


def on(platform, code="", address="", **more):
    codes, redirects = more.pop("codes", {}), more.pop("redirects", {})
    return {
        "recruiter": {
            "platform": platform,
            "codes": {"completed": code} | codes,
            "redirects": {"completed": address} | redirects,
            **more,
        }
    }


FAULTY = [
    (on("connect"), "Connect's completion code"),
    (on("connect", "0A1B2C3D4E") | LATER, "The visit delayed has no way to be paid"),
    (on("connect", "K7QF2M9X"), "made up by Melil"),
    (on("connect", "0A1B2C3D4E", id_parameter="id"), "sends the id as participantId"),
    (on("connect", address=SONA_CREDIT), "another platform"),
    (on("connect", address="http://localhost/a", redirects={"no_consent": "http://localhost/a"}), "the same"),
    (on("sona", address=SONA_CREDIT) | LATER, "would earn nothing"),
    (on("sona", address=SONA_CREDIT, redirects={"delayed": SONA_CREDIT}) | LATER, "one sign-up"),
    (on("sona", address="https://school.sona-systems.com/default.aspx"), "grants no credit"),
    (on("sona", address="https://school.sona-systems.com/webstudy_credit.aspx"), "grants no credit"),
    (on("prolific", "MINE", PROLIFIC_URL + "THEIRS"), "is MINE, but its return address carries THEIRS"),
    (on("prolific", address="https://app.prolific.com/submissions/complete"), "carries no code"),
    (on("prolific", PROLIFIC_URL + "C1"), "is a web address"),
    (on("prolific", id_parameter="SESSION_ID"), "for something else"),
    (on("link", "example.org/done"), "is a web address"),
    (on("link", address="http://localhost/?who={id}"), "must require one"),
    (on("mturk", submit_hosts=["https://www.mturk.com/mturk/externalSubmit"]), "nothing after its name"),
    (on("mturk", submit_hosts=["https://www.mturk.com"], id_parameter="survey_code"), "as workerId"),
    (on("link", require_id=False) | {"bonus": {"top_places": 1, "top_amount": 5}}, "has no id"),
    ({"conditions": [condition(), NO_QUIZ], "bonus": {"per_quiz_answer": 1}}, "bare has no quiz"),
    ({"conditions": [NO_QUIZ], "bonus": {"top_places": 1, "top_amount": 5}}, "bare has no quiz"),
    (
        {"conditions": [condition(protocol={"cards": 0})], "bonus": {"per_training_answer": 1}},
        "asks for none",
    ),
    ({"closing": [CHECK]}, "Nobody can fail"),
    ({"closing": [CHECK | {"accept": ["A", "B"]}], "attention_failures_allowed": 0}, "Every option passes"),
]


def run(*arguments):
    out = io.StringIO()
    call_command("study", *map(str, arguments), stdout=out)
    return out.getvalue()


def save_form(client, study, key, **changes):
    """As a browser would: every field as it is drawn, but for the changes."""
    address = reverse("studies:edit" if key in SECTIONS else "studies:part", args=[study.pk, key])
    drawn = [field for form in client.get(address).context["section"].forms.values() for field in form]
    data = {field.html_name: field.value() for field in drawn if field.value() not in (None, False, ())}
    data |= {
        field.html_name: 0 for field in drawn if type(field.value()) in (int, float) and not field.value()
    }
    return client.post(address, data | changes, follow=True)


def reachable(design, has_quotas):
    return [each.name for each in endings.reachable(design, has_quotas)]


def stored(study):
    return Study.objects.get(pk=study.pk)


@pytest.mark.parametrize(("changes", "cause"), FAULTY, ids=[cause for _, cause in FAULTY])
def test_a_design_that_would_pay_wrongly_does_not_open(changes, cause):
    with pytest.raises(InputError, match=cause):
        make_study(**changes)


@pytest.mark.parametrize("status", ["draft", "paused"])
def test_no_way_of_opening_gets_past_a_fault(staff, staff_client, status):
    study = make_study("s", user=staff, draft=True, **on("connect"))
    Study.objects.update(status=status)
    page = staff_client.post(reverse("studies:switch", args=[study.pk]), {"status": "open"}, follow=True)
    api = staff_client.patch(f"/api/v1/studies/{study.pk}/", {"status": "open"}, "application/json")
    with pytest.raises(InputError, match="completion code"):
        run("open", "s")
    assert "completion code" in page.text
    assert (api.status_code, stored(study).status) == (400, status)


@pytest.mark.slow
@pytest.mark.parametrize("name", files.TEMPLATES)
def test_a_template_opens_as_it_comes_and_its_attention_checks_can_be_failed(name):
    for platform in ("link", "prolific"):
        run("create", "--template", name, "--name", platform, "--recruiter", platform)
    assert "failed_attention" in reachable(Study.objects.get(name="link").design, False)


def test_only_the_endings_that_can_be_reached_are_listed():
    assert reachable(make_design(), False) == ["completed", "no_consent"]
    screened = make_design(screening=[CHECK | {"attention": False}], **LATER)
    assert reachable(screened, True) == ["completed", "no_consent", "screened_out", "full", "delayed"]


def test_choosing_connect_drops_what_the_plain_link_left_behind(staff, staff_client):
    study = make_study(user=staff, draft=True, recruiter={"id_parameter": "who"})
    page = save_form(staff_client, study, "recruiter", platform="connect")
    recruiter = stored(study).design.recruiter
    assert (recruiter.codes.completed, recruiter.id_parameter) == ("", "")
    assert "Enter CloudResearch Connect's completion code" in unescape(page.text)
    save_form(staff_client, study, "recruiter", **{"codes-completed": "0A1B2C3D4E"})
    assert not faults(stored(study))


def test_a_pasted_prolific_address_brings_its_code(staff, staff_client):
    study = make_study(user=staff, **on("prolific"))
    save_form(staff_client, study, "recruiter", **{"redirects-completed": PROLIFIC_URL + "C1THEIRS"})
    visitor = Visitor(study, PROLIFIC_PID="anna", SESSION_ID="s").agree().play()
    assert (visitor.code, visitor.way_back) == ("C1THEIRS", PROLIFIC_URL + "C1THEIRS")
    assert stored(study).design.recruiter.codes.completed == "C1THEIRS"


def test_a_code_is_corrected_by_page_api_and_command_with_an_audit_record(staff, staff_client, tmp_path):
    study = make_study("s", user=staff, **on("connect", "WRONG"))
    visitor = Visitor(study, participantId="anna", assignmentId="a").agree().play()
    save_form(staff_client, study, "recruiter", **{"codes-completed": "PAGE"})
    assert visitor.reload().code == "PAGE"
    design = make_design(**on("connect", "API")).to_document()
    staff_client.patch(f"/api/v1/studies/{study.pk}/", {"design": design}, "application/json")
    assert visitor.reload().code == "API"
    (file := tmp_path / "design.toml").write_text(run("design", "s").replace('"API"', '"FILE"'))
    for _ in range(2):
        run("update", "s", "--file", file)
    assert visitor.reload().code == "FILE"
    records = AuditRecord.objects.filter(action="correct").order_by("pk")
    assert [each.actor for each in records] == [staff.username, staff.username, "command line"]
    assert records[0].detail == {"recruiter.codes.completed": {"from": "WRONG", "to": "PAGE"}}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (on("connect"), "completion code"),
        (on("prolific"), "frozen"),
        (on("connect", "RIGHT") | {"bonus": {"per_quiz_answer": 1}}, "frozen"),
    ],
)
def test_a_correction_can_neither_break_a_study_nor_change_its_terms(changes, cause):
    study = make_study(**on("connect", "RIGHT"))
    with pytest.raises(InputError, match=cause):
        lifecycle.save_design(study, make_design(**changes))
    assert stored(study).design.recruiter.codes.completed == "RIGHT"


def test_a_faulty_study_that_is_already_open_runs_shows_its_faults_and_can_be_mended(staff, staff_client):
    prizes = {"bonus": {"top_places": 3, "top_amount": 10}, "closing": [CHECK]}
    study = stored_as_it_is(**on("link", "DONE", require_id=False), **prizes)
    study.cohort.members.add(staff)
    assert Visitor(study).agree().play().post(stage="closing", **{"q-check": "A"}).code == "DONE"
    overview = staff_client.get(study.get_absolute_url()).text
    assert all(text in overview for text in ("needs correcting", "Nobody can fail", "has no id"))

    save_form(staff_client, study, "rules", attention_failures_allowed=0)
    page = save_form(staff_client, study, "bonus", top_places=0, top_amount=0)
    assert "needs correcting" not in page.text
    assert "frozen" in staff_client.get(reverse("studies:edit", args=[study.pk, "bonus"]), follow=True).text


def test_a_closed_study_is_not_asked_to_change_its_attention_rule():
    study = stored_as_it_is(**on("link", "DONE"), closing=[CHECK])
    assert faults(study)
    lifecycle.change_status(study, "closed", "test")
    assert not faults(study)


def test_a_stored_code_that_disagrees_with_its_address_gives_way_to_it():
    study = stored_as_it_is(**on("prolific", "MINE", PROLIFIC_URL + "THEIRS"))
    assert Visitor(study, PROLIFIC_PID="anna").agree().play().code == "THEIRS"


def test_a_corrected_mturk_host_reaches_those_who_have_arrived():
    study = stored_as_it_is(**on("mturk", submit_hosts=["http://localhost/mturk/externalSubmit"]))
    visitor = Visitor(study, workerId="W", assignmentId="A").agree().play()
    recruiter = replace(study.design.recruiter, submit_hosts=("http://localhost",))
    lifecycle.save_design(study, replace(study.design, recruiter=recruiter))
    assert 'action="http://localhost/mturk/externalSubmit"' in visitor.reload().reply.text


@pytest.mark.parametrize(
    ("key", "changes", "said"),
    [
        ("recruiter", {"redirects-completed": "sona"}, "'sona' is not a whole address"),
        (
            "recruiter",
            {"submit_hosts": "x" * 300},
            "“Sites that may receive the work”: This can have at most 200",
        ),
        ("bonus", {"top_places": 2}, "Top prizes need both"),
        (
            "conditions",
            {"name": "b", "protocol-kind_mix": "1, 1, 1"},
            "“Shares of EX, MC and TP cards”: Give",
        ),
        (
            "closing",
            {"text": "?", "name": "q", "options": "a\n" * 400},
            "“Options”: There can be at most 300",
        ),
        ("closing", {"text": "?", "name": "q", "options": "a\nb", "accept": "a_b"}, "'a_b' is listed as"),
    ],
)
def test_a_form_speaks_in_its_own_labels(staff, staff_client, key, changes, said):
    study = make_study(user=staff, draft=True)
    assert save_form(staff_client, study, key, **changes).context["error"].startswith(said)


def test_a_file_keeps_its_own_terms():
    document = make_design().to_document() | {"conditions": [condition(protocol={"kind_mix": [1, 1, 1]})]}
    with pytest.raises(InputError, match=r"\[\[conditions\]\] number 1: .*kind_mix"):
        Design.parse(document)
