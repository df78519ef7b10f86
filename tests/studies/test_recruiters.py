"""Each preset in Chromium with all cookies blocked, inside a frame of a mock platform on another site."""

import json
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from studies.links import recruiting_link
from studies.models import Participant
from studies.platforms import PROLIFIC
from tests.playing import until_it_listens
from tests.studies.helpers import condition, make_study

pytestmark = pytest.mark.slow

LESSON = {
    "conditions": [
        condition(protocol={"cards": 1, "quiz": False, "quiz_trained": 1, "example_seconds": 0}, quota=1)
    ],
    "screening": [
        {"name": "adult", "text": "Are you an adult?", "options": ["Yes", "No"], "accept": ["Yes"]}
    ],
    "closing": [{"name": "comments", "text": "Any comments?", "kind": "text"}],
}


class MockPlatform(BaseHTTPRequestHandler):
    """/task frames a link. Any other address says what it received."""

    def do_GET(self):
        self._reply(urlsplit(self.path).query)

    def do_POST(self):
        self._reply(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def _reply(self, query):
        path, given = urlsplit(self.path).path, dict(parse_qsl(query))
        body = f"<output>{escape(json.dumps([self.command, path, given]))}</output>"
        if path == "/task":
            body = f'<iframe src="{escape(given["link"])}" width="700" height="600"></iframe>'
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Set-Cookie", "probe=1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def platform():
    """On 127.0.0.1, which is another site than the study's localhost."""
    with ThreadingHTTPServer(("127.0.0.1", 0), MockPlatform) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def cookieless(chromium, tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    (profile / "Default").mkdir()
    blocked = {"profile": {"default_content_setting_values": {"cookies": 2}}}
    (profile / "Default" / "Preferences").write_text(json.dumps(blocked))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch_persistent_context(profile, executable_path=chromium)


class Worker:
    def __init__(self, page, site, platform):
        self.page, self.site, self.platform, self.frame = page, site, platform, page.frame_locator("iframe")

    def open(self, study, filled=None, **appended):
        """As the platform would: fill in the link's placeholders, or append parameters."""
        link = recruiting_link(study, self.site)
        for placeholder, value in (filled or {}).items():
            link = link.replace(placeholder, value)
        link += f"?{urlencode(appended)}" if appended else ""
        self.page.goto(f"{self.platform}/task?{urlencode({'link': link})}")
        assert self.page.evaluate("document.cookie") == ""

    def press(self, name):
        self.frame.get_by_role("button", name=name).click()

    def screen(self, answer):
        self.press("I agree")
        self.frame.get_by_label(answer).check()
        self.press("Continue")

    def reach_the_last_page(self):
        self.screen("Yes")
        self.press("Begin")
        for button, then in (("Next", "#response"), ("I don’t know", "textarea")):
            self.frame.get_by_role("button", name=button).wait_for()
            until_it_listens(self.page, self.frame)
            self.press(button)
            self.frame.locator(then).wait_for()
        self.frame.get_by_label("Any comments?").fill("None")

    def finish(self):
        self.reach_the_last_page()
        self.press("Finish")

    def go_back(self, stays_in_frame=False):
        self.frame.locator("#return").click()
        return json.loads((self.frame if stays_in_frame else self.page).locator("output").inner_text())


@pytest.fixture
def worker(cookieless, live_server, platform):
    faults = []
    with cookieless.new_page() as page:
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield Worker(page, live_server.url, platform)
    assert not faults


def test_prolific_gets_the_code_of_each_ending(worker, platform, monkeypatch):
    monkeypatch.setitem(vars(PROLIFIC), "code_url", f"{platform}/submissions/complete")
    study = make_study(recruiter={"platform": "prolific"}, **LESSON)
    for ending, act in (
        ("no_consent", lambda: worker.press("I do not agree")),
        ("screened_out", lambda: worker.screen("No")),
        ("completed", worker.finish),
        ("full", lambda: None),
    ):
        worker.open(study, {"{{%PROLIFIC_PID%}}": ending, "{{%SESSION_ID%}}": "s", "{{%STUDY_ID%}}": "t"})
        act()
        code = study.design.recruiter.codes.get(ending)
        assert worker.go_back() == ["GET", "/submissions/complete", {"cc": code}]
        assert study.participants.get(recruiter_id=ending).status == ending


def test_connect_has_a_redirect_for_completion_and_one_for_a_screen_out(worker, platform):
    redirects = {"completed": f"{platform}/complete", "screened_out": f"{platform}/screen-out"}
    study = make_study(recruiter={"platform": "connect", "redirects": redirects}, **LESSON)
    worker.open(study, participantId="minor", assignmentId="A1", projectId="P")
    worker.screen("No")
    assert worker.go_back() == ["GET", "/screen-out", {}]
    worker.open(study, participantId="adult", assignmentId="A2", projectId="P")
    worker.finish()
    assert worker.go_back() == ["GET", "/complete", {}]


def test_sona_grants_credit_to_the_survey_code(worker, platform):
    credit = f"{platform}/webstudy_credit.aspx?experiment_id=12&credit_token=abc&survey_code=XXXX"
    study = make_study(recruiter={"platform": "sona", "redirects": {"completed": credit}}, **LESSON)
    worker.open(study, {"%SURVEY_CODE%": "54321"})
    worker.finish()
    expected = {"experiment_id": "12", "credit_token": "abc", "survey_code": "54321"}
    assert worker.go_back() == ["GET", "/webstudy_credit.aspx", expected]


def test_mturks_protocol_previews_without_a_record_and_submits_a_form(worker, platform):
    study = make_study(recruiter={"platform": "mturk", "submit_hosts": [platform]}, **LESSON)
    worker.open(study, hitId="H", assignmentId="ASSIGNMENT_ID_NOT_AVAILABLE")
    expect(worker.frame.get_by_text("Accept this task")).to_be_visible()
    assert not Participant.objects.exists()
    worker.open(study, hitId="H", assignmentId="A1", workerId="W1", turkSubmitTo=platform)
    worker.finish()
    posted = {"assignmentId": "A1", "participant": Participant.objects.get().learner.label}
    assert worker.go_back(stays_in_frame=True) == ["POST", "/mturk/externalSubmit", posted]


def test_a_plain_link_ends_with_its_code_after_a_visible_retry_and_allows_withdrawal(worker):
    study = make_study(**LESSON)
    worker.open(study)
    worker.reach_the_last_page()
    worker.page.route("**/join/you/**", lambda route: route.abort())
    worker.press("Finish")
    expect(worker.frame.get_by_role("alert")).to_contain_text("Trying again")
    worker.page.unroute("**/join/you/**")
    expect(worker.frame.locator("#code")).to_have_text(study.design.recruiter.codes.completed, timeout=15_000)
    assert Participant.objects.get().answers == {"adult": "Yes", "comments": "None"}

    worker.frame.get_by_role("link", name="withdraw").click()
    worker.press("Withdraw and erase")
    worker.frame.get_by_text("You have withdrawn").wait_for()
    assert not Participant.objects.exists()
