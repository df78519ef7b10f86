"""What rests on a learner's own word in a class's figures, so that their teacher can be told."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.template.defaultfilters import pluralize

from cards.kinds import FLIP, TP
from students.models import Amendment, Event, Session
from students.scores import SCORED_RIGHT, SECOND_TRY, standing


class OwnWord(NamedTuple):
    """Counts of first attempts that are taken as right, each under one heading, and of `known` items."""

    self_graded: int = 0
    overruled: int = 0
    own_answers: int = 0
    second_tries: int = 0
    known: int = 0

    @property
    def rights(self) -> int:
        return self.self_graded + self.overruled + self.own_answers + self.second_tries

    @property
    def phrases(self) -> list[str]:
        wordings = (
            "{} flip card{} that they graded right themselves",
            "{} answer{} marked wrong, of which they said “I was right”",
            "{} answer{} that only their own additions accept",
            "{} right answer{} given after undoing a miss",
            "{} item{} of which they said “I know this”",
        )
        return [words.format(f"{n:,}", pluralize(n)) for words, n in zip(wordings, self, strict=True) if n]


def own_word(sessions: QuerySet[Session]) -> dict[int, OwnWord]:
    """By learner, for those who have any. `sessions` are on one deck, in one direction."""
    among, kinds = sessions.values("pk"), Amendment.Kind
    firsts = Event.objects.counted().filter(session__in=among, attempt=1)
    right = firsts.filter(correct=True)
    undone = Amendment.objects.filter(kind=kinds.WITHDRAWN, session__in=among).values("session")
    second = firsts.filter(Q(correct=True) | SCORED_RIGHT, SECOND_TRY, session__in=undone)
    accepted = standing(kinds.ACCEPTED).filter(learner__in=sessions.values("learner"))
    same = accepted.filter(
        learner=OuterRef("session__learner"),
        deck=OuterRef("session__deck_version__deck"),
        item=OuterRef("item"),
        text__iexact=OuterRef("typed"),
    )
    typed = right.filter(Exists(same), kind=TP, item__in=accepted.values("item"))
    found: dict[str, QuerySet[Any]] = {
        "self_graded": right.filter(kind=FLIP),
        "overruled": firsts.filter(correct=False, pk__in=standing(kinds.RIGHT).values("event")),
        "own_answers": typed,
        "second_tries": second.exclude(kind=FLIP).exclude(pk__in=typed.values("pk")),
        "known": standing(kinds.KNOWN).filter(session__in=among),
    }
    counts = defaultdict[int, Counter[str]](Counter)
    for name, rows in found.items():
        for learner, count in rows.values_list("session__learner").annotate(Count("pk")):
            counts[learner][name] = count
    return {learner: OwnWord(**own) for learner, own in counts.items()}
