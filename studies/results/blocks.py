"""The participant-by-block table: what each person scored in training, the quiz and the delayed test."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import Avg, Case, Count, F, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce

from cards.kinds import codes
from cards.outcomes import Outcome
from cards.steps import QUIZ
from students.models import Event, Session
from students.scores import with_scores
from studies.analysis.measures import PASSED_LEVEL
from studies.models import Participant
from studies.upgrading import DELAYED

QUESTION = Q(attempt=1, kind__in=codes(lambda kind: kind.asks))
RIGHT = Q(outcome=Outcome.RIGHT)
_UNSCORED = Q(outcome=Outcome.UNSCORED)
_GRADED = Q(kind__in=codes(lambda kind: kind.is_scored_later))


class Marks(NamedTuple):
    """One person's first attempts at the questions of one block.

    answered: how many questions.
    right: those right; a synonym is right at level 3 or 4. None while any waits for its score.
    level: the mean level of the synonyms, from 1 to 4. None with no synonyms, or while any waits.
    """

    answered: int = 0
    right: int | None = 0
    level: float | None = None


class Blocks(NamedTuple):
    """One person's row: their marks in each block."""

    train: Marks = Marks()
    quiz: Marks = Marks()
    delayed: Marks = Marks()


def _questions(sessions: QuerySet[Session] | list[int]) -> QuerySet[Any]:
    return with_scores(Event.objects.filter(QUESTION, practice=False, session__in=sessions))


def marks_by(sessions: QuerySet[Session] | list[int], part: Any) -> dict[tuple[int, Any], Marks]:
    """By learner id and by this field of their events, in one query."""
    asked = _questions(sessions).values_list("session__learner", part)
    rows = asked.annotate(
        answered=Count("pk"),
        accepted=Count("pk", filter=RIGHT),
        level=Avg(Coalesce("score_level", PASSED_LEVEL), filter=_GRADED),
        unscored=Count("pk", filter=_UNSCORED),
    )
    return {
        (learner, name): Marks(answered, None) if unscored else Marks(answered, right, level)
        for learner, name, answered, right, level, unscored in rows
    }


def block_table(sessions: QuerySet[Session] | list[int]) -> defaultdict[int, Blocks]:
    """By learner id. The documented columns keep the tests of the visit named `DELAYED` apart."""
    block = Case(When(session__label=DELAYED, phase=QUIZ, then=Value(DELAYED)), default=F("phase"))
    table: defaultdict[int, Blocks] = defaultdict(Blocks)
    for (learner, name), marks in marks_by(sessions, block).items():
        table[learner] = table[learner]._replace(**{name: marks})
    return table


def blocks_of(people: QuerySet[Participant]) -> defaultdict[int, Blocks]:
    return block_table(Session.objects.filter(learner__in=people.values("learner")))
