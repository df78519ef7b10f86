"""How far each condition is, as Overview, `study show` and the API say it."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count

from studies.enrolment.places import tally
from studies.models import Condition, Study
from studies.results.rulings import apply_rules
from studies.results.samples import CUT_SHORT, LEFT_OUT, Standing, with_standing


class ConditionProgress(NamedTuple):
    """A condition's `Occupancy`, with its participants who are `counted` and who are `left_out`."""

    condition: Condition
    completed: int
    active: int
    abandoned: int
    counted: int
    left_out: int


def progress(study: Study) -> list[ConditionProgress]:
    rows = tally(study)  # first, since it brings places up to date
    apply_rules(study)
    groups = with_standing(study.participants.all()).values_list("condition", "standing")
    people = Counter({(name, standing): count for name, standing, count in groups.annotate(Count("pk"))})
    return [
        ConditionProgress(
            *row,
            counted=people[row.condition.name, Standing.COUNTED],
            left_out=sum(people[row.condition.name, each] for each in (*LEFT_OUT, *CUT_SHORT)),
        )
        for row in rows
    ]
