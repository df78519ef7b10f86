"""What a teacher's pages share: which class, which of its decks and which way round, and whose clock."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, QueryDict
from django.shortcuts import get_object_or_404

from cards.deck import RECOGNITION
from practice.classes import taught_by
from practice.courses import directions_of
from practice.models import Classroom, Membership
from practice.roster import seats_by_name
from students.access import UserRequest
from students.days import Calendar, calendar_of
from students.learners import browser_zone, find_learner
from students.models import Learner

PER_PAGE = 50  # learners, more than a school class has


def taught_class(request: UserRequest, pk: int) -> Classroom:
    return get_object_or_404(taught_by(request.user).prefetch_related("class_decks__deck"), pk=pk)


def page_of_seats(request: HttpRequest, classroom: Classroom) -> "Page[Membership]":
    return Paginator(seats_by_name(classroom), PER_PAGE).get_page(request.GET.get("page"))


def reader_calendar(request: HttpRequest) -> Calendar:
    """A teacher who has never practised is no learner, and has only their browser's zone."""
    learner, zone = find_learner(request), browser_zone(request)
    return Calendar(zone) if zone and not learner else calendar_of(learner)


def facing(asked: QueryDict, classroom: Classroom, learner: Learner | None = None) -> dict[str, Any]:
    """A report is on one deck, and on one of its two skills: by default, those that were practised last."""
    decks = {deck.name: deck for deck in classroom.listed_decks}
    answered = classroom.sessions.filter(step__gt=1, **{"learner": learner} if learner else {})
    wanted = decks.get(asked.get("deck", ""))
    among = answered.filter(deck_version__deck=wanted) if wanted else answered
    last = among.order_by("-active_at").values_list("deck_version__deck__name", "direction").first()
    name, direction = last or ("", RECOGNITION)
    stored = wanted or decks.get(name) or classroom.listed_decks[0]
    directions = directions_of(stored)
    direction = next(each for each in (asked.get("direction"), direction, RECOGNITION) if each in directions)
    return {
        "classroom": classroom,
        "stored": stored,
        "direction": direction,
        "directions": directions,
        "sessions": answered.filter(deck_version__deck=stored, direction=direction),
        "report_query": f"?deck={stored.name}&direction={direction}",
    }
