from dataclasses import replace

import pytest
from django.core.management import call_command

from cards.errors import InputError
from studies.design.checks import findings
from studies.design.files import from_document
from studies.schema import Design
from tests.blocks.designs import START, TRIALS, design, one_visit, words

DECK = words(
    11, list=lambda n: "AB"[n % 2], load=lambda n: "many" if n == 9 else 2, hint=lambda n: "h" * (n > 0)
)
LATIN = '[[within]]\nname = "f"\nlevels = ["x", "y"]\nassign = "latin"\n'
ASK = '{ name = "a", trial = "ask" }'


def said(text, trials=TRIALS):
    parsed = design(text, trials)
    return findings(parsed, {each.name: DECK for each in parsed.conditions})


@pytest.mark.parametrize(
    ("settings", "setting", "words_said"),
    [
        ("items = { list = [] }", "items", "gives an empty list for list"),
        ('items = { list = "C" }', "items", "whose list is “C”, and none is. That column has “A”, “B”"),
        (
            'items = { lists = "A" }',
            "items",
            "names a column lists, but there are only: prompt, answer, list",
        ),
        ("sample = 16", "sample", "draws 16 items, but has 11"),
        ('sample = 7, items = { list = "A" }', "sample", "draws 7 items, but has 6"),
        ('past = "not_met"', "items", "has no items left"),
        ('past = "met", past_in = "b"', "past_in", "b, which is no earlier block"),
        ('times = "{load}"', "times", "of “w9” is “many”"),
        ('rounds = "{load}"', "rounds", "{load}, which is no condition's value"),
        ("until = 3, rounds = 2", "rounds", "at most 2 rounds"),
        ('at_cap = "stop"', "until", "has no criterion"),
        ('order = "policy", policy = "best"', "policy", "a policy best"),
        ('order = "policy", policy = "synonyms"', "policy", "most words have a sentence"),
    ],
)
def test_a_blocks_fault_is_said_once_at_its_setting(settings, setting, words_said):
    [(place, text)] = said(one_visit(ASK, f'{{ name = "test", trial = "ask", role = "test", {settings} }}'))
    assert place == ("visits", 0, "blocks", 1, setting)
    assert text.startswith("The block test") and words_said in text


@pytest.mark.parametrize(
    ("trial", "words_said"),
    [
        ('prompt = "hint"', "hint, which is empty for “w0”"),
        ('show = ["picture"]', "names a column picture"),
        ('seconds = "{load}"', "does not fit the item “w9”"),
        ('direction = "{f}"', "does not fit the item “w0”"),
        ('feedback = "{told}"', "{told}, which is no condition's value or item's column"),
        ('respond = "choose", answer = "list"', "only 2 different answers"),
    ],
)
def test_a_trial_must_fit_every_item_at_every_level(trial, words_said):
    [(place, text)] = said(LATIN + one_visit(ASK), f"[trials]\nask = {{ {trial} }}\n")
    assert place == ("trials", "ask") and words_said in text


def test_a_criterion_needs_answers_to_count():
    [(_, text)] = said(one_visit('{ name = "a", trial = "read", rounds = 3, until = 1 }'))
    assert "asks nothing" in text


def test_a_quota_must_fill_the_cells_and_a_fault_names_its_condition():
    conditions = "".join(f'[[conditions]]\nname = "c{quota}"\nquota = {quota}\n' for quota in (9, 10))
    [(place, text)] = said(conditions + LATIN + one_visit(ASK))
    assert place == ("conditions", 0, "quota")
    assert text == "In c9: A quota of 9 cannot fill the 2 counterbalancing cells equally. Make it 8 or 10."


@pytest.mark.parametrize("delay", ['after_days = "{gap}"', 'since = "never"'])
def test_a_visits_delay_must_be_known(delay):
    [(place, _)] = said(one_visit(ASK) + one_visit(ASK).replace('"main"', f'"later"\n{delay}'))
    assert place == ("visits", 1, delay.split()[0])


def test_blocks_that_depend_on_the_answers_are_no_fault():
    missed = '{ name = "b", trial = "ask", past = "missed", past_in = "a" }'
    learned = '{ name = "c", trial = "ask", past = "right", sample = 11 }'
    assert said(one_visit(ASK, missed, learned)) == []


def test_the_papers_design_needs_no_quiz_but_cannot_quiz_more_than_it_trained():
    assert said("", "") == []
    [(_, text)] = said('[[conditions]]\nname = "c"\nprotocol = { cards = 5, quiz_trained = 8 }\n', "")
    assert "draws 8 items, but has 5" in text


def test_a_value_that_is_left_out_or_dealt_must_be_in_the_deck():
    [(_, text)] = said(one_visit('{ name = "a", trial = "ask", items = { list = "!C" } }'))
    assert "leaves out items whose list is “C”" in text
    [(place, text)] = said(LATIN + 'items = { list = ["A", "C"] }\n' + one_visit(ASK))
    assert place == ("within", 0) and "whose list is “C”" in text


def test_further_items_cannot_be_more_than_there_are():
    also = 'sample = 2, also = [{ items = { list = "B" }, sample = 6 }]'
    [(_, text)] = said(one_visit(f'{{ name = "a", trial = "ask", {also} }}'))
    assert "draws 6 further items, but has 5" in text


def test_a_count_must_fit_every_item_also_in_a_block_of_blocks():
    [(place, text)] = said(
        one_visit(f'{{ name = "b", rounds = 2, drop_after = "{{load}}", blocks = [{ASK}] }}')
    )
    assert place[-1] == "drop_after" and "of “w9” is “many”" in text


def test_an_item_with_no_level_is_named_where_a_level_is_its_trial():
    factor = '[[within]]\nname = "f"\nlevels = ["read", "ask"]\nitems = { list = "A" }\n'
    [(_, text)] = said(factor + one_visit('{ name = "a", trial = "{f}" }'))
    assert "takes its trial from {f}, which is empty for “w1”" in text


@pytest.mark.parametrize(
    ("trial", "words_said"),
    [
        ('show = ["answer"]', "in the column answer"),
        ('show = ["prompt"], direction = "production"', "in the column prompt"),
        ('show = ["sentence"]', "in the column sentence"),
        ('prompt = "answer"', "both its prompt and its answer"),
        ('task = "Type {answer}"', "its instruction cites {answer}"),
        ('show = ["once"], after = ["sentence"]', None),
    ],
)
def test_a_test_may_not_show_its_answers_but_training_may(trial, words_said):
    deck = words(sentence=lambda n: f"I saw M{n}.", once=lambda n: "I saw m1.")
    parsed = design(
        one_visit(ASK, '{ name = "b", trial = "ask", role = "test" }'), f"[trials]\nask = {{ {trial} }}\n"
    )
    found = [(place[3], words_said in text) for place, text in findings(parsed, {"all": deck})]
    assert found == ([(1, True)] if words_said else [])


@pytest.mark.parametrize(
    ("cite", "is_fault"), [("gap", False), ("gpa", True), ("list", True), ("x, y", False)]
)
def test_a_text_does_not_show_a_cite_that_has_no_value(cite, is_fault):
    condition = '[[conditions]]\nname = "c"\nvalues = { gap = 7 }\n'
    found = said(condition + one_visit(ASK, f'{{ name = "page", text = "In {{{cite}}} days" }}'))
    assert [place[-1] for place, _ in found] == ["text"] * is_fault


def test_the_studys_own_texts_cannot_cite():
    condition = '[[conditions]]\nname = "c"\nvalues = { gap = 7 }\n'
    parsed = replace(design(condition + one_visit(ASK)), instructions="Come back in {gap} days.")
    [(place, text)] = findings(parsed, {"c": DECK})
    assert place == ("texts", "instructions") and text.startswith("{gap} would be shown as it is")


def test_a_latin_order_needs_inner_blocks_also_with_chunks():
    with pytest.raises(InputError, match="is one of inner blocks"):
        design(one_visit('{ name = "a", trial = "ask", order = "latin", chunk = 2 }'))


def test_a_blocks_planner_is_checked_with_no_database():
    assert said(one_visit('{ name = "a", order = "policy", policy = "planner" }')) == []


def test_listing_trials_says_what_the_checks_find(tmp_path):
    (file := tmp_path / "d.toml").write_text(
        START
        + '[[conditions]]\nname = "c"\n'
        + TRIALS
        + one_visit('{ name = "a", trial = "ask", rounds = "{n}" }')
    )
    with pytest.raises(InputError, match=r"d\.toml: The block a takes “rounds” from \{n\}"):
        call_command("study", "trials", str(file))


def test_a_bonus_for_a_delayed_test_that_is_not_there_is_refused_but_a_stored_one_opens():
    document = {"format": 1, "title": "T", "consent": "C", "conditions": [{"name": "c"}]}
    document["bonus"] = {"delayed_test": 2}
    with pytest.raises(InputError, match="no such test"):
        from_document(document)
    assert len(Design.parse(document).visits) == 1
    assert from_document(document | {"delayed_test": {"after_days": 7}}).visits[1].bonus == 2
