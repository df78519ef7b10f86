"""From simulated scores to the number of participants that a design needs."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django import forms

from studies.power.simulating import Simulated

ASSUMPTIONS = (
    "The outcome is the percentage of the final quiz answered right, by a separate group in each condition.",
    "Each condition is compared with the first by a two-sided Welch t test. With several comparisons, the "
    "significance level is divided among them.",
    "The spread of scores comes from simulated learners, fitted to 120 crowd workers who had 35 cards of the "
    "verbs deck. Other people, decks and protocols may differ.",
    "A simulated difference has not been shown on people, and the model ignores instructions, hints and how "
    "long an example is shown. Plan for the smallest difference that you care about.",
    "A delayed test is taken on its first day, after forgetting that was fitted to other people and decks.",
)


class Aims(NamedTuple):
    difference: float = 10.0
    power: float = 0.8
    alpha: float = 0.05
    drop_out: float = 0.0


class AimsForm(forms.Form):
    difference = forms.FloatField(
        label="Smallest difference that matters",
        help_text="In percentage points.",
        min_value=0.1,
        max_value=100,
    )
    power = forms.FloatField(label="Power", min_value=0.5, max_value=0.999)
    alpha = forms.FloatField(label="Significance level", min_value=0.0001, max_value=0.2)
    drop_out = forms.FloatField(label="Share who drop out", min_value=0, max_value=0.9)


class Need(NamedTuple):
    comparison: str
    basis: str
    difference: float
    completed: int | None  # in each condition; None where no affordable number would do
    recruited: int | None  # in all conditions, drop-outs included


def needs(conditions: Sequence[Simulated], aims: Aims) -> list[Need]:
    """For the quiz, and then for a delayed test."""
    tests = groupby(conditions, attrgetter("delayed"))
    return [need for _, own in tests for need in _needs(list(own), aims)]


def _needs(conditions: Sequence[Simulated], aims: Aims) -> list[Need]:
    """A single condition is compared with an imagined one that has the same spread."""
    from models_pkt.simulation.power import group_size

    control, *others = conditions
    staying = 1 - Fraction(str(aims.drop_out))  # exact: in floating point, 42 / 0.7 is a little over 60
    found = []
    for other in others or [control]:
        differences = {"Your smallest difference": aims.difference}
        # A difference that the simulation cannot tell from none says nothing about size.
        if abs(other.mean - control.mean) > 2 * math.hypot(standard_error(control), standard_error(other)):
            simulated = other.mean - control.mean
            differences |= {"The simulated difference": simulated, "Half of that": simulated / 2}
        comparison = f"{other.name if others else 'A second condition'} against {control.label}"
        for basis, difference in differences.items():
            deviations = control.deviation, other.deviation
            size = group_size(difference, deviations, aims.alpha / max(len(others), 1), aims.power)
            recruited = size and math.ceil(size / staying) * max(len(conditions), 2)
            found.append(Need(comparison, basis, difference, size, recruited))
    return found


def standard_error(condition: Simulated) -> float:
    return condition.deviation / math.sqrt(condition.learners)
