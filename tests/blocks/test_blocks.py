from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

import pytest

from cards.errors import InputError
from cards.play import Play
from studies.design.sampling import sample_people
from studies.schema import Design
from tests.blocks.designs import TRIALS, cards, design, items, one_visit, people, words

LISTS = words(list=lambda n: "AB"[n % 2], rank=lambda n: n + 1)


def shown(block, deck=None, right=1.0):
    return items(people(one_visit(block), deck, right=right)[0])


def test_each_round_has_every_item_once_and_none_comes_twice_running():
    for person in people(one_visit('{ name = "a", trial = "read", rounds = 6 }'), words(3), 20):
        order = items(person)
        assert all(sorted(order[start : start + 3]) == [0, 1, 2] for start in range(0, 18, 3))
        assert all(one != other for one, other in pairwise(order))
        assert [each.scene.slot.round for each in cards(person)] == [n // 3 + 1 for n in range(18)]


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ('{ list = "a" }', [0, 2, 4, 6, 8, 10]),
        ('{ list = "!A", rank = "..6" }', [1, 3, 5]),
        ("{ rank = [2, 11.0] }", [1, 10]),
        ('{ rank = ["3..6", "!4"] }', [2, 4, 5]),
    ],
)
def test_filters(wanted, expected):
    assert shown(f'{{ name = "a", trial = "read", order = "listed", items = {wanted} }}', LISTS) == expected


def test_a_chunk_gets_all_its_rounds_in_one_order_before_the_next():
    order = shown('{ name = "a", trial = "read", rounds = 3, chunk = 4, order = "fixed" }')
    assert all(order[start : start + 12] == order[start : start + 4] * 3 for start in (0, 12, 24))
    assert Counter(order) == dict.fromkeys(range(12), 3)


@pytest.mark.parametrize(("order", "runs"), [("sorted", 2), ("alternating", 12)])
def test_order_by_a_column(order, runs):
    found = shown(f'{{ name = "a", trial = "read", order = "{order}", by = "list" }}', LISTS)
    assert len(list(groupby(item % 2 for item in found))) == runs


def test_an_item_comes_as_often_as_its_column_says():
    assert Counter(shown('{ name = "a", trial = "read", times = "{rank}" }', LISTS)) == {
        n: n + 1 for n in range(12)
    }


@pytest.mark.parametrize("right", [0.3, 1])
def test_fillers_hold_each_lag_as_the_pool_empties(right):
    deck = words(20, gap=lambda n: (1, 5)[n % 2], use=lambda n: "filler" if n > 11 else "")
    lag = 'lag = "{gap}", fillers = { use = "filler" }'
    block = f'{{ name = "a", trial = "ask", rounds = 4, drop_after = 2, {lag} }}'
    for person in people(one_visit(block), deck, 5, right):
        targets = [each.scene for each in cards(person) if each.scene.slot.round]
        assert {scene.item for scene in targets} == set(range(12))
        assert all(scene.lag in (None, (1, 5)[scene.item % 2]) for scene in targets)
        assert right < 1 or len(targets) == 24


def test_retrieval_follows_study_at_expanding_or_equal_lags():
    factor = '[[within]]\nname = "f"\nlevels = ["wider", "even"]\nsets = { gaps = ["1|5|9", "5"] }\n'
    pacing = 'first_trial = "read", times = 4, lag = "{gaps}", fillers = { use = "filler" }'
    deck = words(20, use=lambda n: "filler" * (n > 11))
    [person] = people(factor + one_visit(f'{{ name = "a", trial = "ask", {pacing} }}'), deck)
    for item in range(12):
        own = [each.scene for each in cards(person) if each.card.item == item]
        assert [each.trial_name for each in own] == ["read", "ask", "ask", "ask"]
        assert [each.lag for each in own[1:]] == {"wider": [1, 5, 9], "even": [5, 5, 5]}[own[0].levels["f"]]
    assert {each.scene.trial_name for each in cards(person) if each.card.item > 11} == {"read"}


def test_an_item_that_was_recalled_leaves_the_study_rounds_but_not_the_tests():
    inner = '{ name = "study", trial = "read", drop_after = 1 }, { name = "test", trial = "ask" }'
    (person,) = people(one_visit(f'{{ name = "cycle", rounds = 4, blocks = [{inner}] }}'), right=0.4)
    recalled = set()
    for each in cards(person):
        assert each.scene.slot.path == "cycle.test" or each.card.item not in recalled
        recalled |= {each.card.item} if each.turn.outcome.is_right else set()
    assert len(items(person, "cycle.test")) == 48 > len(items(person, "cycle.study")) > 12


@pytest.mark.parametrize("in_a_row", ["true", "false"])
def test_a_criterion_ends_each_item_just_as_it_is_met(in_a_row):
    block = f'{{ name = "a", trial = "ask", rounds = 99, until = 2, drop_after = 2, in_a_row = {in_a_row} }}'
    (person,) = people(one_visit(block), right=0.5)
    for item in range(12):
        record = "".join("xr"[each.turn.outcome.is_right] for each in cards(person) if each.card.item == item)
        assert record.find("rr") == len(record) - 2 if in_a_row == "true" else record.count("r") == 2
        assert record.endswith("r")


@pytest.mark.parametrize(("count_from", "again"), [("visit", 12), ("study", 0)])
def test_a_criterion_may_start_again_at_each_visit(count_from, again):
    visit = one_visit(f'{{ name = "a", trial = "ask", rounds = 5, until = 1, count_from = "{count_from}" }}')
    (person,) = people(visit.replace("blocks", "repeat = 2\nblocks"))
    assert [(each.occasion.name, len(each.cards)) for each in person.visits] == [
        ("main-1", 12),
        ("main-2", again),
    ]


@pytest.mark.parametrize(
    ("at_cap", "visits", "tested"), [("go_on", 2, 12), ("set_aside", 2, 5), ("stop", 1, 0)]
)
def test_what_happens_at_the_cap(at_cap, visits, tested):
    first = one_visit(f'{{ name = "a", trial = "ask", rounds = 3, until = 1, cap = 5, at_cap = "{at_cap}" }}')
    (person,) = people(first + one_visit('{ name = "b", trial = "ask" }').replace("main", "later"))
    assert (len(person.visits), len(items(person, "b"))) == (visits, tested)


def test_a_filter_reads_the_past():
    first = one_visit('{ name = "a", trial = "ask", sample = 8 }')
    later = one_visit(
        '{ name = "fresh", trial = "read", past = "not_tested" }',
        '{ name = "missed", trial = "ask", past = "missed", past_in = "last_visit" }',
        '{ name = "same", trial = "read", past = "met", past_in = "main.a" }',
    )
    (person,) = people(first + later.replace('"main"', '"later"'), right=0.5)
    assert set(items(person, "fresh")) == set(range(12)) - set(items(person, "a"))
    assert set(items(person, "missed")) == {c.card.item for c in cards(person, "a") if c.turn.outcome.is_miss}
    assert sorted(items(person, "same")) == sorted(items(person, "a"))


CROSSED = """
[[within]]
name = "trained"
levels = ["recognition", "production"]
assign = "{0}"
[[within]]
name = "tested"
levels = ["recognition", "production"]
assign = "{0}"
"""
TWO_WAYS = '[trials]\nlearn = { direction = "{trained}" }\ntest = { direction = "{tested}" }\n'


@pytest.mark.parametrize("assign", ["latin", "random"])
def test_factors_cross_and_set_each_items_direction(assign):
    blocks = one_visit('{ name = "a", trial = "learn" }', '{ name = "b", trial = "test", role = "test" }')
    met = Counter()
    for person in people(CROSSED.format(assign) + blocks, count=4, trials=TWO_WAYS):
        sides = {
            block: {c.card.item: c.scene.shown.prompt[0] for c in cards(person, block)} for block in "ab"
        }
        assert set(Counter((sides["a"][n], sides["b"][n]) for n in range(12)).values()) == {3}
        assert all(each.turn.outcome.is_right for each in cards(person))
        met.update((n, sides["a"][n], sides["b"][n]) for n in range(12))
    assert (len(met) == 48) == (assign == "latin")


def test_levels_are_matched_on_a_column():
    factor = '[[within]]\nname = "f"\nlevels = ["x", "y"]\nmatch = "rank"\n'
    for person in people(factor + one_visit('{ name = "a", trial = "read", items = { f = "x" } }'), LISTS, 5):
        assert sorted(item // 2 for item in items(person)) == list(range(6))


def test_lists_and_the_order_of_blocks_make_four_cells():
    factor = '[[within]]\nname = "f"\nlevels = ["x", "y"]\nassign = "latin"\nby = "list"\n'
    inner = ", ".join(f'{{ name = "{f}", trial = "read", items = {{ f = "{f}" }} }}' for f in "xy")
    crowd = people(factor + one_visit(f'{{ name = "a", order = "latin", blocks = [{inner}] }}'), LISTS, 8)
    firsts = Counter((cards(each)[0].scene.slot.path, items(each)[0] % 2) for each in crowd)
    assert list(firsts.values()) == [2] * 4


def test_a_condition_sets_what_a_trial_and_a_visit_cite():
    conditions = "".join(
        f'[[conditions]]\nname = "{told}"\nvalues = {{ told = "{told}", gap = {gap}, extra = {extra} }}\n'
        for told, gap, extra in (("none", 1, "true"), ("answer", 7, "false"))
    )
    later = one_visit('{ name = "b", trial = "ask", when = "{extra}" }').replace(
        '"main"', '"later"\nafter_days = "{gap}"'
    )
    trials = '[trials]\nask = { feedback = "{told}" }\n'
    crowd = people(conditions + one_visit('{ name = "a", trial = "ask" }') + later, count=2, trials=trials)
    found = [
        (cards(p)[0].turn.feedback, cards(p)[0].turn.revealed, int(p.visits[1].day), len(cards(p)))
        for p in crowd
    ]
    assert found == [("none", False, 1, 24), ("correct", True, 7, 12)]


def test_a_list_is_used_in_turn_and_an_item_has_its_own_options():
    deck = words(2, hint=lambda n: "one|two|three", others=lambda n: f"x|y{n}")
    trials = '[trials]\nask = { respond = "choose", options = "others", show = ["hint"], in_turn = true }\n'
    (person,) = people(one_visit('{ name = "a", trial = "ask", rounds = 4 }'), deck, trials=trials)
    own = [each for each in cards(person) if each.card.item == 1]
    assert [each.scene.particulars["hint"] for each in own] == ["one", "two", "three", "one"]
    assert {own[0].scene.deck.items[option].answer for option in own[0].card.options} == {"m1", "x", "y1"}


def test_a_policy_chooses_among_a_blocks_items_and_a_trial_says_how():
    block = (
        '{ name = "b", order = "policy", policy = "random", cap = 30, trial = "ask", items = { list = "B" } }'
    )
    (person,) = people(one_visit('{ name = "a", text = "Hello" }', block), LISTS)
    assert [each.card.kind for each in cards(person)] == ["PAGE"] + ["TP"] * 30
    assert {item % 2 for item in items(person, "b")} == {1}


def test_a_replay_comes_to_the_same_card_at_every_step():
    inner = (
        '{ name = "s", trial = "read", drop_after = 1, sample = 9 }, { name = "t", trial = "ask", lag = 2 }'
    )
    blocks = (
        f'{{ name = "c", rounds = 3, chunk = 6, blocks = [{inner}] }}',
        '{ name = "p", order = "policy" }',
    )
    (visit,) = people(one_visit(*blocks), right=0.5)[0].visits
    script = visit.play.run.script
    stored = type(script).from_json(script.to_json())
    for step, each in enumerate(visit.cards):
        if each.card.attempt == 1:
            assert Play(visit.play.setup, visit.play.turns[:step], stored).next_card() == each.card


def test_a_design_survives_its_document():
    parsed = design(
        CROSSED.format("latin") + one_visit('{ name = "a", trial = "ask", lag = 0, times = "{rank}" }')
    )
    assert Design.parse(parsed.to_document()) == parsed
    assert parsed.visits[0].blocks[0].lag == 0


@pytest.mark.parametrize(
    ("block", "trials", "message"),
    [
        ('{ name = "a" }', TRIALS, "A block has one of these"),
        ('{ trial = "ask" }', TRIALS, "A name is a letter"),
        (
            '{ name = "a", blocks = [{ name = "b", trail = "ask" }] }',
            TRIALS,
            "number 1: trail: There is no such",
        ),
        ('{ name = "a", text = "Hi", rounds = 2 }', TRIALS, "“rounds” has no effect"),
        ('{ name = "a", trial = "ask", order = "sorted" }', TRIALS, "needs a column"),
        (
            '{ name = "a", trial = "ask" }',
            "[trials]\nask = { second = 2 }\n",
            r"\[ask\]: second: There is no such",
        ),
        ('{ name = "a", trial = "ask" }', '[trials]\nask = { seconds = "{rank}x" }\n', "must be a number"),
    ],
)
def test_a_fault_is_named_with_its_place(block, trials, message):
    with pytest.raises(InputError, match=message):
        design(one_visit(block), trials)


@pytest.mark.parametrize(("version", "shown"), [(1, ()), (2, ("note",))])
def test_a_design_of_format_1_shows_none_of_a_decks_further_columns(version, shown):
    parsed = Design.parse({"format": version, "title": "T", "consent": "C", "conditions": [{"name": "all"}]})
    deck = replace(words(note=lambda n: "a hint"), after_answer=("note",))
    (person,) = sample_people(parsed, {"all": deck}, 1, 1.0)
    assert {each.scene.deck.after_answer for each in cards(person)} == {shown}
