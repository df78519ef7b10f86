"""Anki's card templates: which fields a side of a card shows, and through which filters.

See https://docs.ankiweb.net/templates/fields.html and generation.html beside it.
"""

import html
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

_TOKEN = re.compile(r"<!--.*?(?:-->|\Z)|\{\{+([^{}]*+)\}\}", re.DOTALL)
_OLD_DELIMITERS = "{{=<% %>=}}"
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8}){0,3}")
_EMPTY = re.compile(r"(?:\s|</?(?:br|div) ?/?>)*+", re.IGNORECASE)
# The word runs back to a space, a tag or a cloze's marks. The look-behind keeps the time linear.
_READING = re.compile(r" ?(?<![^ >\]:}])(?P<word>[^ >\[\]:}]++)\[(?!sound:)(?P<reading>[^\[\]]++)\]")
_READINGS = {
    "furigana": r"<ruby>\g<word><rt>\g<reading></rt></ruby>",
    "kana": r"\g<reading>",
    "kanji": r"\g<word>",
}
_MARK = "\U0010fffd"  # a private-use character, which stands either side of a reference's number
_MARKED = re.compile(rf"(\[sound:)?{_MARK}(\d+){_MARK}")
_UNSEEN = "script, style, template, [hidden]"
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)


class Reference(NamedTuple):
    """A field on one side of a card.

    Attributes:
        filters: In the order in which they apply. Melil adds `picture` and `sound`, where a field holds only
            a file's name, and `hint` where the template hides it until a script shows it.
    """

    field: str
    filters: tuple[str, ...] = ()

    @property
    def is_typed(self) -> bool:
        return "type" in self.filters

    @property
    def is_in_view(self) -> bool:
        return not (self.is_typed or self.language or "hint" in self.filters)

    @property
    def language(self) -> str:
        """That in which it is read aloud, if it is."""
        spoken = (words for name in self.filters if (words := name.split())[:1] == ["tts"])
        codes = (words[1].replace("_", "-") for words in spoken if words[1:])
        return next(filter(_LANGUAGE.fullmatch, codes), "")

    @property
    def written(self) -> "Reference":
        """With only the filters that change its text."""
        return Reference(self.field, tuple(filter(_REWRITING.__contains__, self.filters)))

    def apply(self, value: str) -> str:
        for name in self.written.filters:
            if name in _READINGS:
                value = _READING.sub(_READINGS[name], value.replace("&nbsp;", " "))
            elif name == "text":
                value = html.escape(LexborHTMLParser(value).text(), quote=False)
            elif value:
                value = f"[sound:{value}]" if name == "sound" else f'<img src="{value}">'
        return value


_REWRITING = {*_READINGS, "text", "picture", "sound"}


def is_filled(value: str) -> bool:
    return not _EMPTY.fullmatch(value)


def references(template: str, filled: Collection[str]) -> list[Reference]:
    """Those that a learner is given, in order, on a note of which these fields are filled."""
    found: list[Reference] = []
    page = []
    for piece in _outside_skipped_sections(template, filled):
        if isinstance(piece, str):
            page.append(piece)
        elif piece.field in filled:
            page.append(f"{_MARK}{len(found)}{_MARK}")
            found.append(piece)
    return [
        found[number]._replace(filters=found[number].filters + added)
        for number, added in sorted(_visible("".join(page)))
    ]


def _outside_skipped_sections(template: str, filled: Collection[str]) -> Iterator[str | Reference]:
    if template.lstrip().startswith(_OLD_DELIMITERS):
        template = template.replace(_OLD_DELIMITERS, "").replace("<%", "{{").replace("%>", "}}")
    depth = skipped_from = 0
    for index, piece in enumerate(_TOKEN.split(template.replace(_MARK, ""))):
        tag = (piece or "").strip() if index % 2 else ""
        if tag[:1] in ("#", "^"):
            depth += 1
            if not skipped_from and (tag[1:].strip() in filled) != (tag[0] == "#"):
                skipped_from = depth
        elif tag[:1] == "/":
            skipped_from *= skipped_from != depth
            depth = max(depth - 1, 0)
        elif tag and not skipped_from:
            field, *filters = reversed(tag.split(":"))
            yield Reference(field.strip(), tuple(name.strip() for name in filters))
        elif not (index % 2 or skipped_from):
            yield piece


def _visible(page: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """A field in a script or a link's address is on no side of the card."""
    tree = LexborHTMLParser(page)
    hidden = [node for node in tree.css("[style]") if _NOT_DISPLAYED.search(node.attrs["style"] or "")]
    hints = {mark[2] for node in hidden for mark in _MARKED.finditer(node.text())}
    unseen = {mark[2] for node in tree.css(_UNSEEN) for mark in _MARKED.finditer(node.text())}
    for mark in _MARKED.finditer(tree.text()):
        if mark[2] not in unseen:
            yield int(mark[2]), ("sound",) * bool(mark[1]) + ("hint",) * (mark[2] in hints)
    for node in tree.css("img[src], audio[src], source[src]"):
        if whole := _MARKED.fullmatch(node.attrs["src"] or ""):
            yield int(whole[2]), ("picture" if node.tag == "img" else "sound",)
