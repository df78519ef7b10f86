"""The participant-by-block table: what each person scored in training, the quiz and the delayed test."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Avg, Case, Count, F, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce

from cards.attempt import EX, QUIZ, TRAIN
from scoring.verdict import ACCEPTED
from students.models import Event, Session
from students.scores import with_scores
from studies.models import Participant

DELAYED = "delayed"  # also the label of a delayed test's session, which an imported study keeps
QUESTION = Q(attempt=1) & ~Q(kind=EX)
RIGHT = Q(correct=True) | Q(score_level__gte=ACCEPTED)
_GRADED = Q(correct=None)  # of a question: it is given a level, since it is neither right nor wrong
_PASSED = 1  # the level that scoring.rules gives to an empty response
_UNSCORED = _GRADED & Q(score_level=None) & ~Q(response="")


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


def questions(sessions: QuerySet[Session] | list[int]) -> QuerySet[Event]:
    """With their scores, which `RIGHT` reads."""
    return with_scores(Event.objects.filter(QUESTION, session__in=sessions))


def answered_for_good(sessions: QuerySet[Session] | list[int]) -> QuerySet[Event]:
    """The questions that are known to be right or not."""
    return questions(sessions).filter(
        Q(correct__isnull=False) | Q(score_level__isnull=False) | Q(response="")
    )


def block_table(sessions: QuerySet[Session] | list[int]) -> defaultdict[int, Blocks]:
    """By learner id, in one query."""
    block = Case(When(session__label=DELAYED, then=Value(DELAYED)), default=F("phase"))
    asked = questions(sessions).filter(phase__in=(TRAIN, QUIZ)).values_list("session__learner", block)
    rows = asked.annotate(
        answered=Count("pk"),
        right=Count("pk", filter=RIGHT),
        level=Avg(Coalesce("score_level", _PASSED), filter=_GRADED),
        unscored=Count("pk", filter=_UNSCORED),
    )
    table: defaultdict[int, Blocks] = defaultdict(Blocks)
    for learner, name, answered, right, level, unscored in rows:
        marks = Marks(answered, None) if unscored else Marks(answered, right, level)
        table[learner] = table[learner]._replace(**{name: marks})
    return table


def blocks_of(people: QuerySet[Participant]) -> defaultdict[int, Blocks]:
    return block_table(Session.objects.filter(learner__in=people.values("learner")))
