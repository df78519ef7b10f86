"""What comes with a template: its source, its consent and its deck."""

import io
import re

import pytest
from django.contrib.auth.models import AnonymousUser, User
from django.core.management import call_command

from cards import bundled, store
from cards.media.naming import files_in
from cards.media_store.storing import names_of
from cards.models import StoredDeck
from studies.design import files, lifecycle
from studies.design.sampling import sample_people

NINE = [name for name in files.TEMPLATES if f"template-{name}" in bundled.NAMES]


def run(*arguments):
    call_command("study", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


def test_there_are_nine_beside_the_first_three():
    assert (len(NINE), len(files.TEMPLATES)) == (9, 12)


@pytest.mark.parametrize("name", NINE)
def test_its_file_cites_its_paper_and_says_who_wrote_its_materials(name):
    text = run("template", name)
    assert re.search(r'^after = ".+ \(20\d\d\), ', text, re.MULTILINE)
    assert "model-written" in text[text.index("departures = ") : text.index("consent = ")]
    assert "erases your data" in text


@pytest.mark.slow
@pytest.mark.parametrize("name", NINE)
def test_its_consent_gives_each_visit_about_the_minutes_that_it_takes(name):
    design = files.template(name)
    stated = [int(each) for each in re.findall(r"(\d+) minutes", design.consent)]
    [person] = sample_people(
        design, {design.conditions[0].name: bundled.bundled_deck(f"template-{name}")}, 1, 0.6
    )
    for visit in person.visits:
        cards = sum(each.seconds for each in visit.cards) / 60
        assert any(0.9 * cards <= minutes <= 1.5 * cards + 3 for minutes in stated)


def test_a_printed_template_lists_its_cards_anywhere_with_no_database(tmp_path):
    (path := tmp_path / "design.toml").write_text(run("template", "pictures"), encoding="utf-8")
    assert run("trials", str(path)) == run("trials", "pictures")
    assert "balu.mp3" in run("trials", str(path))


def test_materials_are_stored_with_their_files_when_used_and_kept_from_learners(db, settings):
    settings.GUEST_PRACTICE = True
    store.store_bundled()
    assert not StoredDeck.objects.filter(name__startswith="template-").exists()
    lifecycle.create_study("Pilot", files.template("pictures"))
    stored = StoredDeck.objects.get(name="template-pictures")
    assert names_of(stored) == set(files_in(stored.latest))
    assert len(names_of(stored)) == 48
    for visitor in (AnonymousUser(), User.objects.create(username="learner")):
        assert stored not in store.usable_decks(visitor)
