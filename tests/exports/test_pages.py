from playwright.sync_api import expect

from studies.monitor import exclusion
from tests.logs.helpers import records
from tests.studies.helpers import make_study


def test_filters_change_the_count_and_the_download(study, staff, page, log_in):
    log_in(staff)
    page.goto(f"/studies/{study.pk}/export/")
    expect(page.locator("#downloads")).to_contain_text("7 rows of log from 4 people")
    expect(page.get_by_label("recruiter ids")).to_have_count(0)
    page.get_by_label("Status").select_option("completed")
    expect(page.locator("#downloads")).to_contain_text("6 rows of log from 2 people")
    with page.expect_download() as started:
        page.get_by_label("Download Log", exact=True).click()
    assert len(records(started.value.path().read_bytes())) == 6

    page.get_by_label("Began on or after").fill("2025-03-02")
    page.get_by_label("Began on or before").fill("2025-03-01")
    expect(page.locator("#downloads")).to_contain_text("The first day is after the last one")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_back_and_reload_keep_the_filters_and_their_file(study, staff, page, log_in):
    exclusion.exclude(study.participants.order_by("pk").first(), "took notes", "test")
    log_in(staff)
    page.goto(f"/studies/{study.pk}/export/")
    page.get_by_label("Leave out excluded").check()
    expect(page.locator("#downloads")).to_contain_text("from 3 people")
    page.goto("/logs/")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.get_by_label("Leave out excluded")).to_be_checked()
        with page.expect_download() as started:
            page.get_by_label("Download Participants").click()
        assert [row["excluded"] for row in records(started.value.path().read_bytes())] == ["false"] * 3


def test_the_pages_are_for_the_studys_own_experimenters(staff_client, client):
    other = make_study("Other")
    for path in (
        f"/studies/{other.pk}/export/",
        f"/exports/?cohort={other.cohort_id}",
        "/exports/download/?study=Other",
    ):
        assert (staff_client.get(path).status_code, client.get(path).status_code) == (404, 302)
    assert "Other" not in staff_client.get("/exports/").text + staff_client.get("/logs/").text
