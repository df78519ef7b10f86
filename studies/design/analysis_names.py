"""The planned analysis follows what it names in the rest of the design."""

import re
from collections.abc import Mapping
from typing import Any

from cards.settings import NAME
from studies.design.outline import Outline, Part

# In a contrast: a name, quoted or bare, and perhaps before it the column that it is a value of.
_MENTION = re.compile(r"""(?:(?P<column>\w+)\s*=\s*)?(?P<value>'[^']*'|"[^"]*"|\w(?:[\w.]|[- ](?=\w))*)""")


def spellings(outline: Outline) -> dict[Part, list[str]]:
    """Of each visit and block: its whole path, its path within its visit, and its own name."""
    paths = {part: [each.name for each in part.lineage] for part in outline.parts("visits", "blocks")}
    return {part: [".".join(path), ".".join(path[1:] or path), path[-1]] for part, path in paths.items()}


def follow_places(outline: Outline, before: Mapping[Part, list[str]]) -> None:
    """A name that meant several blocks changes only if they still share one."""
    meant: dict[str, set[str]] = {}
    for part, now in spellings(outline).items():
        # Where two spellings were the same, the shortest stays right.
        for old, new in dict(zip(before.get(part, ()), now, strict=False)).items():
            meant.setdefault(old, set()).add(new)
    moved = {old: min(new) for old, new in meant.items() if len(new) == 1 and old not in new}
    analysis, outcomes = _analysis(outline), _listed(outline, "outcomes")
    for outcome in outcomes:
        if outcome.get("block") in moved:
            outcome["block"] = moved[outcome["block"]]
    for holder in (analysis, *_listed(outline, "contrasts"), *_listed(outline, "exclude")):
        if holder.get("outcome") in moved.keys() - {each["name"] for each in outcomes}:
            holder["outcome"] = moved[holder["outcome"]]
    groups = {
        name
        for each in outline.parts("conditions", "within")
        for name in each.settings.get("levels", [each.name])
    }
    for old, new in moved.items():
        follow_value(outline, ("block", "visit", *[""] * (old not in groups)), old, new)


def follow_value(outline: Outline, columns: tuple[str, ...], old: str, new: str) -> None:
    """Where a contrast gives it as a value of one of these columns. An empty one is a value alone."""

    def changed(mention: re.Match[str]) -> str:
        if (mention["column"] or "") not in columns or mention["value"].strip("'\"") != old:
            return mention[0]
        is_plain = all(map(NAME.fullmatch, new.split(".")))
        quoted = new if is_plain else f'"{new}"' if "'" in new else f"'{new}'"
        return mention[0].removesuffix(mention["value"]) + quoted

    for contrast in _listed(outline, "contrasts"):
        contrast["compare"] = _MENTION.sub(changed, contrast["compare"])


def follow_column(outline: Outline, old: str, new: str) -> None:
    def changed(mention: re.Match[str]) -> str:
        return new + mention[0].removeprefix(old) if mention["column"] == old else mention[0]

    for contrast in _listed(outline, "contrasts"):
        contrast["compare"] = _MENTION.sub(changed, contrast["compare"])


def follow_question(outline: Outline, old: str, new: str) -> None:
    for rule in _listed(outline, "exclude"):
        if rule.get("question") == old:
            rule["question"] = new


def filters(outline: Outline) -> list[dict[str, Any]]:
    return [each["items"] for each in _listed(outline, "outcomes") if "items" in each]


def _analysis(outline: Outline) -> dict[str, Any]:
    return outline.root.settings.get("analysis", {})


def _listed(outline: Outline, key: str) -> list[dict[str, Any]]:
    return _analysis(outline).get(key, [])
