"""Copying, moving and removing the parts of an outline.

A move names where it leads, so that a repeat of it, or a page that is out of date, does what its button said.
"""

from copy import deepcopy
from typing import NamedTuple

from cards.errors import InputError
from studies.design.outline import Outline, Part
from studies.design.references import LookBack, following

NOUNS = {
    "conditions": "condition",
    "within": "factor",
    "trials": "trial",
    "steps": "step",
    "visits": "visit",
    "blocks": "block",
    "also": "further items",
    "questions": "question",
    "screening": "question",
    "closing": "question",
}


class Move(NamedTuple):
    """Its `label` on a button, its `verb` for `arrange`, and the `target` that the verb needs."""

    label: str
    verb: str
    target: Part | None = None


class Arranged(NamedTuple):
    """What was done, as a `summary`, and the `part` to look at afterwards."""

    summary: str
    part: Part


def title(part: Part) -> str:
    if part.name or not part.parent:
        return f"{NOUNS.get(part.key, part.key)} {part.name}"
    number = f" {part.siblings.index(part) + 1}" * (part.key == "steps")
    return f"{NOUNS[part.key]}{number} of {part.parent.name}"


def holds_blocks(part: Part) -> bool:
    return part.key == "visits" or bool(part.lists.get("blocks"))


def moves(part: Part) -> list[Move]:
    """To its neighbours, by way of which a block can get anywhere."""
    above, below = _neighbours(part)
    found = []
    if part.key != "trials":  # whose order means nothing
        found += [Move("Move up", "before", above), Move("Move down", "after", below)]
    if part.key == "blocks" and (parent := part.parent):
        earlier, later = (None, None) if parent.key == "blocks" else _neighbours(parent)
        for verb, holder in (("last-in", above), ("first-in", below)):
            if holder and holds_blocks(holder):
                found.append(Move(f"Move into {holder.name}", verb, holder))
        for verb, visit in (("last-in", earlier), ("first-in", later)):
            if visit:
                found.append(Move(f"Move to visit {visit.name}", verb, visit))
        if parent.key == "blocks":
            found.append(Move(f"Move out of {parent.name}", "after", parent))
    wrap = [Move("Put inside a new block", "wrap")] * (part.key == "blocks")
    return [*(each for each in found if each.target), *wrap, Move("Copy", "copy"), Move("Remove", "remove")]


def arrange(outline: Outline, verb: str, part: Part, target: Part | None = None) -> Arranged:
    source, named = part.parent, title(part)
    if source is None:
        raise InputError("That cannot be done with the whole design.")
    with following(outline) as links:
        if verb == "remove":
            nearby = next(filter(None, _neighbours(part)), source)
            part.siblings.remove(part)
            summary, part = f"Removed the {named}.", nearby
        elif verb == "copy":
            part = _copy(part, source, links)
            summary = f"Copied the {named}" + (f" as {part.name}." if part.name else ".")
        elif verb == "wrap" and part.key == "blocks":
            group = Part.read("blocks", {"name": source.free_name("blocks", "group")})
            source.add(group, part.siblings.index(part))
            _move(part, "last-in", group)
            summary, part = f"Put the {named} inside a new block, {group.name}.", group
        elif target:
            name = part.name
            _move(part, verb, target)
            summary = f"Moved the {named}" + (f", and named it {part.name}." if part.name != name else ".")
        else:
            raise InputError("That cannot be done with this part of the design.")
        while source.key == "blocks" and source.parent and _is_empty(source):
            summary += f" That left {source.name} empty, so it is gone."
            source.siblings.remove(source)
            part, source = source.parent if part is source else part, source.parent
    return Arranged(summary, part)


def _neighbours(part: Part) -> tuple[Part | None, Part | None]:
    padded = [None, *part.siblings, None]
    index = padded.index(part)
    return padded[index - 1], padded[index + 1]


def _is_empty(block: Part) -> bool:
    own = block.settings
    has_cards = own.get("trial") or own.get("order") == "policy"
    return not (has_cards or own.get("text") or block.lists["blocks"] or block.lists["questions"])


def _move(part: Part, verb: str, target: Part) -> None:
    if verb in ("before", "after"):
        holder, fits = target.parent, target.key == part.key
    else:
        is_new_group = target.key == "blocks" and _is_empty(target)
        holder = target
        fits = (
            verb in ("first-in", "last-in")
            and part.key == "blocks"
            and (holds_blocks(target) or is_new_group)
        )
    if not (fits and holder) or part in target.lineage:
        raise InputError(f"The {title(part)} cannot go there.")
    part.siblings.remove(part)
    if part.name:
        part.settings["name"] = holder.free_name(part.key, part.name)
    if holder is target:
        holder.add(part, 0 if verb == "first-in" else None)
    else:
        holder.add(part, target.siblings.index(target) + (verb == "after"))


def _copy(part: Part, parent: Part, links: dict[Part, LookBack]) -> Part:
    """What looked back within the original looks back within the copy."""
    copy = Part.read(part.key, deepcopy(part.table))
    if part.name:
        copy.settings["name"] = parent.free_name(part.key, part.name)
    if part.key == "visits":  # each visit is paid by a code of its own
        copy.settings |= {"code": "", "redirect": ""}
    if sets := copy.settings.get("sets"):  # no two factors may set one column
        copy.settings["sets"] = {f"{copy.name}_{column}": values for column, values in sets.items()}
    parent.add(copy, part.siblings.index(part) + 1)
    twins = dict(zip(part.walk(), copy.walk(), strict=True))
    for original, twin in twins.items():
        if link := links.get(original):
            links[twin] = link._replace(target=twins.get(link.target, link.target))
    return copy
