"""The deck editor shows a picture or a sound as itself, and never as its tag."""

import pytest
from playwright.sync_api import expect

from cards import store
from cards.media.naming import names_in
from tests.media.making import animals, drawing, stored

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def choose(page, item, name):
    with page.expect_file_chooser() as chooser:
        item.get_by_role("button", name="Attach a picture or a sound").first.click()
    chooser.value.set_files({"name": name, "mimeType": "image/svg+xml", "buffer": drawing(name)})


def test_words_change_and_files_stay_go_or_give_way(page, log_in, django_user_model):
    log_in(owner := django_user_model.objects.create_user("owner"))
    before = stored(animals("<img src={0}.svg><br>a {0},{0} [sound:{0}.wav]|pet"), owner=owner).deck.latest
    page.goto("/decks/animals/edit/")
    reworded, emptied, replaced, *_ = page.locator(".item").all()
    expect(reworded.get_by_label("Prompt")).to_have_value("a cat")
    expect(reworded.get_by_label("Answers")).to_have_value("cat|pet")
    expect(reworded.get_by_role("img")).to_have_count(1)
    reworded.get_by_label("Prompt").fill("one cat")
    reworded.get_by_label("Answers").fill("puss|pet")
    emptied.get_by_role("button", name="Remove the sound").click()
    choose(page, replaced, "first.svg")
    choose(page, replaced, "second.svg")
    expect(replaced.get_by_role("img")).to_have_attribute("alt", "second.svg")
    page.get_by_role("button", name="Save a new version").click()
    expect(page.get_by_role("status")).to_be_visible()

    old, new = before.items, store.find_deck("animals").items
    assert new[0].prompt_html == old[0].prompt_html.replace("a cat", "one cat")
    assert (new[0].answers, names_in(new[0].answer_html)) == (("puss", "pet"), names_in(old[0].answer_html))
    assert (new[1].answers, new[1].answer_html) == (old[1].answers, "")
    (picture,) = names_in(new[2].prompt_html)
    assert picture not in old[2].prompt_html
    assert new[3:] == old[3:]
