"""Small pictures and sounds, and decks of them."""

import io
import wave
from zipfile import ZipFile

from cards import store
from cards.importing import Choices, Report, read_stream

WORDS = ("cat", "dog", "fish", "cow")


def drawing(label="", inside=""):
    size = f'viewBox="0 0 40 30"><circle cx="20" cy="15" r="{5 + sum(label.encode()) % 10}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}<!-- {label} -->{inside}</svg>'.encode()


def sound(frames=800):
    with wave.open(out := io.BytesIO(), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * frames)
    return out.getvalue()


def zipped(members):
    with ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def read(data):
    report = Report("deck.zip")
    return read_stream(io.BytesIO(data), Choices(), report), report


def animals(row="{0}.svg,{0}", header="prompt,answer"):
    """A zip with a row for each animal, and a picture and a sound of each."""
    table = "\n".join([header, *map(row.format, WORDS)])
    pictures = {f"{word}.svg": drawing(word) for word in WORDS}
    sounds = {f"{word}.wav": sound(800 + number) for number, word in enumerate(WORDS)}
    return zipped({"animals.csv": table, **pictures, **sounds})


def stored(data=None, name="animals", **more):
    deck, report = read(data or animals())
    return store.save_deck(deck, name, files=report.files, **more)
