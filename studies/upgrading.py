"""Designs of format 1, and those that list no visits, spelled out in today's format."""

from collections.abc import Mapping
from typing import Any

from cards.blocks.script import PAPER_BLOCKS, PAPER_TRIALS
from cards.protocol import STRICT

FIRST_VISIT = "main"


def from_format_1(document: Mapping[str, Any]) -> dict[str, Any]:
    """Whatever is malformed is passed on, to be refused with its place."""
    conditions = document.get("conditions")
    if not isinstance(conditions, list):
        return dict(document)
    return {**document, "conditions": list(map(_strict, conditions))}


def with_visits(document: Mapping[str, Any]) -> dict[str, Any]:
    """A design with none has the paper's: training by each condition's protocol, and then its quiz."""
    if "visits" in document or not isinstance(trials := document.get("trials", {}), dict):
        return dict(document)
    return {
        **document,
        "trials": PAPER_TRIALS | trials,
        "visits": [{"name": FIRST_VISIT, "blocks": PAPER_BLOCKS}],
    }


def _strict(condition: Any) -> Any:
    if not isinstance(condition, dict) or not isinstance(protocol := condition.get("protocol", {}), dict):
        return condition
    return condition | {"protocol": {"grading": STRICT} | protocol}
