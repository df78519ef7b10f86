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
        bots = Participant.objects.filter(study__in=selection.studies, simulated=True)
        self._bots = set(bots.values_list("learner", flat=True))

    def study(self, session: Session) -> str:
        """A sitting may count for two classes, and a teacher must not learn the other's name."""
        if "study" in session.origin:
            return str(session.origin["study"])
        return self._names.get(session.cohort_id or 0, self._asked_for)

    def is_simulated(self, session: Session) -> bool:
        return session.learner_id in self._bots or bool(session.origin.get("simulated"))
