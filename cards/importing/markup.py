"""Reducing a field to the text that a learner would have seen."""

import html
import re
from functools import lru_cache
from typing import NamedTuple

from cards.importing.sheet import Markup

_BLOCK = set(
    """address article aside blockquote br center dd details div dl dt figcaption figure footer h1 h2 h3 h4 h5
    h6 header hr li ol p pre section summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
_MEDIA = {"img", "audio", "video", "embed", "object", "iframe", "svg"}
_UNSEEN = {"script", "style", "rt", "rp", "svg"}
_INLINE = set(
    """a abbr b big body cite code del em font html i ins kbd link mark meta q rb ruby s small source span
    strike strong sub sup tt u wbr""".split()  # noqa: SIM905
)
_KNOWN = _BLOCK | _MEDIA | _UNSEEN | _INLINE

# No part can run past the next opening bracket, so the time taken is linear in the text.
_ATTRIBUTES = r"""(?:"[^"<]*+"|[^<>])*+"""
_TOKEN = re.compile(
    # Anki's editor mends a tag that was left open by making the next one its attribute: <p <a="" href="…">
    rf'<(?P<closing>/?)(?P<tag>[a-zA-Z][\w:-]*+)(?P<attributes>{_ATTRIBUTES}(?:<\w++=""{_ATTRIBUTES})?)>'
    r"|(?P<sound>\[(?:sound|anki:play):[^\[\]]*+\])|<!--|-->|\[\[type:[^\[\]]*+\]\]"
)
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_unescape = lru_cache(maxsize=1024)(html.unescape)
_NEVER_SHOWN = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufeff]")


class _Effect(NamedTuple):
    """What one tag, sound or comment mark does to the text."""

    leaves: str
    is_media: bool
    hides_until: str
    starts_over: bool


def tidy(text: str) -> str:
    return " ".join(_NEVER_SHOWN.sub("", text).split())


def reduce(field: str, markup: Markup = Markup.UNDECLARED) -> tuple[str, int]:
    """The text, and how many pictures and sounds were left out of it."""
    if "<" not in field and "[" not in field and "&" not in field:
        return tidy(field), 0
    kept: list[str] = []
    media = position = 0
    hidden_until = ""
    effects: dict[str, _Effect | None] = {}  # most tags repeat
    for token in _TOKEN.finditer(field):
        if (written := token[0]) not in effects:
            effects[written] = _effect(token, markup)
        if hidden_until:
            if hidden_until == (f"/{token['tag'].lower()}" if token["closing"] else written):
                hidden_until, position = "", token.end()
        elif effect := effects[written]:
            kept.append(field[position : token.start()] + effect.leaves)
            position, hidden_until = token.end(), effect.hides_until
            media += effect.is_media
            if effect.starts_over:
                kept.clear()
    text = "".join(kept) + field[position:]
    if markup is not Markup.NONE:
        text = _ENTITY.sub(lambda entity: _unescape(entity[0]), text)
    return tidy(text), media


def _effect(token: re.Match[str], markup: Markup) -> _Effect | None:
    if not _is_markup(token, markup):
        return None
    tag, opens = (token["tag"] or "").lower(), not token["closing"]
    is_media = bool(token["sound"]) or (tag in _MEDIA and opens)
    comment_end = "-->" if token[0] == "<!--" else ""
    return _Effect(
        leaves=" " if is_media or tag in _BLOCK else "",
        is_media=is_media,
        hides_until=f"/{tag}" if tag in _UNSEEN and opens else comment_end,
        # Anki's exported backs repeat the front above this rule.
        starts_over=tag == "hr" and "answer" in token["attributes"],
    )


def _is_markup(token: re.Match[str], markup: Markup) -> bool:
    if token[0].startswith("["):
        return True
    if markup is Markup.NONE or token[0] == "-->":
        return False
    if markup is Markup.HTML or not token["tag"]:
        return True
    # "<noun>" and "a<b and c>d" are text.
    attributes = token["attributes"].strip(" /")
    return token["tag"].lower() in _KNOWN and (not attributes or "=" in attributes)


def escape(text: str) -> str:
    """A field that `reduce` turns into this text."""
    if reduce(text)[0] == text:
        return text
    return html.escape(text, quote=False).replace("[", "&#91;")
