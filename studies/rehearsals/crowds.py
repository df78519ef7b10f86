"""How many bots a rehearsal gets, and playing them one after another."""

import math
import secrets
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from cards.errors import InputError
from students.models import Learner
from studies.enrolment import places
from studies.models import Study

# Chosen by judgement, so that the usual crowd is done in minutes.
PER_CONDITION, MOST_USUAL, MOST_BOTS = 12, 200, 1000


class Crowd(NamedTuple):
    """How many `bots` come, the share of them that `drop_out`, and the `batch` that their ids name."""

    bots: int
    drop_out: float
    batch: str


def new_crowd(study: Study, bots: int | None = None, drop_out: float = 0) -> Crowd:
    if bots is not None and not 1 <= bots <= MOST_BOTS:
        raise InputError(f"A crowd has from 1 to {MOST_BOTS:,} bots.")
    if not 0 <= drop_out <= 1:
        raise InputError("The share who drop out is from 0 to 1, such as 0.3.")
    return Crowd(bots or usual_size(study), drop_out, secrets.token_hex(3))


def usual_size(study: Study) -> int:
    """Enough for each quota, or with none for a few people in every cell."""

    def wanted(name: str, quota: int | None) -> int:
        cells = study.itinerary(name).cells
        return quota or cells * math.ceil(PER_CONDITION / cells)

    return min(sum(wanted(*each) for each in study.conditions.values_list("name", "quota")), MOST_USUAL)


def check_open(study: Study) -> None:
    if not study.rehearsal:
        raise InputError("Only a rehearsal takes a crowd of bots.")
    if study.status != Study.Status.OPEN:
        raise InputError(f"This rehearsal is {study.status}, so it takes no bots.")


def play(study: Study, crowd: Crowd) -> Iterator[int]:
    """Gives the number that have played, after each. It ends early if every place is taken.

    Played again after an interruption, it starts afresh with the bot that was under way.
    """
    from studies.rehearsals.acting import Actor  # slow to import, and pages only count

    check_open(study)
    prefix, everyone = f"bot-{crowd.batch}-", range(crowd.bots)
    leavers = set(Random(crowd.batch).sample(everyone, math.floor(crowd.drop_out * crowd.bots + 0.5)))
    begun = study.participants.filter(recruiter_id__startswith=prefix).order_by("pk")
    first = 0
    if latest := begun.last():
        first = int(latest.recruiter_id.removeprefix(prefix))
        Learner.objects.filter(pk=latest.learner_id).delete()
    for number in everyone[first:]:
        study.refresh_from_db(fields=["status"])
        if study.status != Study.Status.OPEN or not places.draw_condition(study):
            return
        name = f"{prefix}{number}"
        Actor(study, name, Random(name)).take_part(leaves=number in leavers)
        yield number + 1
