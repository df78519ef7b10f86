"""From simulated scores to the number of participants that a design needs."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from statistics import fmean
from typing import NamedTuple

from django import forms

from studies.analysis_schema import ACCURACY, SCALES
from studies.power.simulating import Pilot

ASSUMPTIONS = (
    "Each contrast is tested as on the Results tab, two-sided and by itself. With none planned, each "
    "condition is compared with the first, and the significance level is divided among those comparisons.",
    "The spread of scores comes from a simulation, of learners fitted to 120 crowd workers who had 35 cards "
    "of the verbs deck. Other people, decks and protocols may differ.",
    "A simulated difference has not been shown on people, and the model ignores instructions, hints and how "
    "long an example is shown. Plan for the smallest difference that you care about.",
    "A later visit is taken on its first day, after forgetting that was fitted to other people and decks.",
    "Response times, ratings and entropy are not simulated, so only your effect size gives their numbers.",
    "Count among those who drop out anyone whom you expect a rule to exclude.",
)


class Aims(NamedTuple):
    difference: float = 10.0
    effect_size: float = 0.5
    power: float = 0.8
    alpha: float = 0.05
    drop_out: float = 0.0


class AimsForm(forms.Form):
    difference = forms.FloatField(
        label="Smallest difference that matters",
        help_text="In percentage points of accuracy.",
        min_value=0.1,
        max_value=100,
    )
    effect_size = forms.FloatField(
        label="Smallest effect size that matters",
        help_text="In standard deviations of people’s scores, or within a person of their differences.",
        min_value=0.01,
        max_value=10,
    )
    power = forms.FloatField(label="Power", min_value=0.5, max_value=0.999)
    alpha = forms.FloatField(label="Significance level", min_value=0.0001, max_value=0.2)
    drop_out = forms.FloatField(label="Share who drop out", min_value=0, max_value=0.9)


class SampleNeed(NamedTuple):
    """What it takes to detect one difference.

    Attributes:
        comparison, basis, amount: The contrast, where the difference comes from, and its size in words.
        completed: In each condition, filling its cells equally. None where no affordable number would do.
        recruited: In all conditions, drop-outs included.
        power: What that many give.
    """

    comparison: str
    basis: str
    amount: str
    completed: int | None = None
    recruited: int | None = None
    power: float | None = None


def needs(pilots: Sequence[Pilot], aims: Aims) -> list[SampleNeed]:
    return [need for pilot in pilots for need in _needs(pilot, aims)]


def _needs(pilot: Pilot, aims: Aims) -> Iterator[SampleNeed]:
    scale = SCALES[pilot.measure]

    def for_difference(basis: str, difference: float) -> SampleNeed:
        named = SampleNeed(pilot.name, basis, f"{difference:.{scale.digits}f} {scale.step}")
        return _sized(named, pilot, difference, pilot.deviations, aims)

    if pilot.measure == ACCURACY:
        yield for_difference("Your smallest difference", aims.difference)
    deviations = pilot.deviations if any(pilot.deviations) else [1.0] * len(pilot.weights)
    difference = aims.effect_size * math.sqrt(fmean(each**2 for each in deviations))
    named = SampleNeed(pilot.name, "Your effect size", f"d = {aims.effect_size:g}")
    yield _sized(named, pilot, difference, deviations, aims)
    # A difference that the simulation cannot tell from none says nothing about size.
    if abs(pilot.difference) > 2 * pilot.error > 0:
        yield for_difference("The simulated difference", pilot.difference)
        yield for_difference("Half of that", pilot.difference / 2)


def _sized(
    need: SampleNeed, pilot: Pilot, difference: float, deviations: Sequence[float], aims: Aims
) -> SampleNeed:
    from models_pkt.simulation.power import group_size, power_at

    weighted = [abs(by) * each for by, each in zip(pilot.weights, deviations, strict=False)]
    alpha = aims.alpha / pilot.family
    if not (size := group_size(difference, weighted, alpha, aims.power)):
        return need
    completed = math.ceil(size / (pilot.pooled * pilot.cells)) * pilot.cells
    staying = 1 - Fraction(str(aims.drop_out))  # exact: in floating point, 42 / 0.7 is a little over 60
    return need._replace(
        completed=completed,
        recruited=math.ceil(completed / staying) * pilot.conditions,
        power=power_at(completed * pilot.pooled, difference, weighted, alpha),
    )
