"""The order in which staff meet scores, with those of one response taken together."""

from typing import NamedTuple

from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.db.models.functions import Abs

from students.models import STAFF, Score
from synonyms.scores import wording_of


class ResponseGroup(NamedTuple):
    """The scores of one response to one word.

    latest: the id of the score that stands for them.
    disputes: how many are open.
    certainty: how far the most doubtful is from an even chance of being accepted.
    """

    latest: int
    responses: int
    disputes: int
    certainty: float


def in_review_order(scores: QuerySet[Score]) -> list[ResponseGroup]:
    rows = scores.values_list("event__prompt", "event__answer", "event__response").annotate(
        latest=Max("pk"),
        responses=Count("pk"),
        disputes=Count("event__dispute", filter=~Q(model=STAFF)),
        certainty=Min(Abs(F("p3") + F("p4") - 0.5)),
    )
    spellings: dict[tuple[str, str, str], list[ResponseGroup]] = {}
    for prompt, answer, response, *counted in rows:
        spellings.setdefault((prompt, answer, wording_of(response)), []).append(ResponseGroup(*counted))
    groups = [
        ResponseGroup(max(latest), sum(responses), sum(disputes), min(certainty))
        for latest, responses, disputes, certainty in (zip(*each, strict=True) for each in spellings.values())
    ]
    return sorted(groups, key=lambda group: (-group.disputes, group.certainty, -group.latest))
