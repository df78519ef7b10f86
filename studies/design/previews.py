"""One sample participant of a stored study, and a session that begins at any block of theirs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from cards import store
from cards.blocks.parts import Block
from cards.blocks.script import Script
from cards.errors import InputError
from cards.play import Play
from cards.policies import Plan
from cards.protocol import Protocol
from students.models import Learner, Session
from students.sessions.start import start_session
from studies.design.sampling import SampleVisit, participant_number, sample_visits
from studies.models import Study

KEPT_FOR = timedelta(days=1)  # longer than anybody looks at a preview


class Stranger(NamedTuple):
    """A sample participant: their `condition`'s name, their `cell` from 0, and their share `right`."""

    condition: str
    cell: int
    right: float

    def number(self, study: Study) -> int:
        return participant_number(study.design, self.condition, self.cell)

    def visits(self, study: Study) -> Iterator[SampleVisit]:
        condition = study.conditions.get(name=self.condition)
        deck, protocol = store.load(condition.deck_version_id), Protocol.parse(condition.protocol)
        itinerary = study.itinerary(self.condition)
        return sample_visits(itinerary, deck, protocol, self.cell, self.number(study), self.right)


def start_preview(study: Study, who: Stranger, visit: str, path: Sequence[str], way_back: str) -> Session:
    """Of a `visit` or one of its occasions, or only of the block that `path` leads to.

    Where that never comes in this person's condition, it is that of the first in which it does.
    """
    others = (who._replace(condition=each.name, cell=0) for each in study.design.conditions)
    for person in (who, *(each for each in others if each.condition != who.condition)):
        for sample in _occasions(study, person, visit):
            if script := _script(sample, path):
                return _start(study, person, script, sample.play.setup.seed, way_back)
    raise InputError(
        f"There is nothing to preview: {'.'.join(path) or visit} has no card for a sample participant "
        f"who gets {who.right:.0%} right."
    )


def _occasions(study: Study, who: Stranger, visit: str) -> Iterator[SampleVisit]:
    """Later visits are not played."""
    occasions = study.itinerary(who.condition).occasions
    wanted = [visit in (each.name, each.visit.name) for each in occasions]
    while wanted and not wanted[-1]:
        wanted.pop()
    return (sample for is_wanted, sample in zip(wanted, who.visits(study), strict=False) if is_wanted)


def _script(sample: SampleVisit, path: Sequence[str]) -> Script | None:
    script = sample.play.run.script
    inside = (each.scene.slot.path.split(".")[: len(path)] == list(path) for each in sample.cards)
    if (start := next((place for place, is_inside in enumerate(inside) if is_inside), None)) is None:
        return None
    so_far = Play(sample.play.setup, sample.play.turns[:start], script).run
    told = sample.occasion.visit.instructions
    opening = [Block(name="instructions", text=told)] if told else []
    blocks = _only(script.blocks, path) if path else (*opening, *script.blocks)
    return replace(script, blocks=blocks, past=so_far.past.cards, set_aside=sorted(so_far.set_aside))


def _only(blocks: Sequence[Block], path: Sequence[str]) -> tuple[Block, ...]:
    """The blocks around it still choose its items, and run once."""
    block = next(each for each in blocks if each.name == path[0])
    if path[1:]:
        block = replace(block, blocks=_only(block.blocks, path[1:]), rounds=1, until=0, at_cap="go_on")
    return (block,)


@transaction.atomic
def _start(study: Study, who: Stranger, script: Script, seed: int, way_back: str) -> Session:
    old = study.cohort.sessions.filter(preview=True, active_at__lt=timezone.now() - KEPT_FOR)
    Learner.objects.filter(sessions__in=old, participant=None).delete()
    condition = study.conditions.get(name=who.condition)
    return start_session(
        condition.deck_version,
        Protocol.parse(condition.protocol),
        cohort=study.cohort,
        condition=condition.name,
        preview=True,
        plan=Plan(model=condition.model),
        script=script,
        seed=seed,
        exit_path=way_back,
    )
