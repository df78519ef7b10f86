"""How well a learner knows each word, from the levels of their responses."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from cards.attempt import SYN
from scoring.verdict import ACCEPTED
from students.models import Event, Session
from students.scores import with_scores

UNKNOWN, PARTIAL, KNOWN = STATES = ("unknown", "partial", "known")


class Encounter(NamedTuple):
    level: int
    context: str  # "high", "low", or "" for the word alone


def state_after(encounters: Sequence[Encounter]) -> str:
    """A high-constraint sentence can give the meaning away, so one success there counts as partial."""
    if not encounters:
        return UNKNOWN
    last = encounters[-1]
    accepted_before = len(encounters) > 1 and encounters[-2].level >= ACCEPTED
    if last.level >= ACCEPTED and (accepted_before or (last.level > ACCEPTED and last.context != "high")):
        return KNOWN
    return PARTIAL if last.level > 1 or accepted_before else UNKNOWN


class WordHistory(NamedTuple):
    encounters: list[Encounter]

    @property
    def levels(self) -> list[int]:
        return [encounter.level for encounter in self.encounters]

    @property
    def state(self) -> str:
        return state_after(self.encounters)

    @property
    def states(self) -> list[str]:
        """The state after each encounter."""
        return [
            state_after(self.encounters[max(end - 2, 0) : end]) for end in range(1, len(self.encounters) + 1)
        ]


def word_histories(events: QuerySet[Event]) -> dict[str, WordHistory]:
    """By word, from one learner's events. Responses that are still waiting for a score are left out."""
    histories: dict[str, WordHistory] = {}
    rows = with_scores(events.filter(kind=SYN)).order_by("pk").values_list("prompt", "score_level", "context")
    for word, level, context in rows:
        if level is not None:
            histories.setdefault(word, WordHistory([])).encounters.append(Encounter(level, context))
    return histories


def events_so_far(session_id: int) -> QuerySet[Event]:
    """The learner's events in this session and in earlier ones on any version of its deck."""
    session = Session.objects.filter(pk=session_id)
    return Event.objects.filter(
        session__learner__in=session.values("learner"),
        session__deck_version__deck__in=session.values("deck_version__deck"),
        session_id__lte=session_id,
    )
