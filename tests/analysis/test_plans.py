"""From a design's words to weights, and from scores to estimates."""

import math

import numpy as np
import pytest
from scipy import stats

from cards import bundled
from cards.errors import InputError
from cards.kinds import MC, SYN, TP
from cards.outcomes import Outcome
from cards.settings import read
from studies.analysis.estimates import estimate, mean_of
from studies.analysis.measures import FirstAttempt, PersonMeans, score
from studies.analysis.plans import AnalysisPlan, Measurement
from studies.analysis.vocabulary import Vocabulary
from studies.analysis_schema import SCALES, Analysis, PlannedOutcome
from studies.design import files
from tests.studies.helpers import condition, make_design

NAMES = ("a", "b", "high-load", "7")


def plan_of(design, analysis=None):
    words = Vocabulary(design, {each.name: bundled.bundled_deck(each.deck) for each in design.conditions})
    return AnalysisPlan(design.analysis if analysis is None else read(Analysis, analysis), words)


def planned(**analysis):
    conditions = [condition(name, values={"gap": n // 2}) for n, name in enumerate(NAMES)]
    within = [{"name": "schedule", "levels": ["spaced", "massed", "b"]}]
    closing = [{"name": "notes", "text": "Notes?", "options": ["No", "Yes"]}]
    return plan_of(make_design(conditions=conditions, within=within, closing=closing), analysis)


def contrast(formula):
    [found] = planned(contrasts={"c": formula}).contrasts
    return found


@pytest.mark.parametrize(
    ("formula", "groups", "within"),
    [
        ("High-Load − a", {("high-load",): 1, ("a",): -1}, (1,)),
        ("spaced - massed", {NAMES: 1}, (1, -1)),
        ("(spaced - massed) × (a - '7')", {("a",): 1, ("7",): -1}, (1, -1)),
        ("gap=1 - gap=0", {("high-load",): 0.5, ("7",): 0.5, ("a",): -0.5, ("b",): -0.5}, (1,)),
        ("a * (spaced - (massed + schedule=b) / 2)", {("a",): 1}, (1, -0.5, -0.5)),
        ("(spaced - massed) * (tags=PRS - tags=FUT)", {NAMES: 1}, (1, -1, -1, 1)),
        ("quiz * a - quiz * condition = b", {("a",): 1, ("b",): -1}, (1,)),
    ],
)
def test_a_formula_gives_weights(formula, groups, within):
    assert (contrast(formula).groups, contrast(formula).within) == (groups, within)


@pytest.mark.parametrize(
    ("analysis", "cause"),
    [
        ("spaced-massed", "spaces around a minus"),
        ("a - b", "Write condition=b or schedule=b"),
        ("a - 7", "in quotes"),
        ("a + '7' - high-load", "add up to 0"),
        ("a - a", "cancel out"),
        ("a * '7' - a", "at once"),
        ("a * spaced - '7' * massed", "same cards"),
        ("(a - ", "name is missing"),
        ("(" * 99, "nested"),
        ("a / 0", "other than 0"),
        ("gap=5 - gap=0", "They have: 0, 1"),
        ("quiz - train", "has no cards that are train"),
        ({"outcome": "main.finl"}, "There are: main.train, main.quiz"),
        ({"outcomes": {"o": {"measure": "level"}}}, "can measure synonym level"),
        ({"outcomes": {"o": {"items": {"colour": "red"}}}}, "no column “colour”"),
        ({"outcomes": {"o": {"items": {"schedule": []}}}}, "No item has such a schedule"),
        ({"exclude": {"r": {"question": "notes", "answers": ["yes please"]}}}, "not one of its options"),
    ],
)
def test_a_fault_is_named(analysis, cause):
    [(place, text)] = planned(
        **{"contrasts": {"c": analysis}} if isinstance(analysis, str) else analysis
    ).faults
    assert place[0] == "analysis" and cause in text


def test_a_rule_reads_one_thing():
    with pytest.raises(InputError, match="one of these"):
        planned(exclude={"r": {"flag": "pasted", "outcome": "quiz", "below": 1}})


@pytest.mark.parametrize("name", files.TEMPLATES)
def test_each_template_has_a_sound_analysis(name):
    plan = plan_of(files.template(name))
    assert plan.outcomes and not plan.faults and plan.is_planned == (name != "paper")


def test_estimates_agree_with_scipy():
    first, second = [30, 90, 40, 75, 70], [10, 20, 20, 50]
    scored = [PersonMeans("a", (each,)) for each in first] + [PersonMeans("7", (each,)) for each in second]
    found, welch = estimate(contrast("a - '7'"), scored), stats.ttest_ind(first, second, equal_var=False)
    d = stats.ttest_ind(first, second).statistic * math.sqrt(1 / 5 + 1 / 4)
    assert found[1:8] == pytest.approx(
        (36, *welch.confidence_interval(), d, welch.statistic, welch.df, welch.pvalue)
    )

    pairs = list(zip(first, second, strict=False))
    found = estimate(contrast("spaced - massed"), [PersonMeans("a", each) for each in pairs])
    paired = stats.ttest_rel(*np.transpose(pairs))
    assert found[2:5] == pytest.approx((*paired.confidence_interval(), paired.statistic / 2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([], [], "Nobody has"),
        ([5], [], "Nobody in 7"),
        ([5], [4, 9], "at least two"),
        ([100 / 3, 100 - 200 / 3], [4, 4], "do not vary"),
        ([0, 100], [30, 30], (20, -100, 100)),
    ],
)
def test_small_samples_get_words_and_no_interval_leaves_its_scale(first, second, expected):
    scored = [PersonMeans("a", (each,)) for each in first] + [PersonMeans("7", (each,)) for each in second]
    found = estimate(contrast("a - '7'"), scored)
    assert expected in found.note and found.low is None if found.note else found[1:4] == expected
    assert mean_of([43, 61], SCALES["accuracy"])[3:] == (0, 100)


def test_each_measure():
    def of(attempts, **outcome):
        return score(attempts, Measurement(PlannedOutcome("o", **outcome), {}, (), {"t": ("no", "yes")}))

    def run(item, marks, kind=TP):
        ends = {"+": Outcome.RIGHT, "-": Outcome.WRONG, "?": Outcome.UNSCORED}
        return [
            FirstAttempt({}, item, kind, ends[m], m, 3, 100 * n, "t", "yes") for n, m in enumerate(marks, 1)
        ]

    attempts = run("x", "+-++") + run("y", "--")
    assert (of(attempts), of(attempts, measure="rating")) == (50, 2)
    assert of(attempts, measure="response_time", shortest_ms=200) == 350
    assert of(attempts, measure="trials_to_criterion", criterion=2) == (3 + 2) / 2
    assert of(attempts, measure="trials_to_criterion", criterion=2, in_a_row=True) == (4 + 2) / 2
    assert of(run("x", "+-", MC) + run("y", "++", MC), measure="entropy") == 0.5
    assert (of(run("x", "+", SYN), measure="level"), of(run("x", "+?", SYN), measure="level")) == (3, None)
