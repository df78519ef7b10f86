"""Small deck files of every kind, made in memory."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import zstandard

from cards.importing import Choices, Report, read_stream

BASIC = (["Front", "Back"], "{{Front}}", "{{FrontSide}}<hr id=answer>{{Back}}")
CLOZE = (["Text", "Extra"], "{{cloze:Text}}", "{{cloze:Text}}<br>{{Extra}}")
GENERATIONS = ("collection.anki2", "collection.anki21", "collection.anki21b")


def read(content, **choices):
    report = Report("deck")
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return read_stream(stream, Choices(**choices), report), report


def pairs(content, **choices):
    return [(item.prompt, "|".join(item.answers)) for item in read(content, **choices)[0].items]


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return out.getvalue()


def ods(rows):
    names = {"o": "office", "t": "table", "x": "text", "s": "style"}
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{names[n]}:1.0"' for n in names)
    style = '<s:style s:name="low"><s:text-properties s:text-position="sub 58%"/></s:style>'
    content = f'<o:document-content {spaces}>{style}<t:table t:name="A">{rows}</t:table></o:document-content>'
    return zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content})


def workbook(**sheets):
    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def collection(notes, note_types=(BASIC,), modern=False, then=""):
    """`notes` are (index of the note type, *fields). `then` is SQL to run last."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create table notes (id integer primary key, mid, flds, guid)")
        rows = ((kind, "\x1f".join(fields)) for kind, *fields in notes)
        database.executemany("insert into notes (mid, flds) values (?, ?)", rows)
        database.execute("update notes set guid = 'g#' || id")
        (_modern_types if modern else _json_types)(database, note_types)
        database.executescript(then)
        return database.serialize()


def _json_types(database, note_types):
    models = {
        kind: {
            "flds": [{"name": name} for name in fields],
            "tmpls": [{"qfmt": front, "afmt": back}, {"qfmt": back, "afmt": front}],
        }
        for kind, (fields, front, back) in enumerate(note_types)
    }
    database.execute("create table col as select ? as models", [json.dumps(models)])


def _modern_types(database, note_types):
    database.create_collation("unicase", lambda a, b: (a > b) - (a < b))
    database.executescript(
        """create table notetypes (id, name collate unicase);
        create table fields (ntid, ord, name collate unicase, primary key (ntid, ord)) without rowid;
        create unique index field_names on fields (name, ntid);
        create table templates (ntid, ord, config)"""
    )
    for kind, (fields, front, back) in enumerate(note_types):
        database.executemany(
            "insert into fields values (?, ?, ?)", [(kind, *each) for each in enumerate(fields)]
        )
        for position, (question, answer) in enumerate([(front, back), (back, front)]):
            config = f"\x0a{len(question):c}{question}\x12{len(answer):c}{answer}".encode()
            database.execute("insert into templates values (?, ?, ?)", [kind, position, config])


def package(notes, note_types=(BASIC,), generation=GENERATIONS[-1]):
    modern = generation.endswith("b")
    content = collection(notes, note_types, modern)
    placeholder = collection([(0, "Please update to the latest Anki version", "then import this again")])
    return zipped(
        {GENERATIONS[0]: placeholder} | {generation: zstandard.compress(content) if modern else content}
    )
