"""A learner's choice of a part. A form names it, and its sitting keeps that name."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from cards.ids import ID_COLUMN
from practice.courses import Course
from practice.parts.mistakes import last_occasions
from practice.parts.offers import Offer
from practice.parts.part import Part

MISTAKES = "mistakes"  # in place of a part's value, since it is worked out anew for each sitting


class PartChoice(NamedTuple):
    """A part as one learner sees it. Suspended items are not counted."""

    value: str
    label: str
    size: int
    due: int


def label_of(value: str) -> str:
    return "My mistakes" if value == MISTAKES else Part.from_value(value).label


def is_drill(value: str) -> bool:
    """Whether it lists its items one by one."""
    return value != MISTAKES and ID_COLUMN in Part.from_value(value).items


def narrowed(course: Course, value: str) -> Course:
    """The same course, kept to the part that a form names."""
    if value == MISTAKES:
        missed = last_occasions(course.history).missed
        return replace(course, part=MISTAKES, within=missed.difference(course.set_aside))
    part = Part.from_value(value)
    return course if part.is_whole else replace(course, part=part.value, within=part.positions(course.deck))


def why_empty(course: Course) -> str:
    """Of a narrowed course. Empty where it has something to practise."""
    if course.is_all_suspended:
        return f"Every card of “{label_of(course.part)}” is suspended."
    if course.items:
        return ""
    if course.part == MISTAKES:
        return "You have no mistakes left to put right in this deck."
    return f"“{label_of(course.part)}” has no items to practise in this deck as it is now."


def choices_of(course: Course, offers: Iterable[Offer]) -> list[PartChoice]:
    due = set(course.due)
    return [_choice(course, due, each.part.value, each.label, each.positions) for each in offers]


def choice_of(course: Course, value: str) -> PartChoice:
    return _choice(course, set(course.due), value, label_of(value), narrowed(course, value).items)


def _choice(course: Course, due: set[int], value: str, label: str, items: Iterable[int]) -> PartChoice:
    active = set(items) - course.suspended
    return PartChoice(value, label, len(active), len(active & due))
