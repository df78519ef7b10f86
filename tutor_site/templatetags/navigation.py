"""The masthead's links."""

from typing import NamedTuple

from django import template
from django.http import HttpRequest
from django.urls import reverse

from practice.models import Classroom

register = template.Library()

_FOR_STAFF = {
    "Studies": "studies:list",
    "Logs": "logs:list",
    "Models": "knowledge:list",
    "Synonyms": "synonyms:curves",
    "Status": "status",
}


class SectionLink(NamedTuple):
    label: str
    path: str
    is_current: bool


@register.simple_tag
def sections(request: HttpRequest) -> list[SectionLink]:
    """Only those that this person has a use for."""
    user, views = request.user, {"Learn": "practice:home", "Decks": "cards:list"}
    # An admin may open every class, but teaches only their own.
    if user.pk and Classroom.objects.filter(cohort__members=user.pk).exists():
        views["Classes"] = "practice:classes"
    if user.is_staff:
        views |= _FOR_STAFF
    if user.is_superuser:
        views["Admin"] = "accounts:people"
    paths = {label: reverse(view) for label, view in views.items()}
    current = max((path for path in paths.values() if request.path.startswith(path)), key=len, default="")
    return [SectionLink(label, path, path == current) for label, path in paths.items()]
