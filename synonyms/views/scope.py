"""Which responses a staff page is about."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404

from cards.attempt import SYN
from students.access import UserRequest, visible_cohorts
from students.models import Cohort, Event
from synonyms.scores import visible_responses


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise Http404
    return int(text)


@dataclass(frozen=True)
class Scope:
    """One cohort, from `?cohort=`, or all that this user may see."""

    request: UserRequest
    cohort: Cohort | None

    @classmethod
    def of(cls, request: UserRequest) -> "Scope":
        if not (given := request.GET.get("cohort")):
            return cls(request, None)
        if (cohort := visible_cohorts(request.user).filter(pk=whole_number(given)).first()) is None:
            raise Http404
        return cls(request, cohort)

    @property
    def responses(self) -> QuerySet[Event]:
        events = visible_responses(self.request.user)
        return events.filter(session__cohort=self.cohort) if self.cohort else events

    @property
    def query(self) -> str:
        return f"?cohort={self.cohort.pk}" if self.cohort else ""

    def context(self, tab: str) -> dict[str, Any]:
        answered = Exists(Event.objects.filter(kind=SYN, session__cohort=OuterRef("pk")))
        cohorts = visible_cohorts(self.request.user)
        listed = cohorts.filter(answered) | cohorts.filter(pk=self.cohort.pk if self.cohort else 0)
        return {"scope": self, "tab": tab, "cohorts": listed.order_by("-pk")}
