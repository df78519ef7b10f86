"""The outline's pages, used well and badly."""

import io

import pytest
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from studies.design import files, lifecycle, revising
from studies.pages.building import PARTS
from studies.pages.lines import part_address
from tests.blocks.designs import one_visit
from tests.outline.tabs import address_of, button, draft, open_tab, part_at, stored, undo_button

pytestmark = pytest.mark.django_db
A, B = "visits/main/blocks/a", "visits/main/blocks/b"
TWO_BLOCKS = one_visit('{ name = "a", trial = "read" }', '{ name = "b", trial = "ask" }')


@pytest.fixture
def study(staff):
    return draft(staff, TWO_BLOCKS)


def blocks(study):
    return {each.name: each for each in stored(study).design.visits[0].blocks}


def test_an_older_tab_edits_its_own_block_whatever_has_its_name_now(staff_client, study):
    older = open_tab(staff_client, address_of(study, A))
    open_tab(staff_client, address_of(study, A))({"name": "first", "times": "2"})
    open_tab(staff_client, address_of(study, B))({"name": "a"})
    open_tab(staff_client, address_of(study, "trials/read"))({"name": "look"})
    button(staff_client, study, A, "Move up")()
    older({"rounds": "5"})
    assert [(each.name, each.trial, each.times, each.rounds) for each in blocks(study).values()] == [
        ("a", "ask", 1, 1),
        ("first", "look", 2, 5),
    ]


def test_two_tabs_that_change_one_setting_are_told(staff_client, study):
    first, second = (open_tab(staff_client, address_of(study, A)) for _ in "12")
    first({"rounds": "3"})
    assert "changed to “3”" in second({"rounds": "4", "notice": "Hello"}, 400).text
    assert blocks(study)["a"].rounds == 3
    second({})
    assert (blocks(study)["a"].rounds, blocks(study)["a"].notice) == (4, "Hello")


def test_what_was_typed_for_a_removed_block_can_be_added_again(staff_client, study):
    tab = open_tab(staff_client, address_of(study, B))
    button(staff_client, study, B, "Remove")()
    assert "Save again" in tab({"rounds": "7"}, 400).text
    assert list(blocks(study)) == ["a"]
    tab({})
    assert (blocks(study)["b"].trial, blocks(study)["b"].rounds) == ("ask", 7)


def test_a_button_pressed_again_does_no_more(staff_client, study):
    down, remove = (button(staff_client, study, A, label) for label in ("Move down", "Remove"))
    down(), down()
    assert list(blocks(study)) == ["b", "a"]
    remove()
    open_tab(staff_client, address_of(study, B))({"name": "a"})
    assert "has been removed" in remove().text
    assert list(blocks(study)) == ["a"]


def test_changes_are_undone_in_turn_and_only_from_a_current_page(staff_client, study):
    assert undo_button(staff_client, study) is None
    tab = open_tab(staff_client, address_of(study, B))
    button(staff_client, study, A, "Copy")()
    older = undo_button(staff_client, study)
    button(staff_client, study, B, "Remove")()
    assert "nothing was undone" in older().text
    assert "Undone: Removed the block b" in undo_button(staff_client, study)().text
    older()
    assert (stored(study).document, undo_button(staff_client, study)) == (study.document, None)
    tab({"rounds": "2"})
    assert blocks(study)["b"].rounds == 2


def test_a_design_that_a_command_replaced_is_not_undone(staff_client, study):
    button(staff_client, study, A, "Copy")()
    undo = undo_button(staff_client, study)
    lifecycle.save_design(study, files.template("paper"))
    undo()
    assert stored(study).design.title == files.template("paper").title


def test_an_opened_study_shows_its_outline_and_takes_no_change(staff_client, study):
    button(staff_client, study, A, "Copy")()
    tab, remove = open_tab(staff_client, address_of(study, A)), button(staff_client, study, A, "Remove")
    lifecycle.change_status(study, "open", "test")
    assert "frozen" in tab({"rounds": "2"}, 400).text
    page = LexborHTMLParser(remove().text)
    assert stored(study).document == study.document and not study.revisions.exists()
    assert len(page.css(".line-cards")) == 3 and not page.css(".menu")
    assert LexborHTMLParser(staff_client.get(address_of(study, A)).text).css("fieldset[disabled]")


def test_a_fault_is_saved_and_shown_beside_its_block(staff_client, study):
    filtered = {"items-name": ["lemma", "lemma"], "items-sign": ["", "!"], "items-value": ["nothing", "3"]}
    open_tab(staff_client, address_of(study, B))(filtered)
    assert blocks(study)["b"].items == {"lemma": ("nothing", "!3")}
    page = LexborHTMLParser(staff_client.get(reverse("studies:faults", args=[study.pk])).text)
    assert "“nothing”, and none is" in page.css_first(f"#faults-{part_at(study, B).id}").text()


def test_a_visit_can_be_emptied_but_then_does_not_open(staff_client, study):
    for address in (A, B):
        button(staff_client, study, address, "Remove")()
    assert "main has no cards" in staff_client.get(reverse("studies:faults", args=[study.pk])).text
    assert "at least one visit" in button(staff_client, study, "visits/main", "Remove")().text


def test_a_setting_offers_the_values_that_fit_it(staff_client, study):
    values = {"values-name": ["n", "told"], "values-value": ["3", "verdict"]}
    open_tab(staff_client, address_of(study, "conditions/all"))(values)
    page = LexborHTMLParser(staff_client.get(address_of(study, A)).text)
    assert [each.attributes["value"] for each in page.css("[name=rounds_from] option")][1:] == ["{n}"]
    open_tab(staff_client, address_of(study, A))({"rounds_from": "{n}", "rounds": ""})
    assert (blocks(study)["a"].rounds, stored(study).design.conditions[0].values["n"]) == ("{n}", 3)
    open_tab(staff_client, address_of(study, A))({"rounds_from": "", "rounds": "2"})
    assert blocks(study)["a"].rounds == 2


def test_expanding_lags_and_a_first_trial_are_set_in_the_form(staff_client, staff):
    factor = '[[within]]\nname = "f"\nlevels = ["x", "y"]\nsets = { gaps = ["1|5|9", "5"] }\n'
    study = draft(staff, factor + one_visit('{ name = "a", trial = "ask", times = 4 }'))
    page = LexborHTMLParser(staff_client.get(address_of(study, A)).text)
    assert page.css("[name=lag_from] [value='{gaps}']") and not page.css("[name=times_from] [value='{gaps}']")
    open_tab(staff_client, address_of(study, A))({"lag_from": "{gaps}", "first_trial": "read"})
    open_tab(staff_client, address_of(study, "trials/read"))({"name": "look"})
    assert (blocks(study)["a"].lag, blocks(study)["a"].first_trial) == ("{gaps}", "look")


def test_a_fault_in_the_texts_leads_to_their_form(staff_client, study):
    open_tab(staff_client, address_of(study, "conditions/all"))({"values-name": "gap", "values-value": "3"})
    texts = reverse("studies:edit", args=[study.pk, "texts"])
    open_tab(staff_client, texts)({"debrief": "You waited {gap} days."})
    page = LexborHTMLParser(staff_client.get(reverse("studies:detail", args=[study.pk])).text)
    [fault] = [each for each in page.css("main li") if "{gap}" in each.text()][-1:]
    assert fault.css_first("a").attributes["href"] == texts


def test_a_setting_that_was_hidden_again_is_not_saved(staff_client, study):
    open_tab(staff_client, address_of(study, B))({"at_cap": "stop", "until": "0"})
    assert blocks(study)["b"].at_cap == "go_on"


@pytest.mark.slow
@pytest.mark.parametrize("kind", PARTS)
def test_every_form_refuses_nonsense_and_changes_nothing(staff_client, study, kind):
    for holder in ("", part_at(study, "visits/main").id, part_at(study, A).id):
        address = f"{reverse('studies:part', args=[study.pk, kind])}?in={holder}"
        forms = staff_client.get(address).context["section"].forms.values()
        nonsense = {field.html_name: "9" * 6000 for form in forms for field in form}
        assert staff_client.post(address, nonsense | {"shown": "a b:c :"}).status_code == 400
    assert stored(study).document == study.document


@pytest.mark.parametrize("name", files.TEMPLATES)
def test_a_file_has_no_defaults_and_reads_back_the_same(name):
    text = files.to_toml(design := files.template(name))
    assert files.from_toml(io.BytesIO(text.encode()), name) == design
    assert not [each for each in ("when = true", "times = 1\n", "[bonus]\n\n", '"go_on"') if each in text]


@pytest.mark.slow
@pytest.mark.parametrize("name", files.TEMPLATES)
def test_a_template_goes_through_its_forms_unchanged(staff, staff_client, name):
    """Without what the page first showed, every field is taken as it was typed."""
    study = lifecycle.create_study(name, files.template(name), staff)
    outline = revising.outline_of(study)
    for part in outline.root.lists["conditions"][:1] + outline.parts("within", "trials", "steps", "visits"):
        open_tab(staff_client, part_address(study, part))({"shown": "", "protocol-shown": ""})
    for part in outline.parts("blocks", "also", "questions"):
        open_tab(staff_client, part_address(study, part))({"shown": ""})
    assert stored(study).design == study.design
