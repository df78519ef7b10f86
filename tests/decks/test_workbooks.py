import io
from datetime import datetime, time, timedelta
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest

from cards.errors import InputError
from cards.importing.number_formats import shown
from tests.decks.files import ods, pairs, zipped

NOON = datetime(2020, 3, 4, 13, 5, 9)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.125, "0.0%", "12.5%"),
        (0.125, "0%", "13%"),
        (0.07, "0\\ %", "7 %"),
        (2 / 3, "# ?/?", "2/3"),
        (2.75, "#\\ ??/??", "2 3/4"),
        (1.5, "?/4", "6/4"),
        (7, "000", "007"),
        (1234.5, '#,##0.00\\ "kg"', "1,234.50 kg"),
        (3, "[$€-407]0.00;[Red]-0.00", "€3.00"),
        (-3, "0_);(0)", "(3)"),
        (602e21, "0.00E+00", "6.02E+23"),
        (0.1 + 0.2, "General", "0.3"),
        (12, "@", "12"),
        (NOON, "d-mmm", "4-Mar"),
        (NOON, 'dddd", day "d', "Wednesday, day 4"),
        (NOON, "mm-dd-yy", "2020-03-04"),
        (NOON, "dd.mm.yyyy hh:mm:ss", "04.03.2020 13:05:09"),
        (time(13, 5), "h:mm AM/PM", "1:05 PM"),
        (timedelta(hours=25, minutes=3), "[h]:mm", "25:03"),
    ],
)
def test_a_value_reads_as_the_sheet_shows_it(value, number_format, text):
    assert shown(value, number_format) == text


def test_xlsx():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["a fifth", 0.2])
    book.active.append(["a hundred", 0])
    book.active["B1"].number_format = "0%"
    book.save(out)
    # Excel keeps text in a part of its own, which openpyxl reads and does not write.
    parts = {name: ZipFile(out).read(name).decode() for name in ZipFile(out).namelist()}
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed)
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace('"B2" t="n"', '"B2" t="s"')
    parts["xl/strings.xml"] = (
        '<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><si><r><t>10</t></r>'
        '<r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r></si></sst>'
    )
    assert pairs(zipped(parts)) == [("a fifth", "20%"), ("a hundred", "10²")]


def test_xls():
    content = Path(__file__).with_name("words.xls").read_bytes()
    assert pairs(content) == [("ñu", "gnu"), ("mitad", "50%"), ("siete", "7"), ("hoy", "2 Jan 2020")]
    for length in range(8, len(content) - 2000, 97):
        with pytest.raises(InputError):
            pairs(content[:length], sheet="Verbs")


def test_ods():
    content = ods(
        """<t:table-row><t:table-cell><x:p>a<x:s/>fifth</x:p></t:table-cell>
        <t:table-cell o:value="0.2"><o:annotation><x:p>check</x:p></o:annotation><x:p>20%</x:p></t:table-cell>
        <t:table-cell t:number-columns-repeated="16000"/></t:table-row>
        <t:table-row t:number-rows-repeated="1000000"><t:table-cell/></t:table-row>
        <t:table-row><t:table-cell><x:p>H<x:span x:style-name="low">2</x:span>O</x:p></t:table-cell>
        <t:table-cell><x:p>water</x:p><x:p>ice</x:p></t:table-cell></t:table-row>"""
    )
    assert pairs(content) == [("a fifth", "20%"), ("H₂O", "water\nice")]


def test_a_long_cell_cannot_be_repeated_without_end():
    cell = f'<t:table-cell t:number-columns-repeated="900"><x:p>{"a" * 500_000}</x:p></t:table-cell>'
    with pytest.raises(InputError, match="Split it"):
        pairs(ods(f"<t:table-row>{cell}</t:table-row>"))
