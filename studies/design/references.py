"""Settings that name another part of the design follow it when it is renamed or moved."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from cards.blocks.citing import as_text, cited, is_cite
from cards.blocks.past import RELATIVE
from studies.design import analysis_names
from studies.design.outline import Outline, Part

_FILTERS = ("items", "fillers")
_NAMING_COLUMNS = ("by", "match", "prompt", "answer", "options", "show", "after")


class LookBack(NamedTuple):
    """What a `past_in` names.

    Attributes:
        target: A visit or a block.
        repeat: Such as `-2` after the visit's name, or empty. None where the visit goes unsaid.
    """

    target: Part
    repeat: str | None


@contextmanager
def following(outline: Outline) -> Iterator[dict[Part, LookBack]]:
    """Blocks go on looking back at the same parts, wherever those end up."""
    named = {path_of(each): each for each in outline.parts("visits", "blocks")}
    links = {part: link for part in outline.parts("blocks", "also") if (link := _look_back(part, named))}
    spelled = analysis_names.spellings(outline)
    yield links
    analysis_names.follow_places(outline, spelled)
    kept = set(outline.root.walk())
    for part, (target, repeat) in links.items():
        if part in kept and target in kept:
            visit, *blocks = target.lineage
            is_unsaid = repeat is None and visit is part.lineage[0]
            start = [] if is_unsaid else [visit.name + (repeat or "")]
            part.settings["past_in"] = ".".join([*start, *(each.name for each in blocks)])


def path_of(part: Part) -> str:
    return ".".join(each.name for each in part.lineage)


def change(outline: Outline, part: Part, settings: Mapping[str, Any]) -> None:
    """Give it these settings, and carry any new name to wherever the old one is used."""
    before, old, new = part.settings, part.name, settings.get("name", "")
    part.settings = {**settings, "name": old} if old else dict(settings)
    if part.key == "within":
        for was, now in _replaced(before.get("levels", []), settings["levels"]):
            _rename_level(outline, old, was, now)
        for was, now in _replaced(list(before.get("sets", {})), list(settings["sets"])):
            _rename_column(outline, was, now)
    elif part.key == "conditions":
        for was, now in _replaced(list(before.get("values", {})), list(settings["values"])):
            _rename_condition_value(outline, part, was, now)
    if new == old:
        return
    with following(outline):
        part.settings["name"] = new
    if part.key == "trials":
        _rename_value(outline, "blocks", "trial", old, new)
        _rename_value(outline, "blocks", "first_trial", old, new)
    elif part.key == "visits":
        _rename_value(outline, "visits", "since", old, new)
    elif part.key == "within":
        _rename_column(outline, old, new)
    elif part.key == "conditions":
        analysis_names.follow_value(outline, ("", "condition"), old, new)
    elif part.key in ("screening", "closing"):
        analysis_names.follow_question(outline, old, new)


def _look_back(part: Part, named: Mapping[str, Part]) -> LookBack | None:
    scope = part.settings.get("past_in", "")
    if scope in ("", *RELATIVE):
        return None
    if nearby := named.get(f"{part.lineage[0].name}.{scope}"):
        return LookBack(nearby, None)
    occasion, dot, blocks = scope.partition(".")
    visit, dash, number = occasion.partition("-")
    target = named.get(visit + dot + blocks)
    return LookBack(target, dash + number) if target else None


def _replaced(before: list[str], after: list[str]) -> list[tuple[str, str]]:
    """The names that another has taken the place of, in a list that is otherwise the same."""
    if len(before) != len(after):
        return []
    return [
        (old, new) for old, new in zip(before, after, strict=True) if old not in after and new not in before
    ]


def _swapped(value: Any, old: str, new: str) -> Any:
    if isinstance(value, list):
        return [_swapped(each, old, new) for each in value]
    return new if as_text(value) == old else value


def _rename_value(outline: Outline, key: str, setting: str, old: str, new: str) -> None:
    """Also among the conditions' values and the factors' columns that this setting cites."""
    users = [each.settings for each in outline.parts(key) if setting in each.settings]
    sources = {name for each in users if is_cite(each[setting]) for name in cited(each[setting])}
    for each in users:
        each[setting] = _swapped(each[setting], old, new)
    for part in outline.parts("conditions", "within"):
        table = part.settings.get("values") or part.settings.get("sets", {})
        for name in sources & table.keys():
            table[name] = _swapped(table[name], old, new)
        if part.key == "within" and part.name in sources and old in part.settings["levels"]:
            part.settings["levels"] = _swapped(part.settings["levels"], old, new)
            _rename_level(outline, part.name, old, new)


def _filters(outline: Outline) -> list[dict[str, Any]]:
    parts = outline.parts("blocks", "also", "within")
    own = [part.settings[name] for part in parts for name in _FILTERS if name in part.settings]
    return own + analysis_names.filters(outline)


def _rename_level(outline: Outline, column: str, old: str, new: str) -> None:
    analysis_names.follow_value(outline, ("", column), old, new)
    for wanted in _filters(outline):
        if column in wanted:
            wanted[column] = _swapped(_swapped(wanted[column], old, new), f"!{old}", f"!{new}")


def _rename_column(outline: Outline, old: str, new: str) -> None:
    for wanted in _filters(outline):
        if old in wanted:
            wanted[new] = wanted.pop(old)
    for part in outline.parts("blocks", "trials", "steps", "within"):
        for name in part.settings.keys() & _NAMING_COLUMNS:
            part.settings[name] = _swapped(part.settings[name], old, new)
    _recite(outline, old, new)


def _rename_condition_value(outline: Outline, renamed: Part, old: str, new: str) -> None:
    """In every condition, unless this one was only brought into line with another."""
    others = [each.settings.get("values", {}) for each in renamed.siblings if each is not renamed]
    if not any(new in values for values in others):
        for values in others:
            if old in values:
                values[new] = values.pop(old)
        _recite(outline, old, new)


def _recite(outline: Outline, old: str, new: str) -> None:
    def recited(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: recited(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(recited, value))
        return value.replace(f"{{{old}}}", f"{{{new}}}") if isinstance(value, str) else value

    for part in outline.parts("visits", "blocks", "also", "questions", "trials", "steps"):
        part.settings = recited(part.settings)
    analysis_names.follow_column(outline, old, new)
