import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from cards import store
from cards.deck import Deck
from cards.item import Item
from studies import payments, urls
from studies.design import files
from studies.models import Study
from studies.pages.sections import SECTIONS
from tests.studies.helpers import condition, make_design, make_study, take_part

pytestmark = pytest.mark.django_db


@pytest.fixture
def colleague(django_user_model):
    return django_user_model.objects.create_user("colleague", is_staff=True)


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def design_file(**changes):
    return SimpleUploadedFile("mine.toml", files.to_toml(make_design(**changes)).encode())


def every_address(study):
    batch = payments.create_batch(study, "test").pk
    for each in urls.urlpatterns:
        values = {"pk": study.pk, "key": "visits" if each.name == "part" else "texts", "batch_id": batch}
        if names := each.pattern.converters:
            yield reverse(f"studies:{each.name}", kwargs={name: values[name] for name in names})


def test_only_members_and_admins_reach_any_page_of_a_study(staff, colleague, admin_client, django_user_model):
    study = make_study("Secret plans", user=staff, bonus={"per_quiz_answer": 1})
    take_part(study)
    outsider, learner = logged_in(colleague), logged_in(django_user_model.objects.create_user("learner"))
    for address in every_address(study):
        assert outsider.post(address).status_code == 404
        assert outsider.get(address).status_code in (404, 405)
        assert learner.post(address).status_code == 403
        assert Client().post(address).url.startswith("/accounts/login/")
        assert admin_client.get(address, follow=True).status_code in (200, 405)
    assert "Secret plans" not in outsider.get("/studies/").text


def test_sharing_and_unsharing(staff, staff_client, colleague):
    study = make_study(user=staff)
    share, other = reverse("studies:share", args=[study.pk]), logged_in(colleague)
    assert "No experimenter" in staff_client.post(share, {"username": "nobody\0"}, follow=True).text
    staff_client.post(share, {"username": "Colleague"})
    assert other.get(study.get_absolute_url()).status_code == 200
    assert other.post(share, {"username": "colleague", "remove": ""}).url == "/studies/"
    assert other.get(study.get_absolute_url()).status_code == 404
    assert (
        "at least one"
        in staff_client.post(share, {"username": staff.username, "remove": ""}, follow=True).text
    )


def test_an_upload_cannot_use_what_its_author_cannot_see(staff_client, colleague, tmp_path):
    store.save_deck(Deck((Item("gato", ("cat",)),)), "private", owner=colleague)
    make_study("theirs", user=colleague)
    (file := tmp_path / "deck.csv").write_text("prompt,answer\ngato,cat\n")
    for changes, cause in (
        ({"conditions": [condition(deck="private")]}, "no deck named"),
        ({"conditions": [condition(deck=str(file))]}, "no deck named"),
        ({"exclude_studies": ["theirs"]}, "no earlier study"),
    ):
        reply = staff_client.post("/studies/new/", {"name": "mine", "file": design_file(**changes)})
        assert (reply.status_code, cause in reply.text) == (400, True)
    assert Study.objects.count() == 1


def test_a_downloaded_design_uploads_unchanged(staff, staff_client):
    source, target = make_study(user=staff, title="Source"), make_study(user=staff, draft=True)
    file = SimpleUploadedFile(
        "d.toml", staff_client.get(reverse("studies:download", args=[source.pk])).content
    )
    staff_client.post(reverse("studies:upload", args=[target.pk]), {"file": file})
    assert Study.objects.get(pk=target.pk).design == source.design


def test_an_open_study_takes_no_edit(staff, staff_client):
    study = make_study(user=staff)
    staff_client.post(reverse("studies:edit", args=[study.pk, "texts"]), {"title": "New", "consent": "New"})
    reply = staff_client.post(
        reverse("studies:upload", args=[study.pk]), {"file": design_file()}, follow=True
    )
    assert "frozen" in reply.text
    assert Study.objects.get().document == study.document


@pytest.mark.parametrize("key", SECTIONS)
def test_every_form_refuses_nonsense_and_changes_nothing(staff, staff_client, key):
    study = make_study(user=staff, draft=True)
    address = reverse("studies:edit", args=[study.pk, key])
    forms = staff_client.get(address).context["section"].forms.values()
    reply = staff_client.post(address, {field.html_name: "9" * 60_000 for form in forms for field in form})
    assert reply.status_code == 400
    assert Study.objects.get().document == study.document


def test_places_can_be_added_and_a_draft_deleted(staff, staff_client):
    study, draft = make_study(user=staff, conditions=[condition(quota=1)]), make_study(user=staff, draft=True)
    staff_client.post(reverse("studies:quotas", args=[study.pk]), {f"quota-{study.conditions.get().pk}": 5})
    staff_client.post(reverse("studies:delete", args=[draft.pk]))
    assert (study.conditions.get().quota, list(Study.objects.all())) == (5, [study])


@pytest.mark.slow
def test_an_experimenter_designs_a_study_in_the_browser(page, log_in, staff):
    def save():
        page.get_by_role("button", name="Save").click()

    log_in(staff)
    page.goto("/studies/")
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Name", exact=True).fill("Contexts")
    page.get_by_label("Rare words in high").check()
    page.get_by_role("button", name="Create the draft").click()
    page.get_by_role("link", name="where you recruit").click()
    page.get_by_label("Platform").select_option("Prolific")
    save()

    page.get_by_role("link", name="Add a condition").click()
    page.get_by_label("Name", exact=True).fill("mixed")
    page.select_option("[name=synonyms-context]", "mixed")
    page.get_by_label("Training cards").fill("24")
    save()
    page.get_by_role("link", name="Add a screening question").click()
    page.get_by_label("Question", exact=True).fill("How old are you?")
    page.get_by_label("Name in exports").fill("age")
    page.get_by_label("Kind").select_option("A number")
    page.get_by_label("Answers that pass").fill("over 18")
    save()
    assert "not a number or a range" in page.get_by_role("alert").inner_text()
    page.get_by_label("Answers that pass").fill("18..")
    save()

    page.get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Open the study").click()
    link, study = page.inner_text("#link"), Study.objects.get()
    assert f"{study.join_path}?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}&" in link
    added = study.conditions.get(name="mixed").protocol
    assert (added["cards"], added["policy_settings"]) == (24, {"context": "mixed", "words": 12})
    assert study.design.screening[-1].accept == ("18..",)

    page.set_viewport_size({"width": 360, "height": 740})
    previews = [each.bounding_box() for each in page.get_by_role("link", name="Preview").all()]
    assert [box["x"] + box["width"] < 360 for box in previews] == [True] * 3
