"""What an export says of where a session came from."""

from functools import cache

from cards import store
from cards.skills import skill
from students.logs.stored import learner_ids
from students.models import Session
from studies.exports.selection import Selection
from studies.models import Participant


class Origins:
    """Where each session of a selection belongs. An imported one keeps what its log said."""

    def __init__(self, selection: Selection) -> None:
        self.learner_id = learner_ids(selection.sessions)
        self.skill = cache(lambda version, direction: skill(store.load(version), direction))
        self._names = dict(selection.cohorts.values_list("pk", "name"))
        self._asked_for = selection.cohort.name if selection.cohort else ""
        people = Participant.objects.filter(study__in=selection.studies)
        self._bots = set(people.filter(simulated=True).values_list("learner", flat=True))
        self._cells = dict(people.values_list("learner", "cell"))

    def study(self, session: Session) -> str:
        """A sitting may count for two classes, and a teacher must not learn the other's name."""
        if "study" in session.origin:
            return str(session.origin["study"])
        return self._names.get(session.cohort_id or 0, self._asked_for)

    def visit(self, session: Session) -> str:
        return session.label if session.learner_id in self._cells else session.origin.get("visit", "")

    def cell(self, session: Session) -> int | None:
        """From 1."""
        cell = self._cells.get(session.learner_id)
        return session.origin.get("cell") if cell is None else cell + 1

    def is_simulated(self, session: Session) -> bool:
        return session.learner_id in self._bots or bool(session.origin.get("simulated"))
