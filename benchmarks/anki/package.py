"""An invented Anki package: words with a picture and a sound, asked both ways, and simulated reviews."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import count, product
from pathlib import Path
from random import Random
from zipfile import ZIP_DEFLATED, ZipFile

import genanki

_FIELDS = ("Word", "Meaning", "Example", "Audio", "Picture")
_BACK = "{{FrontSide}}<hr id=answer>"
_TEMPLATES = (
    ("{{Word}} {{Audio}}", _BACK + "{{Meaning}} {{#Example}}<i>{{Example}}</i>{{/Example}} {{Picture}}"),
    ("{{Meaning}}", _BACK + "{{Word}} {{Audio}}"),
)
_OPENINGS = {"ogg": b"OggS\0", "gif": b"GIF89a"}  # the rest of each file is noise, which does not compress
_DAY_MS = 86_400_000
_DAYS = 1000  # over which the cards are begun and reviewed
_SUSPENDED_EVERY = 50


def write_large_package(path: Path, notes: int, media_bytes: int, reviews: int) -> None:
    rng = Random(0)
    syllables = [consonant + vowel for consonant, vowel in product("bdfgklmnprstvz", "aeiou")]
    words = rng.sample(["".join(parts) for parts in product(syllables, repeat=3)], 2 * notes)
    templates = [{"name": front, "qfmt": front, "afmt": back} for front, back in _TEMPLATES]
    note_type = genanki.Model(2**30, "Words", [{"name": name} for name in _FIELDS], templates)
    deck, files = genanki.Deck(2**30, "Invented words"), []
    for word, meaning in zip(words[::2], words[1::2], strict=True):
        example = f"<div>{rng.choice(words)} <b>{word}</b>&nbsp;{rng.choice(words)}.</div>"
        fields = [word, meaning, example, f"[sound:{word}.ogg]", f'<img src="{word}.gif">']
        deck.add_note(genanki.Note(note_type, fields, tags=["invented", word[0]]))
        files += [f"{word}.{extension}" for extension in _OPENINGS]
    with closing(sqlite3.connect(":memory:")) as database, ZipFile(path, "w") as archive:
        genanki.Package(deck).write_to_db(database.cursor(), time.time(), count(1))
        cards = [pk for (pk,) in database.execute("select id from cards")]
        rows = _reviews(cards, reviews // len(cards), rng)
        database.executemany("insert into revlog values (?, ?, 0, ?, 1, 1, 2500, ?, 1)", rows)
        suspended = [(pk,) for pk in cards[::_SUSPENDED_EVERY]]
        database.executemany("update cards set queue = -1 where id = ?", suspended)
        database.commit()
        archive.writestr("collection.anki21", database.serialize(), ZIP_DEFLATED)
        archive.writestr("media", json.dumps(dict(enumerate(files))))
        for number, name in enumerate(files):
            archive.writestr(str(number), _OPENINGS[name[-3:]] + rng.randbytes(media_bytes // len(files)))


def _reviews(cards: list[int], each: int, rng: Random) -> Iterator[tuple[int, int, int, int]]:
    """At widening gaps. Each card has a second of the day that is its own, so no two share a time."""
    today = int(time.time() * 1000) // _DAY_MS
    for place, card in enumerate(cards):
        span = rng.randrange(each**2, _DAYS)
        for number in range(each):
            day = today - 1 - span + span * number**2 // each**2
            button = rng.choices((1, 2, 3, 4), (10, 10, 70, 10))[0]
            yield day * _DAY_MS + place * 1000, card, button, rng.randrange(1000, 9000)
