import pytest
from axe_playwright_python.sync_playwright import Axe
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from jobs.running import run_pending
from scoring.model import ScoringModel
from students.models import STAFF, Cohort, Event, Score
from students.scores import with_scores
from synonyms.models import Refit
from tests.synonyms.words import LABELS, answer, labelled_file, start

pytestmark = pytest.mark.django_db


def current(**where):
    return list(
        with_scores(Event.objects.filter(**where)).order_by("pk").values_list("score_level", "score_model")
    )


def refit(client, cohort, content=None):
    upload = {"labels": SimpleUploadedFile("ours.csv", content.encode())} if content else {}
    reply = client.post(
        f"/synonyms/models/?cohort={cohort.pk}", {"title": "Ours", "use_corrections": "on", **upload}
    )
    run_pending()
    return reply


def test_curves_are_by_word_and_by_constraint(staff_client, cohort):
    answer(start(cohort=cohort, context="high"), "potato", "clear", "clear")
    answer(start(cohort=cohort, context="low"), "potato", "potato")
    shown = staff_client.get("/synonyms/", {"word": "limpid"}).context
    assert [line["points"] for line in shown["levels"]] == [[(1, 1), (2, 4), (3, 4)], [(1, 1), (2, 1)]]
    assert list(shown["page"]) == [("limpid", 2, 1, 2.5, 3, 1, 0.5)]


def test_review_puts_the_least_certain_first_and_groups_repeats(staff_client, cohort):
    answer(start(cohort=cohort), "clear", "shiny", "Shiny")
    rows = staff_client.get("/synonyms/review/").context["rows"]
    assert [(row["pair"].response.lower(), row["count"]) for row in rows] == [("shiny", 2), ("clear", 1)]


def test_a_correction_covers_repeats_outlasts_rescoring_and_keeps_the_earlier_score(staff_client, cohort):
    session = answer(start(cohort=cohort), "potato", "Potato")
    staff_client.post(f"/synonyms/review/{Event.objects.first().pk}/", {"level": "3"})
    answer(session, "POTATO")
    staff_client.post(f"/synonyms/models/rescore/?cohort={cohort.pk}")
    run_pending()
    assert current() == [(3, STAFF)] * 3
    assert list(Score.objects.filter(current=False).values_list("level", flat=True)) == [1, 1]


@pytest.mark.parametrize("level", ["", "5", "3.5", "²"])
def test_a_level_off_the_scale_is_refused(staff_client, cohort, level):
    answer(start(cohort=cohort), "potato")
    assert (
        staff_client.post(f"/synonyms/review/{Event.objects.get().pk}/", {"level": level}).status_code == 400
    )
    assert Score.objects.count() == 1


def test_staff_see_and_change_only_their_own_cohorts(staff_client, client):
    other = Cohort.objects.create(name="Theirs", kind="study")
    answer(start(cohort=other), "potato")
    assert "potato" not in staff_client.get("/synonyms/review/").text
    assert staff_client.post(f"/synonyms/review/{Event.objects.get().pk}/", {"level": "4"}).status_code == 404
    assert staff_client.post(f"/synonyms/models/rescore/?cohort={other.pk}").status_code == 404
    assert staff_client.post("/synonyms/models/choose/").status_code == 403
    assert client.get("/synonyms/review/").status_code == 302


@pytest.mark.slow
def test_upload_refit_compare_choose_and_rescore(staff_client, cohort):
    answer(start(cohort=cohort), "shiny")
    answer(start(), "shiny")
    before, _ = current()
    lenient = [(*row[:3], min(row[3] + 2, 4), "") for row in LABELS if not row[4]]
    reply = refit(staff_client, cohort, labelled_file(lenient * 3))
    stored = Refit.objects.get()
    old, new = stored.comparison["rows"]
    assert new["log_loss"] < old["log_loss"]
    assert "This refit" in staff_client.get(reply.url).text
    assert stored.uploaded == []
    downloaded = staff_client.get(f"/synonyms/models/{stored.pk}/download/").content
    assert ScoringModel.from_bytes(downloaded, "download").version == stored.version

    staff_client.post(f"/synonyms/models/choose/?cohort={cohort.pk}", {"refit": stored.pk})
    for _ in range(2):
        staff_client.post(f"/synonyms/models/rescore/?cohort={cohort.pk}")
        run_pending()
    (level, model), untouched = current()
    assert (level > before[0], model, untouched) == (True, f"{stored.version}-offline", before)
    assert Score.objects.count() == 3


def test_corrections_alone_can_be_fitted(staff_client, cohort):
    answer(start(cohort=cohort), "shiny")
    assert "no labels to fit" in refit(staff_client, cohort).text
    staff_client.post(f"/synonyms/review/{Event.objects.get().pk}/", {"level": "opposite"})
    assert "A comparison needs" in staff_client.get(refit(staff_client, cohort).url).text
    assert Refit.objects.get().comparison["labels"] == 1


def test_a_bad_upload_names_its_row(staff_client, cohort):
    assert "ours.csv, row 2" in refit(staff_client, cohort, "target,response,level\nlimpid,pure,9").text
    assert not Refit.objects.exists()


@pytest.mark.django_db(transaction=True)
@pytest.mark.slow
def test_in_a_browser_a_score_is_corrected_in_place(page, log_in, staff, cohort):
    answer(start(cohort=cohort), "<b>shiny</b>")
    log_in(staff)
    for path in ("", "models/", "review/"):
        page.goto(f"/synonyms/{path}")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert not Axe().run(page).response["violations"]
    expect(page.locator(".pair")).to_contain_text("<b>shiny</b>")
    page.get_by_role("button", name="Best fit").click()
    expect(page.get_by_text("Set by experimenter")).to_be_visible()
    assert current() == [(4, STAFF)]
