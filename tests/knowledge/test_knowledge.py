"""The grid, the statements, a group's difficulties and the reading of gates."""

import pytest

from benchmarks.fit.data import invented_deck
from cards import store
from cards.bundled import bundled_deck
from cards.deck import Deck
from cards.item import Item
from knowledge.difficulties import difficulties_of
from knowledge.gates import read_gates
from knowledge.grid import MOST_CELLS, grid
from knowledge.learner import knowledge_after
from knowledge.morphemes import morphology
from models_pkt.model import Gate
from models_pkt.personal import starter
from students.models import Cohort, Session
from students.sessions.start import start_session
from tests.knowledge.pages import shown
from tests.logs.helpers import log_of
from tests.logs.helpers import store as bring_log
from tests.pkt.logs import row
from tests.playing import ANIMALS, play_to_the_end, scripted, start_scripted
from tests.practice.helpers import wait

VERBS = bundled_deck("verbs")


def cells(found):
    return {cell.name: cell for _, own in found.rows for cell in own if cell}


def by_position(items):
    return [item / 100 for item in items]


def grid_after(session, card, among):
    return knowledge_after(session, card, starter(session.deck), among).grid


def numbered(rows):
    return [own._replace(card=number) for number, own in enumerate(rows, 1)]


def test_the_grid_has_only_the_rows_and_columns_of_what_is_met_or_unlocked():
    found = grid(VERBS, [1, 14], [15], by_position)
    assert ([head.text for head in found.columns], found.unmet) == (["present 1st", "present 2nd"], 36)
    assert [[cell and cell.seen for cell in own] for _, own in found.rows] == [[True, None], [True, False]]


def test_the_grid_can_hold_every_form_of_every_lemma():
    found = grid(VERBS, [0], range(1, 39), by_position)
    assert (len(found.columns), len(found.rows), found.unmet) == (3, 13, 0)
    assert [head.text for head, _ in found.rows[:4:3]] == ["infinitive", "present 3rd masc."]
    assert {prompt: (cell.percent, cell.seen) for prompt, cell in cells(found).items()} == {
        item.prompt: (index, index == 0) for index, item in enumerate(VERBS.items)
    }


def test_a_plain_word_list_shows_the_words_met_best_first():
    found = grid(ANIMALS, [0, 2], [1], by_position)
    assert (found.rows, [cell.name for cell in found.loose], found.unmet) == ([], ["pez", "gato"], 4)


def test_a_large_deck_shows_the_lemmas_met_last():
    deck = invented_deck(2000)
    found = grid(deck, range(1999, 0, -1), [], by_position)
    assert len(cells(found)) == MOST_CELLS == 1999 - found.earlier
    assert deck.items[-1].prompt in cells(found)


def test_knowledge_at_a_card_reads_no_later_card(bring):
    rows = numbered([row("EX", "ti volas"), *[row("TP", "mo kanto", "I sing")] * 4])
    whole, start = bring(rows).sessions.get(), bring(rows[:1], title="Start").sessions.get()

    def at(session, card=5):
        return cells(grid_after(session, card, Session.objects.all()))

    assert at(whole, 1) == at(start)
    assert set(at(whole, 1)) == {"ti volas"}
    assert at(whole)["mo kanto"].chance > at(whole, 2)["mo kanto"].chance


def test_earlier_sessions_count_only_where_the_viewer_may_see_them(bring):
    cohort = bring([row("EX", "mo kanto", session="a"), row("EX", "ti volas", session="b")])
    later = cohort.sessions.get(label="b")
    for among, seen in (cohort.sessions.all(), True), (cohort.sessions.filter(label="b"), False):
        assert ("mo kanto" in cells(grid_after(later, 1, among))) == seen


@pytest.mark.parametrize("allowed", [True, False])
def test_a_learner_sees_what_they_know_where_the_protocol_allows(db, client, allowed):
    deck = Deck((Item("<b>gato</b>", ("cat",)), *ANIMALS.items[1:]))
    session = play_to_the_end(start_scripted("EX TP", deck, show_knowledge=allowed))
    page = client.get(session.get_absolute_url(), follow=True).text
    assert ("What you know" in page) == allowed
    assert "<b>gato" not in page


def test_difficulties_blame_the_morpheme_that_was_wrong(bring):
    rows = [row("TP", "mo kanturo", "I did sing")] * 2 + [row("TP", "mo voluro", "I did fly")]
    rows += [row("TP", "mo kanto", "I sing"), row("TP", "ti volas", "you fly")] * 3
    (found,) = difficulties_of(bring(numbered(rows)).sessions.all())

    assert found.hardest == [{"label": "-uro (future)", "value": 1, "text": "3 of 3 wrong"}]
    assert found.morpheme_mix_ups == [("-uro", "future", "past", 3, 3)]
    assert found.phrase_mix_ups[0] == ("mo kanturo", "I will sing", "I did sing", 2, 2)


def test_an_answer_that_a_typo_in_the_deck_refused_is_no_mix_up_once_corrected(db):
    typo = store.save_deck(Deck((Item("gato", ("catt",)), Item("perro", ("dog",)))), "pets")
    bring_log(log_of("ann,1,1,train,TP,gato,catt,,cat,incorrect,false"), typo)
    assert difficulties_of(Session.objects.all())[0].phrase_mix_ups
    corrected = store.save_deck(Deck((Item("gato", ("cat",)), Item("perro", ("dog",)))), "pets")
    bring_log(log_of("bo,1,1,train,TP,gato,cat,,cat,correct,false"), corrected)
    assert not difficulties_of(Session.objects.all())[0].phrase_mix_ups


def test_gates_are_put_into_words():
    gates = [
        Gate(template, experience, rate * share, kept)
        for template, rate, kept in [("word", 0.8, 0.5), ("phrase", 0.4, 0.5)]
        for experience, share in [("EX shown", 1), ("MC wrong", 0.5)]
    ]
    text = " ".join(read_gates(gates)["sentences"])
    assert "most after seeing an example (0.60 on average), and least after choosing a wrong option" in text
    assert "fastest are “word” (0.60)" in text
    assert "halves in 1.0 cards" in text
    assert read_gates([]) == {}


def test_an_ending_means_what_no_other_word_gives():
    def meanings(deck):
        return {part.text: part.gloss for part in morphology(deck).morphemes}

    latin = bundled_deck("latin")
    assert (meanings(VERBS)["-ilá"], meanings(latin)["-ārum"]) == ("future", "genitive plural")
    assert meanings(latin.facing("production"))["-ās"] == "accusative plural"


def test_a_deck_of_one_item_has_a_grid_and_a_replay(admin_client):
    session = play_to_the_end(start_scripted("EX TP", Deck(ANIMALS.items[:1])))
    for address in session.get_absolute_url(), f"/models/sessions/{session.pk}/":
        assert list(shown(admin_client.get(address, follow=True).text).cells) == ["gato"]


def test_a_studys_results_stay_as_they_were_at_its_end(db, client):
    first = play_to_the_end(start_scripted("EX TP"))
    Session.objects.update(cohort=Cohort.objects.create(name="Study", kind=Cohort.Kind.STUDY))
    before = client.get(first.get_absolute_url(), follow=True).text
    play_to_the_end(
        start_session(first.deck_version, scripted("TP TP TP"), learner=first.learner), lambda _: ""
    )
    wait(days=60)
    assert "What you knew at the end of this session" in before
    assert shown(client.get(first.get_absolute_url(), follow=True).text) == shown(before)
