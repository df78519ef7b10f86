"""A design is checked once, in the terms of its file. A form says the same with its own labels."""

import re
from collections.abc import Iterable

from django import forms

_PLACE = re.compile(r"\[\[?\w+\]\]?(?: number \d+)?: ")
_FILE_SYNTAX = re.compile(r", unquoted|, in quotes,|, such as \[.*\]")
# A setting's name as the subject of a sentence, or anywhere if it could be no plain word. Quoted text stays.
_SETTING = re.compile(
    r"""(?<!\w)(?:'[^']*'|"[^"]*")"""
    r"|(?:The [\w' ]*?setting )?\b(?P<name>[a-z_]+(?= must | is |: )|[a-z]+_[a-z_]+\b)"
)


def in_form_terms(message: str, drawn: Iterable[forms.Form]) -> str:
    """The message with labels for the names of settings. The field that it names first is marked with it."""
    named: list[forms.BoundField] = []
    bound = [form for form in drawn if form.is_bound]

    def label(found: re.Match[str]) -> str:
        name = found["name"]
        is_subject = found[0] != name or found.start() == 0 or found.string[: found.start()].endswith(": ")
        fields = [form[name] for form in bound if name in form.fields and (is_subject or "_" in name)]
        named.extend(fields[:1])
        return f"“{fields[0].label}”" if fields else found[0]

    message = _SETTING.sub(label, _FILE_SYNTAX.sub("", _PLACE.sub("", message)))
    if named:
        named[0].form.add_error(named[0].name, message)
    return message
