"""The same form sent again. `tests/routes/test_forms.py` does it to every form of the site."""

import re
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone

from cards.models import StoredDeck
from practice.models import Classroom
from practice.views import teaching
from students.models import Session
from tutor_site import repeats
from tutor_site.accounts.models import FormReceipt, Invitation

pytestmark = pytest.mark.django_db
CLASSES, INVITE = "/learn/classes/", "/accounts/people/invitations/"
PASSWORD = "a long pass phrase"


def form_on(client, address, **values):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(address).text)[1]
    return {"csrfmiddlewaretoken": token, **values}


def twin_of(client):
    """The same browser, before it has heard any further reply."""
    twin = Client(enforce_csrf_checks=True)
    twin.cookies = deepcopy(client.cookies)
    return twin


@pytest.fixture
def class_form(verbs, staff_client):
    return form_on(staff_client, CLASSES, name="Year 9", deck="verbs")


@pytest.fixture
def slow_to_open(monkeypatch):
    open_class = teaching.open_class
    monkeypatch.setattr(teaching, "open_class", lambda *args: time.sleep(0.4) or open_class(*args))


@pytest.mark.django_db(transaction=True)
def test_parallel_posts_make_one_class(staff_client, class_form, slow_to_open):
    together = threading.Barrier(4)

    def post(client):
        together.wait()
        try:
            return client.post(CLASSES, class_form)["Location"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        reached = set(pool.map(post, [twin_of(staff_client) for _ in range(4)]))
    assert reached == {Classroom.objects.get().get_absolute_url()}


@pytest.mark.django_db(transaction=True)
def test_a_double_click_without_script(browser, live_server, staff_client, verbs, slow_to_open):
    with browser.new_context(java_script_enabled=False) as context:
        login = staff_client.cookies["sessionid"].value
        context.add_cookies([{"name": "sessionid", "value": login, "url": live_server.url}])
        page, posts = context.new_page(), []
        page.on("request", lambda request: request.method == "POST" and posts.append(request))
        page.goto(live_server.url + CLASSES)
        page.get_by_label("Name of the class").fill("Year 9")
        box = page.get_by_role("button", name="Open the class").bounding_box()
        page.mouse.dblclick(box["x"] + 9, box["y"] + 9, delay=60)
        page.get_by_role("heading", name="Year 9").wait_for()
    assert (len(posts), Classroom.objects.count()) == (2, 1)


def test_a_form_that_is_opened_or_filled_in_anew_acts_again(staff_client, class_form):
    reopened = form_on(staff_client, CLASSES, name="Year 9", deck="verbs")
    for form in (class_form, class_form | {"name": "Year 10"}, reopened):
        staff_client.post(CLASSES, form)
    assert Classroom.objects.count() == 3


def test_files_are_told_apart_by_content(staff_client):
    form = form_on(staff_client, "/decks/new/", save="")
    for content in (b"gato,cat\nperro,dog", b"gato,cat\nperro,dog", b"gato,cat\nperro,pup"):
        staff_client.post("/decks/new/", form | {"file": SimpleUploadedFile("pets.csv", content)})
    assert [each.latest.items[1].answer for each in StoredDeck.objects.order_by("pk")] == ["dog", "pup"]


def test_a_late_repeat_says_that_it_did_nothing(staff_client, class_form, monkeypatch):
    staff_client.post(CLASSES, class_form)
    monkeypatch.setattr(repeats, "DOUBLE_CLICK_SECONDS", -1)
    assert "nothing was done a second time" in staff_client.post(CLASSES, class_form, follow=True).text
    assert Classroom.objects.count() == 1


def test_a_reload_shows_the_same_invitation_but_only_to_its_author(admin_client):
    form = form_on(admin_client, INVITE, name="A colleague")
    links = {re.search(r"/invited/([\w-]+)", admin_client.post(INVITE, form).text)[1] for _ in range(2)}
    assert len(links) == Invitation.objects.count() == 1
    with pytest.raises(zlib.error):
        zlib.decompress(FormReceipt.objects.get().reply)
    admin_client.post("/accounts/logout/")
    assert admin_client.post(INVITE, form).url.startswith("/accounts/login/")


def test_the_second_reply_brings_the_login_that_the_first_would_have(client):
    form = form_on(client, "/learn/sign-up/", username="ana", password1=PASSWORD, password2=PASSWORD)
    twin_of(client).post("/learn/sign-up/", form)
    client.post("/learn/sign-up/", form)
    assert client.get("/accounts/me/").context["user"] == User.objects.get()
    assert client.cookies["sessionid"]["httponly"]


def test_a_guests_double_click_starts_one_session_of_their_own(client, verbs):
    form = form_on(client, "/", deck="verbs")
    twin_of(client).post("/play/", form)
    assert client.post("/play/", form)["Location"] == Session.objects.get().get_absolute_url()
    assert client.get("/learn/").context["courses"]


def test_a_form_that_failed_can_be_sent_again(staff_client, class_form, monkeypatch):
    def fail(*args):
        raise OperationalError

    with monkeypatch.context() as patch:
        patch.setattr(teaching, "open_class", fail)
        assert staff_client.post(CLASSES, class_form).status_code == 503
    assert staff_client.post(CLASSES, class_form).url == Classroom.objects.get().get_absolute_url()


def test_a_form_whose_process_died_is_not_run_again_until_its_receipt_expires(
    staff_client, class_form, monkeypatch
):
    staff_client.post(CLASSES, class_form)
    FormReceipt.objects.update(reply=b"")
    monkeypatch.setattr(repeats, "LONGEST_WAIT_SECONDS", 0)
    assert "check whether it worked" in staff_client.post(CLASSES, class_form).text
    assert Classroom.objects.count() == 1
    FormReceipt.objects.update(expires_at=timezone.now())
    assert staff_client.post(CLASSES, class_form).status_code == 302
