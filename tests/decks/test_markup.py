import pytest

from cards.cells import Cell
from cards.importing.markup import Markup, read_cell, source_of

FILES = {"cat.png": "aa.png", "miau.mp3": "bb.mp3"}.get
CELLS = [
    ("2<sup>10</sup> m<SUP>-1</SUP>", "2¹⁰ m⁻¹", "2<sup>10</sup> m<sup>-1</sup>"),
    ("CO<sub>2</sub>", "CO₂", "CO<sub>2</sub>"),
    ('m<span style="color: red; vertical-align: super">3</span>', "m³", "m<sup>3</sup>"),
    ('O<span style="vertical-align:sub">2</span>', "O₂", "O<sub>2</sub>"),
    ('a<span style="font-family: subway">b</span>c', "abc", ""),
    ("V<sub>rb</sub> 8<sup>1/3</sup>", "V_(rb) 8^(1/3)", "V<sub>rb</sub> 8<sup>1/3</sup>"),
    ("<div>tail</div><div><br></div><div>queue</div>", "tail\nqueue", "tail<br>queue"),
    ("<b>tail<br>queue</b><br>", "tail\nqueue", "<b>tail</b><br><b>queue</b>"),
    ('<span style="color:red">red</span>&nbsp;', "red", ""),
    ('<strong onclick="x()">a</strong> &lt; b<script>x()</script>', "a < b", "<b>a</b> &lt; b"),
    ("書[か]き 方[かた]", "書き方", "<ruby>書<rt>か</rt></ruby>き<ruby>方<rt>かた</rt></ruby>"),
    ("書[か]き方[かた]", "書き方", "<ruby>書<rt>か</rt></ruby>き<ruby>方<rt>かた</rt></ruby>"),
    ("say お茶[おちゃ]", "say お茶", "say <ruby>お茶<rt>おちゃ</rt></ruby>"),
    ("<ruby>木<rp>(</rp><rt>き</rt><rp>)</rp></ruby>", "木", "<ruby>木<rt>き</rt></ruby>"),
    ("lift[sth] 个[ge4] for $5 or $6", "lift[sth] 个[ge4] for $5 or $6", ""),
    ('<img src="cat.png" onerror="x()">', "cat.png", '<img src="aa.png">'),
    ("cat[sound:miau.mp3]", "cat", 'cat<audio src="bb.mp3"></audio>'),
    ('a <audio><source src="miau.mp3"></audio>', "a", 'a <audio src="bb.mp3"></audio>'),
    ('cat <img src="https://example.org/cat.png">', "cat", ""),
    (r"\(\frac{\) and", r"\(\frac{\) and", ""),
]


@pytest.mark.parametrize(("field", "text", "html"), CELLS)
@pytest.mark.parametrize("markup", [Markup.HTML, Markup.UNDECLARED])
def test_a_field_becomes_text_and_safe_markup(field, text, html, markup):
    assert read_cell(field, markup, FILES) == Cell(text, html)


@pytest.mark.parametrize(
    "form",
    [r"\({}\)", r"\[{}\]", "[$]{}[/$]", "${}$", "[latex]${}$[/latex]", "<anki-mathjax>{}</anki-mathjax>"],
)
def test_a_formula_is_mathml_and_can_be_edited_as_tex(form):
    cell = read_cell(form.format(r"\frac{a+1}{2} &lt; \sqrt[3]{x^2}"))
    assert cell.text == "(a+1)/2<³√(x²)"
    assert "<mfrac>" in cell.html and r"\frac{a+1}" in source_of(cell)
    assert read_cell(source_of(cell), Markup.HTML) == cell


def test_a_formula_cannot_bring_links_or_script():
    html = read_cell(r"\(\href{javascript:x}{y}\text{&lt;img src=x onerror=y&gt;}\)").html.partition('">')[2]
    assert "href" not in html and "onerror" not in html and "<img" not in html


@pytest.mark.parametrize("text", ["書[か]く", r"\(x\)", "[sound:a.mp3]", "<b> &amp;"])
def test_text_that_looks_like_markup_survives_its_source(text):
    assert read_cell(source_of(Cell(text)), Markup.HTML) == Cell(text)
