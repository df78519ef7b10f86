"""Which responses a staff page is about."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from cards.kinds import SYN
from students.access import UserRequest, sessions_in, visible_cohorts, visible_sessions
from students.models import Cohort, Event, Session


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
    def sessions(self) -> QuerySet[Session]:
        return sessions_in([self.cohort]) if self.cohort else visible_sessions(self.request.user)

    @property
    def responses(self) -> QuerySet[Event]:
        return Event.objects.counted().filter(kind=SYN, session__in=self.sessions)

    @property
    def query(self) -> str:
        return f"?cohort={self.cohort.pk}" if self.cohort else ""

    def context(self, tab: str) -> dict[str, Any]:
        answered = Exists(Event.objects.filter(kind=SYN, session__cohort=OuterRef("pk")))
        cohorts = visible_cohorts(self.request.user)
        # A class's sittings may all be held by another class.
        listed = cohorts.filter(
            answered | Q(kind=Cohort.Kind.CLASS) | Q(pk=self.cohort.pk if self.cohort else 0)
        )
        return {"scope": self, "tab": tab, "cohorts": listed.order_by("-pk")}
