"""Packages that Anki's own library makes and opens."""

import pytest

anki = pytest.importorskip("anki.collection", reason="needs Anki's own library: pip install anki")

PICTURE = b"GIF89a\x01\x00\x01\x00\x00\x00\x00;"
SOUND = b"OggS\x00\x02" + bytes(22) + b"\x01vorbis" + bytes(30)
BASIC, REVERSED, CLOZE = "Basic", "Basic (and reversed card)", "Cloze"
LEARNING, REVIEW, RELEARNING, FILTERED, MANUAL, RESCHEDULED = range(6)


class AnkiUser:
    """Someone's collection."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.col = folder, anki.Collection(str(folder / "collection.anki2"))

    def note_type(self, fields, *templates):
        models = self.col.models
        made = models.new(f"Own {len(models.all_names_and_ids())}")
        for name in fields.split():
            models.add_field(made, models.new_field(name))
        for number, (front, back) in enumerate(templates, 1):
            models.add_template(made, models.new_template(f"Card {number}") | {"qfmt": front, "afmt": back})
        models.add(made)
        return made["name"]

    def add(self, note_type, *fields, deck="Spanish", tags=""):
        """Returns the note's cards."""
        note = self.col.new_note(self.col.models.by_name(note_type))
        note.fields[: len(fields)], note.tags = fields, tags.split()
        self.col.add_note(note, self.col.decks.id(deck))
        return note.cards()

    def review(self, card, at, button=3, kind=REVIEW, factor=2500):
        row = int(at.timestamp() * 1000), card.id, button, factor, kind
        self.col.db.execute("insert into revlog values (?, ?, -1, ?, 1, 1, ?, 4000, ?)", *row)

    def package(self, legacy=False):
        path = self.folder / "from-anki.apkg"
        options = anki.ExportAnkiPackageOptions(with_scheduling=True, with_media=True, legacy=legacy)
        self.col.export_anki_package(out_path=str(path), options=options, limit=None)
        return path

    def open(self, path):
        self.col.import_anki_package(anki.ImportAnkiPackageRequest(package_path=str(path)))
        return [self.col.get_card(pk) for pk in sorted(self.col.find_cards(""))]
