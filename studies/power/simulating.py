"""A study's design, played by simulated learners and scored by its own analysis."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from itertools import count
from statistics import fmean
from typing import NamedTuple

from cards import bundled
from cards.blocks.parts import PRACTICE, Block
from cards.blocks.script import PAPER_BLOCKS
from cards.deck import Deck
from cards.errors import InputError
from cards.protocol import PAPER, Protocol
from cards.settings import read, written
from cards.steps import NO_ITEM
from studies.analysis.estimates import deviation_of, grouped
from studies.analysis.measures import AnalysedPerson, FirstAttempt, facts_of, scores
from studies.analysis.plans import WHOLE, AnalysisPlan, Weighing
from studies.analysis_schema import ACCURACY, LEVEL, TO_CRITERION
from studies.design.sampling import Answering, SampleVisit, sample_visits
from studies.itinerary import Itinerary
from studies.models import Study
from studies.results.reading import decks_of, plans_of
from studies.schema import ConditionDesign, Design

# Long sessions get fewer learners, so that no condition takes more than a few minutes.
MOST_LEARNERS, FEWEST_LEARNERS, CARDS_PER_CONDITION = 400, 40, 20_000
_SIMULATED = (ACCURACY, LEVEL, TO_CRITERION)  # simulated learners have no pace or opinions of their own


class Simulated(NamedTuple):
    """One simulated condition's scores on an outcome.

    Attributes:
        label, unit: Of the condition and the outcome.
        calibrated: The deck, the cards and the test are those on which the simulator was checked on people.
    """

    label: str
    unit: str
    learners: int
    mean: float
    deviation: float
    calibrated: bool


class Pilot(NamedTuple):
    """A contrast, as simulated learners gave it.

    Attributes:
        name, measure: The contrast's, and its outcome's.
        weights, deviations: For each group. There are no deviations where the outcome is not simulated.
        difference, error: The simulated estimate, and its standard error.
        pooled: How many conditions make up a group.
        family: Among how many comparisons the significance level is divided.
        cells, conditions: The design's most counterbalancing cells in a condition, and its conditions.
    """

    name: str
    measure: str
    weights: Sequence[float]
    deviations: Sequence[float] = ()
    difference: float = 0
    error: float = 0
    pooled: int = 1
    family: int = 1
    cells: int = 1
    conditions: int = 2


def plan_to_simulate(study: Study) -> AnalysisPlan:
    plan = plans_of(study)[0]
    if plan.faults:
        lack = plan.faults[0][1]
    elif not plan.outcomes:
        lack = "It has no quiz and no planned outcome, so there is no score to compare."
    elif any(len({item.answer for item in deck.items}) < 2 for deck in decks_of(study).values()):
        lack = "It has a deck with only one answer."
    else:
        return plan
    raise InputError(f"There is no power estimate for this design. {lack}")


def fingerprint(study: Study) -> str:
    """Of all that a simulation depends on."""
    design, conditions = study.design, study.conditions.values_list("name", "deck_version", "protocol")
    values = [each.values for each in design.conditions]
    parts = list(conditions), values, design.within, design.trials, design.visits, study.analysis
    return sha256(repr(parts).encode()).hexdigest()


def simulate_study(
    study: Study, report: Callable[[float, str], None], learners: int = 0
) -> tuple[list[Simulated], list[Pilot]]:
    from studies.bots.person import SimulatedPerson

    plan, design, decks = plan_to_simulate(study), study.design, decks_of(study)
    people: list[AnalysedPerson] = []
    is_needed = any(each.outcome.measure in _SIMULATED for each in plan.outcomes.values())
    for done, condition in enumerate(design.conditions if is_needed else ()):
        wanted, crowd = learners, crowd_of(design, condition, decks[condition.name], SimulatedPerson)
        for number, person in enumerate(crowd, 1):
            affordable = CARDS_PER_CONDITION // max(len(person.attempts), 1)
            wanted = wanted or max(FEWEST_LEARNERS, min(MOST_LEARNERS, affordable))
            people.append(person)
            report((done + number / wanted) / len(design.conditions), f"Simulating {condition.name}")
            if number == wanted:
                break
    return list(_means(plan, people, decks)), pilots(plan, people)


def crowd_of(
    design: Design, condition: ConditionDesign, deck: Deck, answering: Answering
) -> Iterator[AnalysedPerson]:
    """Without end. The same people come to each condition, and take its cells in turn."""
    itinerary, protocol = Itinerary(design, condition), Protocol.parse(condition.protocol)

    @cache
    def facts(visit: str, block: str, phase: str, item: str, levels: tuple) -> dict[str, str]:
        return facts_of(visit, block, phase, deck, deck.position_of[item], dict(levels))

    def attempts(visit: SampleVisit) -> Iterator[FirstAttempt]:
        for card, scene, turn, _ in visit.cards:
            # A stand-in policy's scores must not pass for those of the one that was asked for.
            if card.reason and "fallback_from" in card.reason:
                raise InputError(f"The {protocol.policy} policy failed: {card.reason['error']}")
            if card.item != NO_ITEM and card.attempt == 1 and scene.slot.role != PRACTICE:
                item, levels = visit.play.setup.deck.items[card.item].id, tuple(scene.particulars.items())
                where = facts(visit.occasion.name, scene.slot.path, card.phase, item, levels)
                yield FirstAttempt(where, item, card.kind, turn.outcome, turn.response, turn.level)

    for number in count():
        visits = list(sample_visits(itinerary, deck, protocol, number % itinerary.cells, number, answering))
        completed = () if visits[-1].play.run.stopped else visits
        yield AnalysedPerson(condition.name, [each for visit in completed for each in attempts(visit)])


def pilots(plan: AnalysisPlan, people: Sequence[AnalysedPerson]) -> list[Pilot]:
    """A lone condition with no contrast is compared with an imagined one that has the same spread."""
    design = plan.words.design
    cells = max(Itinerary(design, each).cells for each in design.conditions)
    found = []
    for contrast in plan.contrasts:
        family = 1 if plan.is_planned else sum(each.measured == contrast.measured for each in plan.contrasts)
        pilot = _pilot(contrast, people)
        found.append(pilot._replace(family=family, cells=cells, conditions=len(design.conditions)))
    for measured in () if plan.contrasts else plan.outcomes.values():
        name = f"A second condition against {_label(plan, measured.conditions[0], measured.outcome.name)}"
        lone = _pilot(Weighing(name, "", 0, measured, WHOLE, (1,), {measured.conditions: 1}), people)
        found.append(Pilot(name, lone.measure, (1, -1), (*lone.deviations, *lone.deviations), cells=cells))
    return found


def _pilot(contrast: Weighing, people: Sequence[AnalysedPerson]) -> Pilot:
    measure, weights = contrast.measured.outcome.measure, list(contrast.groups.values())
    pilot = Pilot(contrast.name, measure, weights, pooled=len(next(iter(contrast.groups))))
    groups = grouped(contrast, scores(people, contrast.measured, contrast.portions))
    if measure not in _SIMULATED or min(map(len, groups)) < 2:
        return pilot
    weighted = list(zip(weights, groups, strict=True))
    return pilot._replace(
        deviations=list(map(deviation_of, groups)),
        difference=sum(by * fmean(own) for by, own in weighted) - contrast.against,
        error=math.hypot(*(by * deviation_of(own) / math.sqrt(len(own)) for by, own in weighted)),
    )


def _means(
    plan: AnalysisPlan, people: Sequence[AnalysedPerson], decks: dict[str, Deck]
) -> Iterator[Simulated]:
    design = plan.words.design
    for name, measured in plan.outcomes.items():
        outcome = measured.outcome
        scored = scores(people, measured, WHOLE) if outcome.measure in _SIMULATED else []
        is_the_quiz = outcome.measure == ACCURACY and outcome.block in ("", "quiz") and not outcome.items
        for condition in design.conditions:
            if own := [each.means[0] for each in scored if each.condition == condition.name]:
                calibrated = is_the_quiz and _is_the_papers(design, condition, decks[condition.name])
                figures = len(own), fmean(own), deviation_of(own)
                yield Simulated(_label(plan, condition.name, name), outcome.scale.unit, *figures, calibrated)


def _label(plan: AnalysisPlan, condition: str, outcome: str) -> str:
    if outcome == next(iter(plan.outcomes)) and (len(plan.outcomes) == 1 or not plan.is_planned):
        return condition
    return condition + (plan.suffixes.get(outcome) or f", in {outcome}")


def _is_the_papers(design: Design, condition: ConditionDesign, deck: Deck) -> bool:
    protocol = replace(Protocol.parse(condition.protocol), show_knowledge=True, grading=PAPER.grading)
    has_its_blocks = written(design.visits[0].blocks) == written([read(Block, each) for each in PAPER_BLOCKS])
    is_its_deck = deck.items == bundled.bundled_deck("verbs").items
    return has_its_blocks and is_its_deck and protocol.to_json() == PAPER.to_json()
