"""The outline as its page shows it."""

from typing import Any, NamedTuple

from django.urls import reverse

from studies.design.arranging import Move, moves, title
from studies.design.describing import describe
from studies.design.outline import Outline, Part
from studies.models import Study

_BLOCKS = {
    "cards": "Cards",
    "page": "A page of text",
    "survey": "A question",
    "group": "A block of blocks",
    "policy": "Cards that a policy chooses",
}
_NEEDING_A_TRIAL = ("cards", "group")
_INSIDE = {
    "page": {"questions": "Add a question"},
    "trials": {"steps": "Add a timed step"},
    **{kind: {"also": "Add further items"} for kind in ("cards", "group", "policy")},
}


class Line(NamedTuple):
    """One part.

    Attributes:
        part, kind, title, words: What it is, and what it does.
        address: Of its page.
        moves, additions, blocks: What can be done with it. The last two are from an address to a label.
        inner: The lines of what it holds.
    """

    part: Part
    kind: str
    title: str
    words: str
    address: str
    moves: list[Move]
    additions: dict[str, str]
    blocks: dict[str, str]
    inner: list["Line"]

    @property
    def has_preview(self) -> bool:
        return self.part.key in ("visits", "blocks")


def kind_of(part: Part) -> str:
    """Which page it has."""
    if part.key != "blocks":
        return part.key
    if part.lists["blocks"]:
        return "group"
    if part.settings.get("order") == "policy":
        return "policy"
    return "cards" if part.settings.get("trial") else "page"


def _is_nested(part: Part) -> bool:
    return sum(each.key == "blocks" for each in part.lineage) > 1


def part_address(study: Study, part: Part) -> str:
    holder = f"&in={part.parent.id}" if part.parent else ""  # in case the part is removed meanwhile
    return f"{reverse('studies:part', args=[study.pk, kind_of(part)])}?part={part.id}{holder}"


def line_address(study: Study, part: Part) -> str:
    return f"{reverse('studies:design', args=[study.pk])}#part-{part.id}"


def outline_lines(study: Study, outline: Outline) -> dict[str, list[Line]]:
    """By the key of each of the design's lists."""
    has_trials = bool(outline.root.lists["trials"])
    blocks = {kind: label for kind, label in _BLOCKS.items() if has_trials or kind not in _NEEDING_A_TRIAL}

    def adding(part: Part, labels: dict[str, str]) -> dict[str, str]:
        return {
            f"{reverse('studies:part', args=[study.pk, kind])}?in={part.id}": label
            for kind, label in labels.items()
            if study.is_draft
        }

    def lines(holder: Part, key: str, checked: Any) -> list[Line]:
        held = getattr(checked, key)
        return [
            line(part, held[part.name if key == "trials" else index])
            for index, part in enumerate(holder.lists[key])
        ]

    def line(part: Part, checked: Any) -> Line:
        kind = kind_of(part)
        return Line(
            part,
            kind,
            title(part),
            describe(checked, is_first=part is part.siblings[0], is_nested=_is_nested(part)),
            part_address(study, part),
            moves(part) if study.is_draft else [],
            adding(part, _INSIDE.get(kind, {})),
            adding(part, blocks if kind in ("visits", "group") else {}),
            [each for key in part.lists for each in lines(part, key, checked)],
        )

    return {key: lines(outline.root, key, study.design) for key in outline.root.lists}
