import io
from dataclasses import replace
from pathlib import Path

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from cards import store
from cards.deck import Deck
from cards.errors import InputError
from cards.item import Item
from cards.protocol import PAPER, Protocol
from students.models import AuditRecord, Session
from studies.design import files, lifecycle
from studies.models import Study
from studies.schema import Design, Question
from tests.studies.helpers import condition, enrol, make_design, make_study, take_part
from tests.studies.visitor import Visitor

START = 'format = 1\ntitle = "T"\nconsent = "C"\n'
ONE = '[[conditions]]\nname = "a"\n'
QUESTION = ONE + '[[closing]]\nname = "q"\ntext = "?"\n'


def from_text(text):
    return files.from_toml(io.BytesIO(text if isinstance(text, bytes) else text.encode()), "study.toml")


def run(*arguments):
    out = io.StringIO()
    call_command("study", *map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def animals(*more):
    return Deck(
        tuple(Item(prompt, (answer,)) for prompt, answer in [("gato", "cat"), ("perro", "dog"), *more])
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", files.TEMPLATES)
def test_a_template_survives_its_file_and_reaches_a_first_card(db, name):
    assert from_text(run("template", name)) == files.template(name)
    path = run("create", "--template", name, "--name", "Pilot 1").splitlines()[-1]
    study = Study.objects.get(name="Pilot 1")
    assert (path, study.status) == (study.join_path, "open")
    for number in range(study.conditions.count()):
        session = take_part(study, f"p{number}", cards=0).session
        policy = study.conditions.get(name=session.condition).protocol["policy"]
        assert session.card.policy == (policy if session.script.blocks[0].order == "policy" else "")


def test_the_paper_template_is_the_papers_study():
    design = files.template("paper", "prolific")
    assert [(each.deck, Protocol.parse(each.protocol)) for each in design.conditions] == [
        ("verbs", replace(PAPER, grading="strict"))
    ]
    assert (design.bonus.top_places, design.bonus.top_amount) == (3, 10)


def test_a_file_saved_on_windows_reads_the_same():
    text = files.to_toml(files.template("paper"))
    assert from_text("\ufeff" + text.replace("\n", "\r\n")) == from_text(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = ", r"not valid TOML: [^.]*\.$"),
        ("format = 1\ntitle = “Verbs”", "Line 2 has a curly quotation mark"),
        ("format =\xa01", "Line 1 has .* a no-break space"),
        ((START + ONE).encode("utf-16"), "not UTF-8"),
        ("x = " + "[" * 5000, "nested too deeply"),
        ("x = " + "9" * 5000, "number of over 200 characters"),
        ("x = [0x" + "f" * 5000 + "]", "number of over 200 characters"),
        (START + "a." * 20_000 + "a = 1", "Line 4 has .* nested too deeply"),
        ("[" + " \"a\" . '=' ." * 9_000 + "a]", "nested too deeply"),
        ("".join(f"[t{n}.a.b.c]\n" for n in range(20_000)), "more lists and tables"),
        (
            START + ONE + f"protocol.policy_settings.{'k' * 150} = [{'{a={}},' * 60}]",
            "up to 100 lists and tables",
        ),
        ("#" * 1_000_001, "at most 1,000,000 bytes"),
        (START.replace("1", "3") + ONE, "format = 2"),
        (START, "at least one condition"),
        (START + ONE + ONE, "both called 'a'"),
        (START + "titel = 1\n" + ONE, "titel: There is no such setting. Here there are: title, "),
        (START + ONE + 'quota = "ten"', r"\[\[conditions\]\] number 1: quota: This must be a whole number"),
        (START + ONE + 'instructions = "\\u0000"', "plain text"),
        (START + ONE + "protocol = { cards = 9999 }", r"\[protocol\]: cards: This must be at most 500"),
        (START + ONE + "protocol.policy_settings.when = 2020-01-01", "Policy settings hold only"),
        (START + '[conditions]\nname = "a"', r"each stand under a line \[\[conditions\]\]"),
        (START + ONE + "[bonus]\nper_quiz_answer = nan", r"\[bonus\]: per_quiz_answer"),
        (START + ONE + '[recruiter.redirects]\ncompleted = "javascript:x"', "not a whole address"),
        (START + ONE + '[recruiter.codes]\ncompleted = "A"\nfull = "A"', "must differ"),
        (START + QUESTION + 'options = ["x", "y"]\naccept = ["z"]', "not one of the options"),
        (START + QUESTION + 'kind = "number"\naccept = ["18-65"]', "not a number or a range"),
        (START + QUESTION + 'kind = "text"\naccept = ["x"]', "only an attention check"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_faulty_file_gets_a_message_that_names_it_and_the_cause(text, cause):
    with pytest.raises(InputError, match=f"^study.toml: .*{cause}"):
        from_text(text)


@pytest.mark.parametrize("quotes", ['"', "'", '"""', "'''"])
def test_dots_and_brackets_in_texts_and_comments_are_only_text(quotes):
    text = "a.[{" * 100 + "x" * 300
    file = f"{START}debrief = {quotes}{text}{quotes} # {text}\n{ONE}"
    assert from_text(file).debrief == text


def _places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places_in(value[key])


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.dates(),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
        max_leaves=3,
    )
)
def test_any_value_anywhere_is_taken_or_refused_plainly(value):
    document = make_design(
        conditions=files.template("synonyms").to_document()["conditions"][:1]
    ).to_document()
    document["screening"] = [{"name": "q", "text": "?", "kind": "number", "accept": ["1..2"]}]
    for parent, key in list(_places_in(document)):
        before, parent[key] = parent[key], value
        try:
            design = Design.parse(document)
        except InputError:
            pass
        else:
            assert from_text(files.to_toml(design)) == design
        parent[key] = before


@pytest.mark.parametrize(
    ("kind", "accept", "good", "bad"),
    [
        ("number", "18..65", 65, 65.5),
        ("number", "..3", -1, 4),
        ("number", "7", 7, 8),
        ("text", "Blue", "blue", "b"),
    ],
)
def test_which_answers_pass(kind, accept, good, bad):
    question = Question("?", "q", kind, accept=(accept,))
    assert (question.passes(good), question.passes(bad)) == (True, False)


def test_a_shareable_design_holds_no_code_or_credit_address():
    recruiter = {"codes": {"completed": "SECRET"}, "redirects": {"completed": "http://localhost/?t=SECRET"}}
    design = make_design(recruiter=recruiter)
    assert (files.to_toml(design).count("SECRET"), files.to_toml(design, shareable=True).count("SECRET")) == (
        2,
        0,
    )


def test_opening_freezes_the_design_and_the_deck(db):
    store.save_deck(animals(), "animals")
    study = make_study(draft=True, conditions=[condition(deck="animals")])
    at_opening = store.save_deck(animals(("pez", "fish")), "animals")
    lifecycle.change_status(study, "open", "anna")
    store.save_deck(animals(("oso", "bear")), "animals")
    with pytest.raises(InputError, match="frozen"):
        lifecycle.save_design(study, replace(study.design, title="Other"))
    with pytest.raises(InputError, match="Only a draft"):
        lifecycle.delete_study(study)
    assert take_part(study).session.deck_version == at_opening
    assert AuditRecord.objects.get().action == "open"


def test_a_study_pauses_and_resumes_but_closes_for_good(db):
    run("create", "--template", "paper", "--name", "s", "--draft")
    assert [run(action, "s").split(".")[0] for action in ("open", "pause", "open", "close")] == [
        f"s is {status}" for status in ("open", "paused", "open", "closed")
    ]
    with pytest.raises(InputError, match="cannot become open"):
        run("open", "s")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"conditions": [condition("a", quota=5), condition("b")]}, "every condition a quota"),
        ({"conditions": [condition(deck="missing")]}, "Condition only: There is no deck"),
        ({"conditions": [condition(protocol={"policy": "missing"})]}, "no card policy"),
        (
            {"conditions": [condition(protocol={"policy": "synonyms", "policy_settings": {"x": 1}})]},
            "x: There is no such setting. Here there are: context, words",
        ),
        (
            {"conditions": [condition(protocol={"policy_settings": {"words": 1}})]},
            "words: There is no such setting",
        ),
        ({"conditions": [condition(protocol={"policy": "random", "policy_settings": {"x": 1}})]}, "no such"),
        ({"conditions": [condition(protocol={"policy": "synonyms"})]}, "most words have a sentence"),
        ({"conditions": [condition(deck="rare-words", cipher=1)]}, "cannot be enciphered"),
        ({"conditions": [condition(cipher=1, cipher_key="a=e")]}, "not both"),
        ({"conditions": [condition(cipher_key="a to e")]}, "pairs of Latin letters"),
        ({"conditions": [condition(cipher_key="ß=s")]}, "changes nothing"),
        ({"recruiter": {"platform": "sona"}}, "completion URL"),
        ({"recruiter": {"platform": "mturk"}}, "site that receives the work"),
        ({"exclude_studies": ["missing"]}, "no earlier study"),
    ],
)
def test_a_study_that_could_not_run_does_not_open(db, changes, cause):
    with pytest.raises(InputError, match=cause):
        make_study(**changes)


def test_conditions_can_differ_in_cipher(db):
    store.save_deck(animals(), "animals")
    study = make_study(conditions=[condition(f"c{seed}", deck="animals", cipher=seed) for seed in (0, 1, 2)])
    decks = [store.load(each.deck_version_id) for each in study.conditions.all()]
    assert len({deck.items[0].prompt for deck in decks}) == 3
    assert {deck.items[0].answer for deck in decks} == {"cat"}


def test_a_cipher_can_be_written_out_and_is_stored_once(db):
    store.save_deck(animals(), "animals")
    lessons = [condition(name, deck="animals", cipher_key="A=i, o=u g=k") for name in "ab"]
    study = make_study(conditions=lessons)
    assert not Session.objects.exists()
    assert [item.prompt for item in take_part(study).session.deck.items] == ["kitu", "perru"]
    assert len({each.deck_version_id for each in study.conditions.all()}) == 1


def test_a_copy_is_a_draft_with_new_codes_and_nobody_in_it(db):
    study = make_study()
    enrol(study)
    copy = lifecycle.copy_study(study, "again")
    assert (copy.status, copy.participants.count()) == ("draft", 0)
    assert files.without_secrets(copy.design) == files.without_secrets(study.design)
    assert copy.design.recruiter.codes.completed not in ("", study.design.recruiter.codes.completed)


def test_changing_a_draft_keeps_its_codes_and_drops_its_previews(db):
    study = make_study(draft=True)
    code = Visitor(study, path=study.preview_path).agree().play().code
    lifecycle.save_design(study, make_design(title="Other"))
    assert (Study.objects.get().design.recruiter.codes.completed, study.participants.count()) == (code, 0)


def test_a_design_file_may_name_a_deck_file_beside_it(db, tmp_path):
    (tmp_path / "pets.csv").write_text("prompt,answer\ngato,cat\nperro,dog\n")
    (tmp_path / "study.toml").write_text(START + ONE + 'deck = "pets.csv"')
    run("create", "--file", tmp_path / "study.toml", "--name", "pets", "--quota", 5)
    row = Study.objects.get().conditions.get()
    assert (row.quota, store.load(row.deck_version_id).items[1].prompt) == (5, "perro")
    with pytest.raises(InputError, match="already a study named 'pets'"):
        run("create", "--template", "paper", "--name", "pets")


def test_the_guides_design_file_opens(db, tmp_path):
    guide = (Path(__file__).parents[2] / "docs" / "experimenters.md").read_text("utf-8")
    (tmp_path / "study.toml").write_text(guide.split("```toml")[1].split("```")[0], "utf-8")
    assert "Condition always: 0 of 70" in run("create", "--file", tmp_path / "study.toml", "--name", "s")


def test_bonuses_and_erasure_by_command(db):
    study = make_study("s", recruiter={"platform": "prolific"}, bonus={"per_quiz_answer": 1})
    take_part(study, "anna")
    ben = take_part(study, "ben")
    assert run("bonuses", "s") == "anna,1.00\nben,1.00\n"
    first = study.payment_batches.get().pk
    with pytest.raises(InputError, match="never uploaded"):
        run("bonuses", "s", "--cancel", first)
    run("bonuses", "s", "--cancel", first, "--never-uploaded")
    assert run("bonuses", "s", "--without-idle") == "anna,1.00\nben,1.00\n"
    run("erase", "s", "anna")
    assert run("bonuses", "s", "--again", study.payment_batches.get(cancelled_at=None).pk) == "ben,1.00\n"
    run("erase", "s", ben.learner.label)
    assert run("list") == "s\topen\t0 counted\n"
