"""Each template gives the exposures, drop rules, lags and balance of the experiment that it follows."""

from collections import Counter, defaultdict
from functools import cache
from itertools import groupby, pairwise

import pytest

from cards.bundled import bundled_deck
from studies.design import files
from studies.design.sampling import sample_people


@cache
def people(name, count, right=1.0):
    design = files.template(name)
    decks = {each.name: bundled_deck(each.deck) for each in design.conditions}
    return list(sample_people(design, decks, count, right))


def cards(visit, path):
    return [each for each in visit.cards if f"{each.scene.slot.path}.".startswith(f"{path}.")]


def items(some):
    return [each.card.item for each in some]


def exposures(some):
    """From a number of cards to how many items had so many."""
    return Counter(Counter(items(some)).values())


def column(each, name):
    return each.scene.cell(name).text


def runs(values):
    return [(value, len(list(alike))) for value, alike in groupby(values)]


def days(person):
    return [round(each.day) for each in person.visits]


def test_testing_effect_has_four_timed_cycles_a_prediction_and_a_test_in_a_week():
    person = people("testing-effect", 1)[0]
    first, final = person.visits
    cycle = [("cycles.study", 40), ("cycles.arithmetic", 1), ("cycles.test", 40)]
    assert runs(each.scene.slot.path for each in first.cards) == [*cycle * 4, ("prediction", 1)]
    timing = {(each.card.kind, each.scene.seconds(each.card.kind)) for each in cards(first, "cycles")}
    assert timing == {("EX", 5), ("PAGE", 30), ("TP", 8)}
    assert {(each.turn.feedback, each.turn.revealed) for each in cards(first, "cycles.test")} == {
        ("none", False)
    }
    assert (days(person), exposures(final.cards)) == ([0, 7], {1: 40})


def test_testing_effect_drops_a_recalled_word_from_study_test_both_or_neither():
    drops = {"both": (), "test_only": ("study",), "study_only": ("test",), "neither": ("study", "test")}
    assert [each.condition.name for each in people("testing-effect", 4, 0.4)] == list(drops)
    for person in people("testing-effect", 4, 0.4):
        recalled = set()
        for number in range(1, 5):
            for part in ("study", "test"):
                own = [c for c in cards(person.visits[0], f"cycles.{part}") if c.scene.slot.round == number]
                dropped = recalled if part in drops[person.condition.name] else set()
                assert sorted(items(own)) == sorted(set(range(40)) - dropped)
            recalled |= {each.card.item for each in own if each.turn.correct}
        assert exposures(person.visits[1].cards) == {1: 40}


def test_spacing_gap_crosses_gap_with_delay_after_one_right_recall():
    crowd = people("spacing-gap", 8, 0.5)
    assert {tuple(days(each)) for each in crowd} == {(0, g, g + d) for g in (0, 1, 7, 21) for d in (7, 35)}
    for learning, review, final in (each.visits for each in crowd):
        outcomes = defaultdict(list)
        for each in cards(learning, "learn"):
            outcomes[each.card.item].append(each.turn.correct)
        assert len(outcomes) == 32
        assert all(own == [False] * (len(own) - 1) + [True] for own in outcomes.values())
        assert exposures(review.cards) == {2: 32}
        assert runs((c.card.kind, len(c.card.options)) for c in final.cards) == [
            (("TP", 0), 32),
            (("MC", 5), 32),
        ]


def test_stack_size_has_four_passes_through_one_stack_of_20_and_four_of_5():
    cells = set()
    for person in people("stack-size", 4):
        [visit] = person.visits
        large, small = cards(visit, "study.large"), cards(visit, "study.small")
        assert exposures(large) == exposures(small) == {4: 20}
        assert [{each.scene.lag for each in own} for own in (large, small)] == [{None, 19}, {None, 4}]
        assert {(each.card.kind, each.scene.trial.seconds) for each in large + small} == {("FLIP", 0)}
        assert runs(each.card.kind for each in visit.cards) == [("FLIP", 160), ("PAGE", 1), ("TP", 40)]
        cells.add((visit.cards[0].scene.slot.path, *{column(each, "list") for each in large}))
    assert cells == {(f"study.{first}", spaced) for first in ("large", "small") for spaced in "AB"}


def test_feedback_differs_between_people_after_two_looks():
    told = {}
    for person in people("feedback", 3, 0):
        first, final = person.visits
        assert exposures(cards(first, "study")) == exposures(cards(first, "test")) == {2: 20}
        assert all(each.scene.question for each in cards(first, "test"))
        [told[person.condition.name]] = {(c.turn.feedback, c.turn.revealed) for c in cards(first, "test")}
        assert (days(person), {each.turn.feedback for each in final.cards}) == ([0, 7], {"none"})
    assert told == {"none": ("none", False), "verdict": ("incorrect", False), "answer": ("incorrect", True)}


def test_interleaving_gives_all_the_same_sentences_in_another_order_and_tests_new_ones():
    for person in people("interleaving", 4):
        *training, final = person.visits
        practice = [each for visit in training for each in visit.cards if each.card.kind == "TP"]
        tenses = runs(column(each, "tense") for each in practice)
        if person.condition.name.startswith("blocked"):
            assert tenses == [("preterite", 18), ("imperfect", 18)]
        else:
            assert len(tenses) > 12
        assert days(person) == ([0, 7, 14] if person.condition.name.endswith("two") else [0, 7])
        assert exposures(practice) == {1: 36}
        assert exposures(practice + final.cards) == {1: 54}
        assert {(each.card.kind, len(each.card.options)) for each in final.cards} == {("MC", 6)}
        taught = set()
        for each in (each for visit in training for each in visit.cards):
            taught.add(each.scene.slot.path)
            assert each.card.kind == "PAGE" or f"{column(each, 'tense')}_lesson" in taught


def test_pictures_are_heard_first_or_tried_first_and_tested_both_ways():
    heard_first = Counter()
    for person in people("pictures", 4):
        [visit] = person.visits
        heard, tried = cards(visit, "practice.hear_first"), cards(visit, "practice.try_first")
        assert exposures(heard) == exposures(tried) == {3: 12}
        assert ["sound" in own[0].scene.trial.steps[0].show for own in (heard, tried)] == [True, False]
        assert [own[0].scene.deck.after_answer for own in (heard, tried)] == [(), ("sound",)]
        for block, media in {
            "comprehension": ("sound", "picture"),
            "production": ("picture", "text"),
        }.items():
            shown = [each.scene.shown for each in cards(visit, block)]
            assert [(each.cell("prompt").medium, each.cell("answer").medium) for each in shown] == [
                media
            ] * 24
        heard_first.update(set(items(heard)))
    assert heard_first == dict.fromkeys(range(24), 2)


def test_regularisation_shows_labels_at_set_frequencies_and_grades_no_choice():
    [visit] = people("regularisation", 1)[0].visits
    seen, chosen = cards(visit, "observation"), cards(visit, "production")
    by_object = defaultdict(Counter)
    for each in seen:
        by_object[each.scene.shown.prompt][each.scene.shown.answer] += 1
    ratios = sorted(sorted(each.values(), reverse=True) for each in by_object.values())
    assert ratios == [[5, 5], [6, 4], [7, 3], [8, 2], [9, 1], [10]]
    assert {(each.scene.trial.steps[0].seconds, each.scene.trial.seconds) for each in seen} == {(1, 2)}
    assert exposures(chosen) == {10: 6}
    assert {(c.card.kind, len(c.card.options), c.turn.correct) for c in chosen} == {("PICK", 2, None)}


def test_contexts_gives_six_sentences_a_word_at_exact_lags_in_every_cell():
    dealt = Counter()
    for person in people("contexts", 4):
        first, final = person.visits
        words = defaultdict(list)
        for each in cards(first, "sentences"):
            if column(each, "use") == "rare":
                words[each.card.item].append(each)
        cells = {
            item: (column(own[0], "constraint"), column(own[0], "spacing")) for item, own in words.items()
        }
        assert list(Counter(cells.values()).values()) == [3] * 4
        for item, own in words.items():
            sentences = {each.scene.shown.sentence(each.card.context) for each in own}
            assert len(sentences) == len(own) == 6
            assert all(each.count(own[0].scene.shown.prompt) == 1 for each in sentences)
            assert {each.card.context for each in own} == {cells[item][0]}
            assert {each.scene.lag for each in own[1:]} == {{"narrow": 1, "wide": 11}[cells[item][1]]}
        assert exposures(cards(first, "pretest")) == exposures(final.cards) == {1: 12}
        assert days(person) == [0, 7]
        dealt.update(cells.items())
    assert list(dealt.values()) == [1] * 48


@pytest.mark.slow
def test_semester_reviews_a_third_of_each_chapter_each_way_with_as_many_cards():
    [person] = people("semester", 1, 0.7)
    *weeks, term, later = person.visits
    assert [b - a for a, b in pairwise([0, *days(person)])] == [0, *[7] * 10, 28]
    reached_back = 0
    for number, week in enumerate(weeks, 1):
        new = Counter((column(each, "chapter"), column(each, "schedule")) for each in cards(week, "meet"))
        assert new == {(str(number), each): 4 for each in ("massed", "spaced", "personalised")}
        chapters = defaultdict(list)
        for each in cards(week, "review"):
            assert each.scene.slot.block.name == column(each, "schedule")
            chapters[column(each, "schedule")].append(int(column(each, "chapter")))
        assert (chapters["massed"], chapters["spaced"]) == ([number] * 8, [max(number - 1, 1)] * 8)
        assert [each.card.policy for each in cards(week, "review.personalised")] == ["weakest"] * 8
        assert max(chapters["personalised"]) <= number
        reached_back += min(chapters["personalised"]) < number - 1
    assert reached_back > 4
    assert exposures(term.cards + later.cards) == {1: 120}
    assert list(Counter(column(each, "schedule") for each in term.cards).values()) == [20] * 3
