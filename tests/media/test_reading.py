"""Tables that come with pictures and sounds."""

import hashlib
import io
import unicodedata

import pytest
from PIL import Image

from cards.errors import InputError
from cards.importing import import_file
from cards.media import collecting
from cards.media.formats import extension_of
from cards.media.naming import files_in
from tests.media.making import drawing, read, sound, zipped

CAT = drawing("cat")
CAT_NAME = f"{hashlib.sha256(CAT).hexdigest()}.svg"


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp", "bmp"])
def test_a_picture_is_known_by_its_content(kind):
    Image.new("RGB", (2, 2)).save(out := io.BytesIO(), kind)
    assert extension_of(out.getvalue()) == kind.replace("jpeg", "jpg")


@pytest.mark.parametrize(
    ("data", "extension"),
    [
        (sound(), "wav"),
        (b"ID3\x04\0\0", "mp3"),
        (b"\xff\xfb\x90\0", "mp3"),
        (b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- a -->\n<!DOCTYPE svg [<!ENTITY a "b">]>' + CAT, "svg"),
        (b"<html><svg></svg></html>", None),
        (b"\xff\xfeh\0i\0", None),
        (b"MZ\x90\0", None),
        (b"", None),
    ],
)
def test_other_files_are_too(data, extension):
    assert extension_of(data) == extension


@pytest.mark.parametrize(
    ("cell", "member"),
    [
        ("cat.svg", "cat.svg"),
        ("cat.svg", "pictures/Cat.SVG"),
        ("pictures\\cat.svg", "pictures/cat.svg"),
        ("./cat.svg", "cat.svg"),
        ("kočka.svg", unicodedata.normalize("NFD", "kočka.svg")),
        ("<img src='a%20cat.svg'>", "a cat.svg"),
        ("cat.png", "cat.png"),
    ],
)
@pytest.mark.parametrize("folder", ["", "My deck/"])
def test_a_cell_finds_its_file_as_people_name_it(cell, member, folder):
    members = {"words.csv": f"prompt,answer\n{cell},cat", member: CAT, "README.txt": "Hello"}
    deck, report = read(zipped({folder + n: d for n, d in members.items()} | {"__MACOSX/._words.csv": "x"}))
    assert [(item.prompt_html, item.answer) for item in deck.items] == [(f'<img src="{CAT_NAME}">', "cat")]
    assert (report.files.read(CAT_NAME), report.warnings) == (CAT, [])


def test_a_row_whose_file_is_unusable_is_left_out_with_its_cause(monkeypatch):
    monkeypatch.setattr(collecting, "MAX_FILE_MB", 1)
    table = "prompt,answer\n" + "\n".join(f"{n}.svg,{n}" for n in ("cat", "lost", "page", "huge", "twin"))
    files = {"cat.svg": CAT, "page.svg": "<html>", "huge.svg": CAT + bytes(2**20)}
    deck, report = read(zipped({"t.csv": table, "a/twin.svg": CAT, "b/twin.svg": drawing(), **files}))
    assert [item.answer for item in deck.items] == ["cat"]
    for said in "lost.svg): not among", "page.svg): not a picture", "huge.svg): larger", "twin.svg): several":
        assert said in " ".join(report.warnings)


def test_a_name_with_no_file_stays_text_and_says_so():
    deck, report = read(b"prompt,answer\nlogo.png,a picture")
    assert (deck.items[0].prompt, deck.items[0].prompt_html) == ("logo.png", "")
    assert "logo.png" in report.warnings[0] and "in one zip" in report.warnings[0]


def test_files_beside_a_table_are_found_and_none_above_it(tmp_path):
    (tmp_path / "deck/img").mkdir(parents=True)
    (tmp_path / "deck/img/cat.svg").write_bytes(CAT)
    (tmp_path / "private.svg").write_bytes(drawing("private"))
    (table := tmp_path / "deck/t.csv").write_text("prompt,answer\ncat.svg,cat\n../private.svg,mine")
    assert files_in(import_file(table).deck) == [CAT_NAME]


def test_a_faulty_zip_is_refused_with_its_cause(monkeypatch):
    members = {"a.csv": "prompt,answer\ncat.svg,cat", "cat.svg": CAT}
    with pytest.raises(InputError, match=r"2 tables \(a.csv, b.tsv\)"):
        read(zipped(members | {"b.tsv": "x"}))
    with pytest.raises(InputError, match=r"cat\.svg is damaged"):
        read(zipped(members).replace(b"circle", b"CIRCLE"))
    monkeypatch.setattr(collecting, "MAX_TOTAL_MB", 0)
    with pytest.raises(InputError, match="Split it"):
        read(zipped(members))
