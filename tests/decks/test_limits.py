import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
import zstandard

from tests.decks.files import collection, ods, package, workbook, zipped

MB = 2**20
SHEET = "xl/worksheets/sheet1.xml"


def rows(count):
    return "".join(f"word{n},meaning{n}\n" for n in range(count))


def sheet(inside, before=""):
    book = ZipFile(io.BytesIO(workbook(Words=[["a", "b"]])))
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    xml = f'{before}<worksheet xmlns="{namespace}"><sheetData>{inside}</sheetData></worksheet>'
    return zipped({name: book.read(name) for name in book.namelist()} | {SHEET: xml})


def anki(then):
    return zipped({"collection.anki2": collection([(0, "a", "b")], then=then)})


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return sheet("<row><c><v>&e10;</v></c></row>", f'<!DOCTYPE a [<!ENTITY e0 "1">{entities}]>')


ENDLESS = (
    "with recursive n(i) as (select 1 union all select i + 1 from n) select i id, 0 mid, 'a' flds from n"
)
CASES = {
    "the most items": (lambda: rows(20_000), "20000 items"),
    "the most notes": (lambda: package([(0, f"w{n}", f"m{n}") for n in range(20_000)]), "20000 items"),
    "one item more": (lambda: rows(20_001), "row 20001: a deck holds up to 20,000 items"),
    "many rows": (lambda: "a,b\n" * 2_000_000, "more than 60,000 rows"),
    "many bytes": (lambda: b"a" * (31 * MB), "more than 30 MB"),
    "a long row": (lambda: "a," + "b" * 5 * MB, "row 1: the row is longer"),
    "many columns": (lambda: "a,b" * 5000 + "\nc,d", "1,000 columns"),
    "many cells": (lambda: ("a," * 900 + "\n") * 3000, "2,000,000 cells"),
    "open quotes": (lambda: 'a,"b\n' + 'c,""d\n' * 50_000, "2 items"),
    "open tags": (lambda: "a\tb\nc\t" + '<a b="' * 100_000, "1 items"),
    "nested tags": (lambda: "a\tb\nc\t" + "<b>" * 100_000 + "c", "1 items"),
    "many tags": (lambda: f"a,{'<b>' * 40_000}c\n" * 200, "more than 5,000,000 HTML tags"),
    "many bars": (lambda: f"a,{'b|' * 2400}c\n" * 5000, "more than 5,000,000 HTML tags"),
    "packed tags": (lambda: package([(0, "a", "<b>" * 40_000)] * 1500), "more than 5,000,000 HTML tags"),
    "nested cloze": (lambda: "{{c1::" * 99 + "a" + "}}" * 99, "nested too deep"),
    "multiplying cloze": (
        lambda: "".join(
            f"{row} " + "".join(f"{{{{c{n}::a}}}}" for n in range(800)) + "\n" for row in range(100)
        ),
        "more than 100 cloze deletions",
    ),
    "repeated forms": (lambda: "verb,yo,tú,él\n" + "a,b,c,d\n" * 21_000, "more than 60,000 items"),
    "one prompt": (lambda: "".join(f"word,meaning{n}\n" for n in range(5000)), "5000 items"),
    "nested json": (lambda: "[" * 500_000, "no separator"),
    "zstd bomb": (
        lambda: zipped({"collection.anki21b": zstandard.compress(bytes(MB)) * 5000}),
        "when unpacked",
    ),
    "nested note types": (lambda: anki(f"update col set models = '{'[' * 100_000}'"), "damaged"),
    "endless notes": (lambda: anki(f"drop table notes; create view notes as {ENDLESS}"), "damaged"),
    "workbook bomb": (lambda: sheet(" " * 51 * MB), "50 MB when unpacked"),
    "entity bomb": (laughs, "damaged"),
    "nested xml": (lambda: sheet("<a>" * 5_000_000 + "</a>" * 5_000_000), "nested"),
    "a wide sheet": (
        lambda: sheet("<row>" + "<c/>" * 10_000_000 + "</row>"),
        "a row has more than 16,384 cells",
    ),
    "many elements": (lambda: sheet("<a/>" * 2_000_001), "too many cells"),
    "a far row": (lambda: sheet('<row r="999999999999"><c><v>1</v></c></row>'), "no sheet has two columns"),
    "repeated cells": (
        lambda: ods(
            '<t:table-row t:number-rows-repeated="999999999"><t:table-cell t:number-columns-repeated="999">'
            "<x:p>a</x:p></t:table-cell></t:table-row>"
        ),
        "2,000,000 cells",
    ),
    "far cells": (lambda: sheet('<row><c r="ZZZ1"/></row>' * 100_000), "2,000,000 cells"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    pytest.importorskip("resource", reason="needs the process limits of Unix")
    folder = tmp_path_factory.mktemp("oversized")
    for name, (make, _) in CASES.items():
        content = make()
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    reader = subprocess.run(
        [sys.executable, "-m", "tests.decks.capped", folder],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    print(reader.stdout, reader.stderr)
    return {name: outcome for name, outcome, _ in map(json.loads, reader.stdout.splitlines())}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_each_is_read_or_refused_within_the_caps(outcomes, name):
    assert re.search(CASES[name][1], outcomes.get(name, "the reader was stopped"))
