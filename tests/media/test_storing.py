"""Pictures and sounds once they are stored: who gets them, what they count for, and when they go."""

import io
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cards import quota, store
from cards.errors import InputError
from cards.media.naming import files_in
from cards.media_store import storing
from cards.models import MediaFile, StoredDeck
from practice import classes
from practice.erasing import delete_account
from practice.exporting import personal_archive
from students.models import Learner
from students.sessions.start import start_session
from tests.media.making import animals, drawing, read, sound, stored, zipped
from tests.playing import play_to_the_end, scripted

pytestmark = pytest.mark.django_db


@pytest.fixture
def ann():
    return User.objects.create_user("ann")


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def first_file(version):
    return files_in(store.load(version.pk))[0]


def one_file(name, data):
    return zipped({"t.csv": f"prompt,answer\n{name},it", name: data})


def test_a_file_is_stored_once_and_goes_with_its_last_deck(ann, django_capture_on_commit_callbacks):
    stored(owner=ann)
    client_of(ann).post("/decks/animals/copy/")
    assert (MediaFile.objects.count(), StoredDeck.objects.count()) == (4, 2)
    with django_capture_on_commit_callbacks(execute=True):
        client_of(ann).post("/decks/animals/delete/")
    assert (MediaFile.objects.count(), StoredDeck.objects.count()) == (4, 1)
    with django_capture_on_commit_callbacks(execute=True):
        delete_account(ann)
    assert not MediaFile.objects.exists()


def test_what_an_interrupted_import_left_is_swept_in_time():
    stored()
    deck, report = read(one_file("a.wav", sound()))
    storing.put(files_in(deck), report.files)
    storing.sweep()
    assert MediaFile.objects.count() == 5
    MediaFile.objects.update(stored_at=timezone.now() - timedelta(hours=2))
    storing.sweep()
    assert MediaFile.objects.count() == 4


def test_files_count_toward_the_quota_and_a_refusal_stores_none(ann, settings):
    settings.DECK_QUOTA_MB = 1
    stored(one_file("a.wav", sound(600_000)), owner=ann)
    assert 600_000 < quota.usage(ann).used < 603_000
    with pytest.raises(InputError, match=r"no room for another 0\.6 MB"):
        stored(one_file("b.wav", sound(600_001)), "more", owner=ann)
    assert (MediaFile.objects.count(), StoredDeck.objects.count()) == (1, 1)


def test_only_those_who_may_see_a_deck_get_its_files(ann):
    version, pupil = stored(owner=ann), User.objects.create_user("pupil")
    address = f"/media/{first_file(version)}"
    visitors = client_of(ann), client_of(pupil), Client()
    assert [each.get(address).status_code for each in visitors] == [200, 404, 404]
    room = classes.open_class(ann, version.deck, "Zoo")
    room.memberships.create(learner=Learner.objects.create(user=pupil))
    assert [each.get(address).status_code for each in visitors] == [200, 200, 404]


def test_a_session_gives_its_own_decks_files_without_a_cookie(ann, client):
    version, other = stored(owner=ann), stored(one_file("a.wav", sound()), "other", owner=ann)
    place = f"{start_session(version).get_absolute_url()}media/"
    reply = client.get(place + first_file(version))
    assert (reply.content, reply["Content-Type"], reply.cookies) == (drawing("cat"), "image/svg+xml", {})
    assert client.get(place + first_file(other)).status_code == 404


def test_naming_somebody_elses_file_does_not_get_it(ann):
    name = first_file(stored(owner=ann))
    version = stored(f"prompt,answer\nmine <img src='{name}'>,x\n{name},y".encode(), "mine")
    assert not version.deck.media.exists()


def test_a_file_is_cached_and_sandboxed(client):
    address = f"/media/{first_file(stored(public=True))}"
    reply = client.get(address)
    assert reply["Content-Security-Policy"].endswith("sandbox")
    assert (reply["X-Content-Type-Options"], reply["Cache-Control"][:8]) == ("nosniff", "private,")
    assert client.get(address, headers={"If-None-Match": reply["ETag"]}).status_code == 304


def test_a_sound_is_served_in_ranges(client):
    data = sound(56)
    address = f"/media/{first_file(stored(one_file('a.wav', data), public=True))}"
    for wanted, status, part, place in [
        ("0-1", 206, data[:2], "bytes 0-1/100"),
        ("90-", 206, data[90:], "bytes 90-99/100"),
        ("-3", 206, data[-3:], "bytes 97-99/100"),
        ("98-500", 206, data[98:], "bytes 98-99/100"),
        ("100-", 416, b"", "bytes */100"),
        ("0-1,5-6", 200, data, None),
    ]:
        reply = client.get(address, headers={"Range": f"bytes={wanted}"})
        assert (reply.status_code, reply.content, reply.get("Content-Range")) == (status, part, place)


def test_your_data_holds_your_files(ann):
    name = first_file(stored(owner=ann))
    with personal_archive(ann, None, timezone.now()) as file, ZipFile(file) as archive:
        assert archive.read(f"decks/media/{name}") == drawing("cat")


def test_an_exported_zip_reads_back_whole(ann, tmp_path):
    (source := tmp_path / "in.zip").write_bytes(animals("{0}.svg,{0},{0}.wav", "prompt,answer,voice"))
    quietly = {"stdout": io.StringIO(), "stderr": io.StringIO()}
    call_command("deck", "import", source, "--name", "zoo", "--owner", "ann", **quietly)
    call_command("deck", "export", "zoo", "--out", tmp_path / "out.zip", **quietly)
    original = StoredDeck.objects.get().latest
    for data in (tmp_path / "out.zip").read_bytes(), client_of(ann).get("/decks/zoo/export.zip").getvalue():
        deck, report = read(data)
        assert (deck.items, report.warnings) == (original.items, [])
        assert [report.files.read(name) for name in files_in(deck)[:2]] == [drawing("cat"), sound()]


def test_the_editor_takes_uploads_and_saves_nothing_if_one_is_unusable(ann):
    deck = stored(owner=ann).deck

    def add(prompt, name, data):
        form = {
            "version": 1,
            "new0-prompt": prompt,
            "new0-answer": "hen",
            "files": SimpleUploadedFile(name, data),
        }
        return client_of(ann).post("/decks/animals/edit/", form)

    assert "(hen.png): not a picture or a sound" in add("hen.png", "hen.png", b"<html>").text
    assert "(other.png): not among the files" in add('<img src="other.png">', "hen.svg", drawing()).text
    assert deck.versions.count() == 1
    add("hen.svg", "hen.svg", drawing("hen"))
    assert storing.read(files_in(StoredDeck.objects.get().latest)[-1]) == drawing("hen")


def test_progress_and_replays_show_the_pictures(admin_client):
    session = play_to_the_end(start_session(stored(), scripted("EX MC TP", closed_vocabulary=False)))
    staffs = reverse("monitor:replay", args=[session.pk]), reverse("knowledge:session", args=[session.pk])
    for address in session.get_absolute_url(), reverse("practice:course", args=["animals"]), *staffs:
        page = admin_client.get(address).text
        assert '<img class="picture" src="/media/' in page, address
        assert address not in staffs or session.token not in page
