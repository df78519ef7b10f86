"""Self-graded cards: on the page, over the API, and through a log."""

import csv
import io

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from cards import store
from cards.errors import InputError
from students.history import session_turns
from students.models import Session
from tests.backup.using import table
from tests.logs.helpers import HEADER, read
from tests.playing import ANIMALS, start_scripted
from tests.sessions.test_card_page import open_cards, responses, settle, stage


def test_a_grade_can_be_given_only_once_the_answer_is_seen(page, transactional_db):
    open_cards(page, "FLIP FLIP")
    expect(stage(page).get_by_text("cat")).to_be_hidden()
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(stage(page).get_by_text("cat")).to_be_visible()
    page.keyboard.press("3")
    expect(stage(page)).to_contain_text("perro")
    settle(page)
    page.get_by_text("Show the answer").click()
    page.get_by_role("button", name="Again").click()
    expect(page.get_by_role("heading", name="Your results")).to_be_visible()
    assert responses() == ["good", "again"]


def test_the_api_offers_the_grades_and_takes_no_other(client, db):
    address = f"/api/v1/sessions/{start_scripted('FLIP FLIP FLIP').token}/"
    card = client.get(address).json()["card"]
    assert (card["answer"], card["grades"]) == ("cat", ["again", "hard", "good", "easy"])
    for step, response, status in [(1, "cat", 400), (1, "Hard", 200), (2, "again", 200), (3, "", 200)]:
        reply = client.post(f"{address}answers/", {"step": step, "response": response}, "application/json")
        assert reply.status_code == status
    turns = session_turns(Session.objects.get())
    assert [(turn.outcome, turn.revealed, turn.feedback) for turn in turns] == [
        (outcome, True, "none") for outcome in ("right", "wrong", "passed")
    ]


def test_a_log_of_flips_is_graded_and_given_back(db, tmp_path):
    store.save_deck(ANIMALS, "animals")
    rows = [
        f"ann,{n},1,train,flip,gato,cat,,{grade},none,true" for n, grade in enumerate(["Again", "easy"], 1)
    ]
    (log := tmp_path / "log.csv").write_text("\n".join([HEADER, *rows]))
    call_command("log", "import", log, "--deck", "animals", stdout=io.StringIO())
    assert [(row["kind"], row["response"], row["correct"]) for row in table("log", "export")] == [
        ("FLIP", "again", "false"),
        ("FLIP", "easy", "true"),
    ]
    with pytest.raises(InputError, match=r"row 2: .* again, hard, good, easy, not '3'"):
        read(f"{HEADER}\nann,1,1,train,FLIP,gato,cat,,3,none,true")


@pytest.mark.slow
def test_one_persons_anki_reviews_come_back_whole(db, shared):
    log, deck = (shared / "learners" / f"reviews-{name}.csv" for name in ("log", "deck"))
    call_command("log", "import", log, "--deck", deck, stdout=io.StringIO())
    with log.open(encoding="utf-8", newline="") as file:
        given = list(csv.DictReader(file))
    back = [
        {column: row[column].replace(".000000Z", "Z") for column in given[0]}
        for row in table("log", "export")
    ]
    assert back == given
