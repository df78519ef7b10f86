"""Moving, copying, removing and renaming parts, and what refers to them."""

import pytest

from cards.blocks.parts import every_block
from cards.errors import InputError
from studies.design import arranging, references
from studies.design.describing import describe
from studies.design.outline import Outline
from studies.schema import Design
from tests.blocks.designs import design

DESIGN = """
[[conditions]]
name = "one"
values = { way = "ask" }

[[within]]
name = "side"
levels = ["recognition", "production"]
sets = { more = [1, 2] }

[[visits]]
name = "learn"
blocks = [
  { name = "first", trial = "read", items = { side = "!production" }, times = "{more}" },
  { name = "cycle", rounds = 2, blocks = [
    { name = "test", trial = "ask", order = "sorted", by = "side" },
    { name = "again", trial = "{way}", past = "missed", past_in = "cycle.test" },
  ] },
]

[[visits]]
name = "later"
since = "learn"
blocks = [{ name = "test", trial = "ask", past = "right", past_in = "learn.cycle.test" }]
"""
TRIALS = '[trials]\nread = { respond = "none" }\nask = { direction = "{side}", task = "By {side}" }\n'


@pytest.fixture
def outline():
    return Outline(design(DESIGN, TRIALS), {}, 0)


def part(outline, path):
    return next(each for each in outline.root.walk() if references.path_of(each) == path)


def press(outline, path, label):
    move = next(each for each in arranging.moves(part(outline, path)) if each.label == label)
    return arranging.arrange(outline, move.verb, part(outline, path), move.target).summary


def change(outline, path, **changes):
    references.change(outline, part(outline, path), part(outline, path).settings | changes)
    return Design.parse(outline.root.table)


def blocks(outline):
    visits = Design.parse(outline.root.table).visits
    return {path: block for visit in visits for path, block in every_block(visit.blocks, f"{visit.name}.")}


def looks_back(outline):
    return {path: block.past_in for path, block in blocks(outline).items() if block.past_in}


def test_a_block_goes_into_and_out_of_another_and_is_still_looked_back_at(outline):
    press(outline, "learn.first", "Move into cycle")
    press(outline, "learn.cycle.test", "Move out of cycle")
    assert list(blocks(outline))[:4] == [
        "learn.cycle",
        "learn.cycle.first",
        "learn.cycle.again",
        "learn.test",
    ]
    assert looks_back(outline) == {"learn.cycle.again": "test", "later.test": "learn.test"}


def test_a_block_that_changes_visits_gets_a_free_name(outline):
    press(outline, "learn.cycle.test", "Move out of cycle")
    assert "named it test_2" in press(outline, "learn.test", "Move to visit later")
    assert looks_back(outline) == {"learn.cycle.again": "later.test_2", "later.test": "later.test_2"}


def test_a_copy_looks_back_within_itself(outline):
    press(outline, "learn.cycle", "Copy")
    assert looks_back(outline)["learn.cycle_2.again"] == "cycle_2.test"
    assert looks_back(outline)["later.test"] == "learn.cycle.test"


def test_a_block_that_is_left_empty_goes_too(outline):
    press(outline, "learn.first", "Put inside a new block")
    assert "learn.group.first" in blocks(outline)
    assert "left group empty" in press(outline, "learn.group.first", "Remove")
    assert next(iter(blocks(outline))) == "learn.cycle"


@pytest.mark.parametrize(
    ("verb", "path", "target"),
    [
        ("last-in", "learn.cycle", "learn.cycle"),
        ("after", "learn.cycle", "learn.cycle.test"),
        ("last-in", "learn.cycle", "learn.first"),
        ("before", "learn.first", "later"),
        ("last-in", "later", "learn"),
    ],
)
def test_a_move_that_makes_no_sense_is_refused(outline, verb, path, target):
    with pytest.raises(InputError, match="cannot go there"):
        arranging.arrange(outline, verb, part(outline, path), part(outline, target))


def test_renamed_visits_and_blocks_carry_their_references(outline):
    change(outline, "learn.cycle", name="loop")
    assert change(outline, "learn", name="start").visits[1].since == "start"
    assert looks_back(outline) == {"start.loop.again": "loop.test", "later.test": "start.loop.test"}


def test_a_renamed_trial_is_renamed_in_the_values_that_name_it(outline):
    assert change(outline, "ask", name="recall").conditions[0].values == {"way": "recall"}
    assert {each.trial for each in blocks(outline).values()} == {"", "read", "recall", "{way}"}


def test_a_factor_carries_its_name_levels_and_columns(outline):
    changed = change(outline, "side", name="way_round", levels=["recognition", "back"], sets={"n": [1, 2]})
    first, trial = blocks(outline)["learn.first"], changed.trials["ask"]
    assert (first.items, first.times) == ({"way_round": "!back"}, "{n}")
    assert (trial.direction, trial.task) == ("{way_round}", "By {way_round}")
    assert blocks(outline)["learn.cycle.test"].by == "way_round"


def test_a_value_is_renamed_in_every_condition_and_cite(outline):
    press(outline, "one", "Copy")
    changed = change(outline, "one", values={"how": "read"})
    assert [each.values for each in changed.conditions] == [{"how": "read"}, {"how": "ask"}]
    assert blocks(outline)["learn.cycle.again"].trial == "{how}"


def test_the_analysis_follows_what_it_names():
    planned = """
[analysis]
outcome = "later.test"
outcomes = { early = { block = "cycle.again", items = { side = "production" } }, both = "test" }
contrasts = { a = "(recognition - side = production) * one", b = "later.test - visit=learn" }
"""
    outline = Outline(design(DESIGN + planned, TRIALS), {}, 0)
    change(outline, "later.test", name="final")
    press(outline, "learn.cycle.again", "Move out of cycle")
    change(outline, "learn", name="start")
    change(outline, "one", name="group 1")
    analysis = change(outline, "side", name="way_round", levels=["recognition", "back"]).analysis
    assert [analysis.outcome, *(each.block for each in analysis.outcomes)] == ["later.final", "again", "test"]
    assert analysis.outcomes[0].items == {"way_round": "back"}
    assert [each.compare for each in analysis.contrasts] == [
        "(recognition - way_round = back) * 'group 1'",
        "later.final - visit=start",
    ]


def test_two_trials_cannot_share_a_name(outline):
    with pytest.raises(InputError, match="Two trials"):
        change(outline, "ask", name="read")


def test_lines_say_what_they_do(outline):
    change(outline, "learn.cycle", until=2, in_a_row=True, count_from="study", rounds=9)
    assert describe(blocks(outline)["learn.cycle"]) == (
        "Runs the blocks below on all items. "
        "Repeats until each item has 2 right in a row over all visits, for at most 9 rounds."
    )
    assert describe(blocks(outline)["learn.first"]) == (
        "Trial read on the items whose side is not production, {more} cards of each."
    )
