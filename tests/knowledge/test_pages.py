import io
import re

import pytest
from playwright.sync_api import expect

import models_pkt
from jobs.models import LONG
from jobs.running import run_next, run_pending
from knowledge import fits
from knowledge.models import Fit
from models_pkt.paper.objective import Objective
from students.models import Cohort
from tests.knowledge.forgetting import keep, practice
from tests.pkt.logs import log, row
from tests.playing import play_to_the_end, start_scripted


def queue(client, **fields):
    group = re.search(r'name="groups" value="([^"]+)"', client.get("/models/").text)[1]
    return client.post("/models/", {"groups": [group], "model": "rng+vm", "action": "fit"} | fields)


def test_with_no_answers_the_page_says_what_to_do(staff_client):
    assert "import a log" in staff_client.get("/models/").text


@pytest.mark.slow
def test_a_fit_from_the_form_to_its_results_in_a_browser(transactional_db, page, log_in, staff, cohort):
    log_in(staff)
    page.goto("/models/")
    page.get_by_role("combobox", name="Model").select_option("rng+vm")
    page.get_by_role("button", name="Fit this model").click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    for _ in range(3):
        run_next(LONG)
    expect(page.get_by_text("2 of 6 folds done")).to_be_visible(timeout=30_000)
    run_pending()

    expect(page.get_by_role("heading", name="Learning curve")).to_be_visible(timeout=30_000)
    expect(page.get_by_role("heading", name="Acquisition and forgetting")).to_be_visible()
    scores = [f"{own['cross_entropy']['value']:.3f}" for own in Fit.objects.get().results["summary"]["rows"]]
    assert page.locator(".stats dd").all_inner_texts()[:2] == scores
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    file = page.request.get(page.get_by_role("link", name="Download the model").get_attribute("href"))
    assert models_pkt.load(io.BytesIO(file.body())).name == "rng+vm"
    page.get_by_role("link", name="Report with figures").click()
    page.wait_for_load_state()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3


def test_the_slider_moves_through_a_session(transactional_db, page, log_in, staff, cohort):
    log_in(staff)
    page.goto(f"/models/groups/{cohort.pk}/")
    page.get_by_role("link", name="L0").click()
    expect(page.get_by_role("heading", name="After card 16 of 16")).to_be_visible()
    page.get_by_label("Move through the session").press("Home")
    expect(page.get_by_role("heading", name="Before the first card")).to_be_visible(timeout=30_000)
    expect(page.get_by_text("They had met nothing")).to_be_visible()


def test_a_failed_fit_shows_its_cause_and_can_be_retried(staff_client, cohort, monkeypatch):
    address = queue(staff_client).url
    with monkeypatch.context() as patch:
        patch.setattr(Objective, "slope", lambda *_: 1 / 0)
        run_pending()
    assert "division by zero" in staff_client.get(address).text

    assert "division by zero" not in staff_client.post(f"{address}retry/", follow=True).text
    run_pending()
    page = staff_client.get(address).text
    assert "Held-out cross-entropy" in page and "This log has no times" in page


def test_one_learners_flips_are_fitted_and_judged_on_their_later_days(staff, staff_client):
    (cohort := Cohort.objects.create(name="Anki", kind="import")).members.add(staff)
    keep(practice("A", 30, kind="FLIP"), accounts=False, cohort=cohort)
    assert "only Personal can be fitted" in queue(staff_client).text
    address = queue(staff_client, action="compare").url
    run_pending()

    page, report = (staff_client.get(address + part).text for part in ("", "report/"))
    assert "On 240 held-out answers" in page and "Acquisition" not in page and "Figure 2" not in report
    assert all("12 h to 2 days" in each and "240 answers" in each for each in (page, report))


def test_comparing_queues_every_model_and_can_be_cancelled(staff_client, cohort):
    address = queue(staff_client, action="compare").url
    assert len(Fit.objects.get().candidates) == 16
    assert [staff_client.get(f"{address}{part}/").status_code for part in ("file", "report")] == [404, 404]
    staff_client.post(f"{address}cancel/")
    assert staff_client.get(f"{address}progress/")["HX-Redirect"] == "/models/"


def test_the_form_can_keep_the_papers_cohort(staff_client, bring):
    quiz = row("TP", "mo volebo", "I did fly", phase="quiz", feedback="none", learner="able")
    bring([quiz, quiz._replace(learner="unable", response="I fly")])
    queue(staff_client, quiz_right="on")
    assert [
        session.events.filter(phase="quiz", correct=True).count()
        for session in Fit.objects.get().sessions.all()
    ] == [1]


@pytest.mark.parametrize(
    "fields", [{"groups": []}, {"groups": ["9-9-x"]}, {"model": "\0"}, {"model": "uniform"}]
)
def test_a_bad_form_queues_nothing(staff_client, cohort, fields):
    assert queue(staff_client, **fields).status_code == 400
    assert not Fit.objects.exists()


def test_other_experimenters_see_and_change_nothing(client, staff, colleague, cohort):
    fit = fits.queue_fit(staff, cohort.sessions.all())
    client.force_login(colleague)
    pages = [f"{fit.pk}/{part}" for part in ("", "report/", "file/")]
    pages += [f"groups/{cohort.pk}/", f"sessions/{cohort.sessions.first().pk}/"]

    assert {client.get(f"/models/{each}").status_code for each in pages} == {404}
    assert {client.post(f"/models/{fit.pk}/{verb}/").status_code for verb in ("retry", "cancel")} == {404}
    assert "Pilot" not in client.get("/models/").text


def test_learners_and_guests_are_kept_out(client, django_user_model):
    assert client.get("/models/").status_code == 302
    client.force_login(django_user_model.objects.create_user("pupil"))
    assert client.get("/models/").status_code == 403


@pytest.mark.parametrize("query", ["card=-1", "card=½&fit=x", f"card={'9' * 5000}", "card=999&fit=999"])
def test_an_odd_card_or_fit_shows_the_end_of_the_session(staff_client, cohort, query):
    address = f"/models/sessions/{cohort.sessions.first().pk}/?{query}"
    assert "After card 16 of 16" in staff_client.get(address).text


def test_a_session_can_be_read_with_any_fit_of_its_deck(staff, staff_client, bring):
    cohort = bring(log(1))
    fit = fits.queue_fit(staff, cohort.sessions.all(), "rng+vm")
    run_pending()

    shown = staff_client.get(f"/models/sessions/{cohort.sessions.get().pk}/?card=0&fit={fit.pk}").text
    assert re.findall(r"<b>(\d+)%", shown) == ["6"] * 18  # the paper's models start from a uniform guess
    assert "Acquisition: how far" in staff_client.get(f"/models/groups/{cohort.pk}/").text

    Fit.objects.update(file=b"damaged", checksum="another")
    refused = staff_client.get(f"/models/sessions/{cohort.sessions.get().pk}/?fit={fit.pk}")
    assert refused.status_code == 400 and "it is damaged" in refused.text


def test_a_replay_names_the_kind_of_card_in_words(admin_client):
    session = play_to_the_end(start_scripted("EX TP"))
    assert '"badge">Typed<' in admin_client.get(f"/models/sessions/{session.pk}/").text
