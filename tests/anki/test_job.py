from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from cards import uploads
from cards.models import DeckVersion, StoredDeck
from jobs.models import Job
from jobs.running import run_pending
from practice.erasing import delete_account
from practice.imports import job as importing
from practice.imports import reviews
from students.models import Event
from tests.anki.packages import BASIC
from tests.practice.helpers import Person

NEW = reverse("cards:new")


class PowerCut(BaseException):
    pass


@pytest.fixture
def ada(django_user_model, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    return Person(django_user_model.objects.create_user("ada"))


@pytest.fixture
def package(user):
    (card,) = user.add(BASIC, "gato", "cat")
    for days in range(1, 6):
        user.review(card, timezone.now() - timedelta(days))
    return user.package()


def send(person, path, **form):
    with path.open("rb") as file:
        return person.post(NEW, {"file": file, **form})


def kept(preview):
    found = LexborHTMLParser(preview.text).css("input[name^=kept]")
    return {each.attrs["name"]: each.attrs["value"] for each in found}


def test_a_learner_brings_reviews_from_the_page(ada, package, tmp_path):
    assert "Bring my 5 reviews" in " ".join(send(ada, package).text.split())
    address = send(ada, package, save="", history="on").url
    assert "Waiting for a worker" in ada.read(address)
    assert "<progress" in ada.get(reverse("students:job", args=[Job.objects.get().pk])).text
    run_pending()
    assert "Brought 5 reviews." in ada.read(address) and "1 of 1 met" in ada.read(address)
    assert not list(tmp_path.glob("uploads/*"))


def test_the_same_package_updates_its_deck_unless_it_gets_another_title(ada, package):
    send(ada, package, save="", history="on", title="Mine")
    run_pending()
    assert "You have this deck already" in send(ada, package).text
    send(ada, package, save="", history="on")
    run_pending()
    assert (DeckVersion.objects.count(), Event.objects.count()) == (1, 5)
    send(ada, package, save="", title="A second")
    assert [deck.title for deck in StoredDeck.objects.all()] == ["A second", "Mine"]


def test_a_large_file_is_sent_once_and_is_its_senders_alone(ada, package, monkeypatch, django_user_model):
    monkeypatch.setattr(uploads, "LARGE_BYTES", 10)
    form = kept(send(ada, package))
    assert kept(swapped := ada.post(NEW, form | {"prompt": "Back"})) == form
    assert swapped.context["deck"].items[0].prompt == "cat"
    other = Person(django_user_model.objects.create_user("bob"))
    for person, token in (other, form["kept"]), (ada, "../secret"):
        assert "no longer on the server" in person.post(NEW, form | {"kept": token, "save": ""}).text
    address = ada.post(NEW, form | {"prompt": "Back", "save": ""}).url
    run_pending()
    assert StoredDeck.objects.get().latest.items[0].prompt == "cat" and not Event.objects.exists()
    assert other.get(address).status_code == 404


def test_a_job_that_is_cut_short_and_repeated_doubles_nothing(ada, package, monkeypatch):
    send(ada, package, save="", history="on")
    store, calls = reviews._store, iter([True, False])

    def store_once(*arguments):
        if not next(calls, True):
            raise PowerCut
        return store(*arguments)

    monkeypatch.setattr(reviews, "_BATCH", 2)
    monkeypatch.setattr(reviews, "_store", store_once)
    with pytest.raises(PowerCut):
        run_pending()
    assert Event.objects.count() == 2
    Job.objects.update(claimable_at=timezone.now())
    run_pending()
    assert (DeckVersion.objects.count(), Event.objects.count()) == (1, 5)


def test_a_repeated_job_makes_one_deck_of_a_table(ada, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "LARGE_BYTES", 1)
    (table := tmp_path / "pets.csv").write_text("gato,cat")
    send(ada, table, save="")
    for _ in range(2):
        Job.objects.update(status="running", claimable_at=timezone.now())
        run_pending()
    assert Job.objects.get().result["deck"] == StoredDeck.objects.get().name == "pets"


def test_waiting_imports_are_limited_and_go_with_the_account(ada, package, tmp_path):
    for _ in range(3):
        send(ada, package, save="", history="on")
    assert "3 imports under way" in send(ada, package, save="", history="on").text
    delete_account(Job.objects.first().owner)
    assert not (Job.objects.filter(task=importing.TASK).exists() or list(tmp_path.glob("uploads/*")))
