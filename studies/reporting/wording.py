"""Outcomes, contrasts, rules and estimates in words."""

from collections.abc import Iterable, Sequence

from cards.blocks.filters import texts
from studies.analysis.estimates import ContrastEstimate, name_of_test
from studies.analysis.plans import Weighing
from studies.analysis_schema import (
    ACCURACY,
    ENTROPY,
    LEVEL,
    RATING,
    TIME,
    ExclusionRule,
    PlannedOutcome,
    Scale,
)
from studies.results.flags import RULES

_MEASURES = {
    ACCURACY: "the percentage of first attempts that are right",
    LEVEL: "the mean level of the synonyms, scored from 1 to 4 with no answer as 1",
    TIME: "the mean response time, without wrong or missing answers",
    RATING: "the mean rating, with its scale’s points counted from 1",
    ENTROPY: "the entropy of a person’s choices on an item, averaged over items",
}
_SMALLEST_P = 0.001


def listed(words: Iterable[str], last: str = "and") -> str:
    *some, final = list(words) or [""]
    return f"{', '.join(some)} {last} {final}" if some else final


def count(number: float, noun: str, plural: str = "") -> str:
    return f"{number:,.10g} {noun if number == 1 else plural or noun + 's'}"


def of_outcome(outcome: PlannedOutcome, *, retests: Sequence[str] = ()) -> str:
    right = count(outcome.criterion, "right answer") + " in a row" * outcome.in_a_row
    measure = _MEASURES.get(outcome.measure) or (
        f"the mean number of times that an item is asked until it has {right} (all of them, if it never has)"
    )
    limits = [f"under {outcome.shortest_ms:,} ms"] * bool(outcome.shortest_ms)
    limits += [f"over {outcome.longest_ms:,} ms"] * bool(outcome.longest_ms)
    trimmed = f" or times {listed(limits, 'or')}" * bool(limits)
    tests = "the tests" + f" other than the {listed(retests)} one{'s' * (len(retests) > 1)}" * bool(retests)
    items = [f"{column} {listed(texts(values), 'or')}" for column, values in outcome.items.items()]
    return (
        f"{measure}{trimmed}, "
        f"in {f'“{outcome.block}”' if outcome.block else tests}"
        f"{f', on items with {listed(items)}' * bool(items)}"
    )


def formula(contrast: Weighing) -> str:
    against = contrast.against
    return contrast.compare + (f", against {against:g}" if against else "")


def of_contrast(contrast: Weighing) -> str:
    return f"{formula(contrast)}, on “{contrast.measured.outcome.name}”, by a {name_of_test(contrast)}"


def of_rule(rule: ExclusionRule) -> str:
    if rule.flag:
        return f"in some visit, {RULES[rule.flag][0].lower()}{RULES[rule.flag][1:-1]}"
    if rule.question:
        return f"the answer to “{rule.question}” is {listed((f'“{each}”' for each in rule.answers), 'or')}"
    limits = (
        f"{side} {end:g}" for side, end in (("below", rule.below), ("above", rule.above)) if end is not None
    )
    return f"the score on “{rule.outcome}” is {listed(limits, 'or')}"


def number(value: float, digits: int) -> str:
    return f"{value:z,.{digits}f}".replace("-", "−")


def of_estimate(found: ContrastEstimate, scale: Scale) -> str:
    if found.estimate is None:
        return found.note
    size = f"{number(found.estimate, scale.digits)} {scale.step}"
    if found.low is None or found.high is None:
        return f"{size}. {found.note}"
    return f"{size}, 95% interval {number(found.low, scale.digits)} to {number(found.high, scale.digits)}"


def of_test(found: ContrastEstimate) -> str:
    if found.t is None or found.df is None or found.p is None or found.effect_size is None:
        return ""
    p = f"p < {_SMALLEST_P}" if found.p < _SMALLEST_P else f"p = {found.p:.3f}"
    return (
        f"d = {number(found.effect_size, 2)}, t({round(found.df, 1):g}) = {number(found.t, 2)}, {p}, "
        f"n = {found.people:,}"
    )
