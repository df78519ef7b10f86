"""From a field as its author wrote it to a `Cell`: the text that a learner sees, and sanitised markup."""

import html
import re
from collections.abc import Callable, Iterable
from enum import Enum

import nh3
from selectolax.lexbor import LexborHTMLParser, LexborNode

from cards.cells import Cell
from cards.importing import notation
from cards.importing.limits import MAX_FIELD_DEPTH, MAX_FIELD_TAGS
from cards.media.naming import element

# From a file's own name to its stored name, or None where there is no such picture or sound.
FindMedia = Callable[[str], str | None]

_LINES = set(
    """address article aside blockquote br center dd details div dl dt figcaption figure footer h1 h2 h3 h4 h5
    h6 header hr li ol p pre section summary table tr ul""".split()  # noqa: SIM905
)
_KEPT = {"strong": "b", "em": "i"} | {
    tag: tag for tag in ("b", "i", "u", "s", "code", "mark", "sub", "sup", "ruby", "rt")
}
_MEDIA = {"img", "audio", "video"}
_UNSEEN = {"script", "style", "rp", "svg", "annotation"}
_READ = {*_LINES, *_KEPT, *_MEDIA, "source", "span", "td", "th", *notation.MATHML}
_IGNORED = set(
    """a abbr big body cite del embed font html iframe ins kbd link meta object q rb small strike tbody
    tfoot thead tt wbr anki-mathjax""".split()  # noqa: SIM905
)
_cleaner = nh3.Cleaner(
    tags=_READ,
    clean_content_tags=_UNSEEN,
    attributes={tag: {"src"} for tag in (*_MEDIA, "source")}
    | dict.fromkeys(notation.MATHML, notation.MATHML_ATTRIBUTES)
    | {"span": {"style"}, "*": set()},
    filter_style_properties={"vertical-align"},
)
# "<noun>" and "a<b and c>d" are not among these.
_SURE_TAG = re.compile(
    rf"<(/?)({'|'.join(_READ | _UNSEEN | _IGNORED)})(?:\s*+/?>|\s[^=<>]*+(?:<\w++)?=[^<>]*+>)|<!--", re.I
)
_UNCLOSED = {"br", "hr", "img", "source", "wbr", "p", "li"}  # HTML that is written well may leave these open
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_SOUND = re.compile(r"\[sound:([^\[\]]*+)\]")
_ANKI_CONTROL = re.compile(r"\[anki:play:[^\[\]]*+\]|\[\[type:[^\[\]]*+\]\]|\[/?latex\]")
_ANSWER_RULE = re.compile(r"""<hr id=["']?answer["']?\s?/?>""")  # Anki's backs repeat the front above it
_NEVER_SHOWN = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufeff]")
_MAY_BE_MARKUP = re.compile(r"[<&\[\\$\n\r]")


class Markup(Enum):
    """Whether a file's cells hold HTML."""

    NONE = "none"  # sounds, furigana and formulas are still read
    HTML = "html"
    UNDECLARED = "undeclared"  # only what is surely HTML is taken as such
    EXPORTED = "exported"  # the same, in Melil's export, where brackets and backslashes are text


def no_media(_name: str) -> None:
    return None


def tidy(text: str) -> str:
    """On one line."""
    return " ".join(_NEVER_SHOWN.sub("", text).split())


def plain_cell(text: str) -> Cell:
    """Text that is taken as written, with its lines."""
    lines = list(filter(None, map(tidy, text.splitlines())))
    return Cell("\n".join(lines), "<br>".join(map(_escape, lines)) if len(lines) > 1 else "")


def read_cell(field: str, markup: Markup = Markup.UNDECLARED, media: FindMedia = no_media) -> Cell:
    if not _MAY_BE_MARKUP.search(field) or field.count("<") > MAX_FIELD_TAGS:
        return Cell(tidy(field))
    source = _ANSWER_RULE.split(_as_html(_NEVER_SHOWN.sub("", field), markup))[-1]
    source = _SOUND.sub(lambda sound: f'<audio src="{sound[1].replace(chr(34), "&quot;")}"></audio>', source)
    if markup is Markup.EXPORTED:
        return html_cell(source, media)
    source = notation.with_formulas(_ANKI_CONTROL.sub("", source))
    return html_cell(notation.with_ruby(source, any_reading=markup is Markup.HTML), media)


def html_cell(source: str, media: FindMedia = no_media) -> Cell:
    """Of HTML alone, such as a cell's own: brackets and backslashes are text."""
    if source.count("<") > MAX_FIELD_TAGS:
        return Cell(tidy(source))
    walk = _Walk(media)
    text, shown = walk.inside(_body(_cleaner.clean(_NEVER_SHOWN.sub("", source))), 0)
    text = plain_cell(text).text
    shown = "<br>".join(filter(None, map(tidy, shown.splitlines())))
    if "<" not in shown or not (text or walk.found):
        return Cell(text)
    return Cell(text or plain_cell(" ".join(walk.found)).text, _cleaner.clean(shown))


def source_of(cell: Cell) -> str:
    """HTML that `read_cell` turns into this cell, with formulas in TeX as people write them."""
    return notation.as_written(cell.html or _escape(cell.text))


def guess_markup(fields: Iterable[str]) -> Markup:
    """A deck about HTML names tags, which then enclose nothing. Other decks use them."""
    used = named = 0
    for field in fields:
        if "<" in field and (tags := [tag for tag in _SURE_TAG.finditer(field[:2000]) if tag[2]]):
            paired = [bool(tag[1]) for tag in tags if tag[2].lower() not in _UNCLOSED]
            shows = _SURE_TAG.sub("", field[:2000]).strip() or "src=" in field
            is_used = bool(shows and (any(paired) or not paired))
            used, named = used + is_used, named + (not is_used)
    return Markup.NONE if named >= max(used, 1) else Markup.UNDECLARED


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def _as_html(field: str, markup: Markup) -> str:
    if markup is Markup.HTML:
        return field

    def unless_sure(mark: re.Match[str]) -> str:
        is_sure = (_SURE_TAG if mark[0] == "<" else _ENTITY).match(field, mark.start())
        return mark[0] if is_sure and markup is not Markup.NONE else _escape(mark[0])

    return "<br>".join(re.sub("[<&]", unless_sure, field).splitlines())


def _body(clean: str) -> LexborNode:
    body = LexborHTMLParser(f"<body>{clean}").body
    assert body
    return body


class _Walk:
    """Turns sanitised nodes into text and simpler markup, in both of which a new line is a line break.

    Attributes:
        found: The own names of the pictures and sounds that were kept.
    """

    def __init__(self, media: FindMedia) -> None:
        self.media = media
        self.found: list[str] = []

    def inside(self, parent: LexborNode, depth: int) -> Cell:
        cells = [self._node(node, depth + 1) for node in parent.iter(include_text=True)]
        return Cell("".join(cell.text for cell in cells), "".join(cell.html for cell in cells))

    def _node(self, node: LexborNode, depth: int) -> Cell:
        tag = node.tag or ""
        if tag == "-text" or depth > MAX_FIELD_DEPTH:
            text = re.sub(r"\s+", " ", node.text())
            return Cell(text, _escape(text))
        if tag in _MEDIA:
            return self._media(node)
        if tag == "math":
            return Cell(notation.linear(node), tidy(node.html or ""))
        text, shown = self.inside(node, depth)
        if tag == "span":  # as word processors raise and lower text
            if not (shift := re.search("su[pb]", node.attributes.get("style") or "")):
                return Cell(text, shown)
            tag = shift[0]
        if tag in _LINES:
            return Cell(f"\n{text}\n", f"\n{shown}\n")
        if tag not in _KEPT:
            return Cell(f"{text} ", f"{shown} ")
        if tag in ("sup", "sub"):
            text = notation.shifted(text, tag)
        marked = (
            f"<{_KEPT[tag]}>{line}</{_KEPT[tag]}>" if line.strip() else line for line in shown.split("\n")
        )
        return Cell("" if tag == "rt" else text, "\n".join(marked))

    def _media(self, node: LexborNode) -> Cell:
        named = node.css_first("[src]")
        name = ((named and named.attributes["src"]) or "").strip()
        if not (stored := name and self.media(name)):
            return Cell(" ", " ")
        self.found.append(name)
        return Cell(" ", element(stored))
