from urllib.parse import urlsplit

import pytest
from django.core.exceptions import ImproperlyConfigured

from cards.errors import InputError
from studies.design import lifecycle
from studies.models import Study
from tests.backup.using import melil
from tests.prolific.helpers import OFFER, published, step, study_on_prolific
from tests.prolific.mock import LOST, TOKEN, error
from tests.studies.helpers import make_study
from tests.studies.visitor import Visitor
from tutor_site import environment

pytestmark = pytest.mark.slow


def recruit(*flags):
    return melil("study", "recruit", "pilot", *OFFER, *flags).splitlines()[-1]


def test_a_draft_has_the_link_the_codes_and_the_reward_in_cents(prolific):
    question = {"name": "adult", "text": "Adult?", "options": ["Yes", "No"], "accept": ["Yes"]}
    study = study_on_prolific(screening=[question])
    draft, codes = prolific.studies[recruit()], study.design.recruiter.codes
    assert (draft["reward"], draft["total_available_places"], draft["estimated_completion_time"]) == (
        250,
        10,
        12,
    )
    assert (draft["status"], draft["project"]) == ("UNPUBLISHED", "p1")
    assert {each["code"]: each["code_type"] for each in draft["completion_codes"]} == {
        codes.completed: "COMPLETED",
        codes.no_consent: "NO_CONSENT",
        codes.screened_out: "OTHER",
        codes.full: "OTHER",
    }
    assert all(each["actions"] == [{"action": "MANUALLY_REVIEW"}] for each in draft["completion_codes"])
    assert recruit() == draft["id"] and len(prolific.studies) == 1


@pytest.mark.parametrize(
    "recruiter", [{"platform": "prolific", "id_parameter": "who"}, {"id_parameter": "who"}]
)
def test_the_link_lets_someone_in_once_prolific_has_filled_it(prolific, recruiter):
    study = make_study("pilot", recruiter=recruiter)
    link = urlsplit(prolific.studies[recruit()]["external_study_url"])
    assert link.netloc == "melil.example.org"
    filled = link.query.replace("{{%", "my").replace("%}}", "")
    person = Visitor(study, path=link.path, **dict(each.split("=") for each in filled.split("&"))).record
    assert (person.recruiter_id, person.assignment_id) == ("myPROLIFIC_PID", "mySESSION_ID")


@pytest.mark.parametrize("workspaces", [{}, {"w1": []}])
def test_an_account_needs_no_project(prolific, workspaces):
    study_on_prolific()
    prolific.workspaces = workspaces
    assert "project" not in prolific.studies[recruit()]


def test_of_several_projects_none_is_guessed(prolific):
    study_on_prolific()
    prolific.workspaces = {"w1": ["p1"], "w2": ["p2"]}
    with pytest.raises(InputError, match=r"p1 \(W1: P1\); p2"):
        recruit()
    assert prolific.studies[recruit("--project", "p2")]["project"] == "p2"


@pytest.mark.parametrize(
    "flag", ["--reward=1.505", "--reward=1,50", "--reward=nan", "--reward=-1", "--places=0", "--minutes=x"]
)
def test_a_bad_figure_is_named_before_any_call(prolific, flag):
    study_on_prolific()
    with pytest.raises(InputError, match=flag.replace("=", " ")):
        recruit(flag)
    assert not prolific.calls


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (error(400, {"reward": ["Too low"]}), "Too low"),
        (error(422, ["One", "Two"]), "Two"),
        ((400, {"message": "Bad", "detail": f"No {TOKEN}"}), "Bad No …"),
        ((400, {"error": "Plain"}), "Plain"),
        ((405, ["Listed"]), "Listed"),
        ((502, "<html>Gateway</html>"), r"fault \(502\)"),
        ((302, ""), "302"),
        ((201, "<html>"), "can read"),
        (LOST, "lost.*two drafts"),
    ],
)
def test_each_failure_is_one_plain_message_and_no_second_draft(prolific, reply, said):
    study = study_on_prolific()
    prolific.fail("POST studies/", reply)
    with pytest.raises(InputError, match=said):
        recruit()
    assert (prolific.count("POST studies/"), study.postings.count()) == (1, 0)


def test_a_busy_prolific_is_asked_again_but_not_for_ever(prolific):
    study_on_prolific()
    prolific.fail("POST studies/", error(429), times=8)
    with pytest.raises(InputError, match="busy"):
        recruit()
    assert prolific.count("POST studies/") == 6
    assert [recruit()] == list(prolific.studies)


def test_publishing_asks_first_and_shows_the_cost_as_it_now_is(prolific):
    study = study_on_prolific()
    draft = prolific.studies[recruit()]
    draft.update(total_available_places=20, total_cost=6667)
    with pytest.raises(InputError, match=r"20 places at 2\.50.* 50\.00.* 66\.67.*not agreed"):
        step(study, "publish")
    assert draft["status"] == "UNPUBLISHED"
    assert "Recruiting, 20 places" in step(study, "publish", "--yes")
    with pytest.raises(InputError, match="published already"):
        step(study, "publish", "--yes")


def test_pausing_and_adding_places(prolific):
    remote = prolific.studies[published(study := study_on_prolific()).reference]
    for name, status in (("pause", "PAUSED"), ("resume", "ACTIVE")):
        step(study, name)
        assert remote["status"] == status
    with pytest.raises(InputError, match=r"5 more places.* 12\.50"):
        step(study, "places", "--total", 15)
    prolific.fail("PATCH", LOST, done=True)
    step(study, "places", "--total", 15, "--yes")
    with pytest.raises(InputError, match="It has 15 places"):
        step(study, "places", "--total", 15, "--yes")
    assert remote["total_available_places"] == 15


def test_one_visit_is_not_recruited_for_twice_at_once(prolific):
    study = study_on_prolific()
    recruit()
    prolific.fail("POST studies/id1/transition", LOST, done=True)
    with pytest.raises(InputError, match="may be published"):
        step(study, "publish", "--yes")
    second = prolific.studies[recruit("--places", 3)]
    assert second["filters"] == [{"filter_id": "previous_studies_blocklist", "selected_values": ["id1"]}]
    with pytest.raises(InputError, match="Another study"):
        step(study, "publish", "--yes")
    step(study, "discard")
    assert list(prolific.studies) == ["id1"]


def test_nothing_is_published_that_would_fail_its_people(prolific, settings):
    study = study_on_prolific()
    recruit()
    lifecycle.change_status(study, "paused", "test")
    with pytest.raises(InputError, match="turn everyone away"):
        step(study, "publish", "--yes")
    study.document["recruiter"]["codes"]["completed"] = "CORRECTED"
    Study.objects.update(status="open", document=study.document)
    with pytest.raises(InputError, match="codes have changed"):
        step(study, "publish", "--yes")
    settings.PUBLIC_URL, settings.PROLIFIC_IS_LOCAL = "", False
    with pytest.raises(InputError, match="MELIL_PUBLIC_URL"):
        recruit()


@pytest.mark.parametrize("command", [("recruit", *OFFER), ("pay", "--yes"), ("prolific", "check")])
def test_a_rehearsal_never_reaches_prolific(prolific, command):
    lifecycle.rehearse_study(study_on_prolific(), "trial")
    with pytest.raises(InputError, match="rehearsal"):
        melil("study", command[0], "trial", *command[1:])
    assert not prolific.calls


def test_a_token_goes_to_another_computer_only_over_tls(monkeypatch):
    monkeypatch.setenv("MELIL_PROLIFIC_URL", "http://prolific.example.org/api/v1")
    with pytest.raises(ImproperlyConfigured, match="https"):
        environment.prolific_url()


def test_the_reward_is_said_back_with_a_command_that_can_be_pasted(prolific):
    study_on_prolific()
    Study.objects.update(name="my pilot")
    said = melil("study", "recruit", "my pilot", *OFFER)
    assert "Places: 10. Reward: 2.50 each." in said and "study prolific 'my pilot' publish" in said
