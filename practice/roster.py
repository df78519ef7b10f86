"""How each learner of a class is doing, from the sittings made in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice

from django.db.models import QuerySet
from django.db.models.functions import Lower

from cards.models import StoredDeck
from knowledge.hard_parts import HardPart, hard_parts
from practice.courses import Course
from practice.models import Classroom, Membership
from practice.own_word import OwnWord, own_word
from students.history import History, TurnCount
from students.models import Session

HARDEST = 3  # parts named for each learner, as many as fit in a row


@dataclass
class PupilCourse(Course):
    """A course as a teacher sees it: of the learner's sittings, only those `among` the class's."""

    among: QuerySet[Session]

    @property
    def sessions(self) -> QuerySet[Session]:
        return self.among.filter(learner=self.learner)


@dataclass
class PupilRecord:
    """A row of the roster: a `seat`, its `course`, the `counts` of its first attempts, its `own_word`."""

    seat: Membership
    course: PupilCourse
    counts: list[TurnCount]
    own_word: OwnWord

    @property
    def met(self) -> int:
        return len({count.item for count in self.counts})

    @cached_property
    def asked(self) -> int:
        return sum(count.times for count in self.counts if count.outcome.is_judged)

    @property
    def missed(self) -> int:
        return sum(count.times for count in self.counts if count.outcome.is_miss)

    @property
    def percent_right(self) -> int:
        return round(100 * (1 - self.missed / self.asked))

    @property
    def active_at(self) -> datetime | None:
        return max((count.latest for count in self.counts if count.latest), default=None)

    @property
    def hardest(self) -> list[HardPart]:
        return list(islice(hard_parts(self.course.deck, self.counts), HARDEST))

    @property
    def known(self) -> int:
        from knowledge.learner import count_known  # it needs NumPy

        return count_known(self.course.recall, self.course.now)


def class_sessions(classroom: Classroom, deck: StoredDeck, direction: str) -> QuerySet[Session]:
    return classroom.sessions.filter(deck_version__deck=deck, direction=direction)


def seats_by_name(classroom: Classroom) -> QuerySet[Membership]:
    seats = classroom.memberships.select_related("learner__user")
    return seats.order_by(Lower("learner__user__username"), "pk")


def standings(
    classroom: Classroom, deck: StoredDeck, seats: Sequence[Membership], direction: str, now: datetime
) -> list[PupilRecord]:
    assert deck.current_id is not None
    sessions = class_sessions(classroom, deck, direction)
    listed = sessions.filter(learner__in=[seat.learner_id for seat in seats])
    counts: defaultdict[int, list[TurnCount]] = defaultdict(list)
    for count in History(listed, deck.current_id, direction).first_attempts(by_learner=True):
        counts[count.learner].append(count)
    said = own_word(listed)
    return [
        PupilRecord(
            seat,
            PupilCourse(seat.learner, deck, direction, now, sessions),
            counts[seat.learner_id],
            said.get(seat.learner_id, OwnWord()),
        )
        for seat in seats
    ]
