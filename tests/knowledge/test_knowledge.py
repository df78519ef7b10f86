"""The grid, the statements, a group's difficulties and the reading of gates."""

import numpy as np
import pytest
from django.utils.html import strip_tags

from benchmarks.fit.data import invented_deck
from cards import store
from cards.bundled import bundled_deck
from cards.deck import Deck
from cards.item import Item
from cards.kinds import EX
from cards.outcomes import Outcome
from cards.steps import Turn
from knowledge import scope
from knowledge.difficulties import difficulties_of
from knowledge.gates import read_gates
from knowledge.grid import MOST_CELLS, grid
from knowledge.learner import knowledge_of
from knowledge.morphemes import morphology
from knowledge.statements import statements
from models_pkt.model import Gate
from students.history import session_turns
from students.models import Session
from tests.logs.helpers import log_of
from tests.logs.helpers import store as bring_log
from tests.pkt.logs import DECK, row
from tests.playing import ANIMALS, play_to_the_end, start_scripted

VERBS = bundled_deck("verbs")


def cells(found):
    return {cell.prompt: cell for _, own in found.rows for cell in own if cell}


def said(deck, reply):
    """About a learner who answers each item with `reply(item)`, or guesses where that is None."""
    answers = [item.answer for item in deck.items]

    def chances(index):
        given = reply(deck.items[index])
        weights = np.array([given in (None, answer) for answer in answers], float)
        return weights / weights.sum()

    return [strip_tags(each.html) for each in statements(deck, answers, deck.training, chances, "You")]


def numbered(rows):
    return [own._replace(card=number) for number, own in enumerate(rows, 1)]


def test_the_grid_has_every_form_of_every_lemma():
    found = grid(VERBS, [0], lambda index: index / 100)
    assert (len(found.columns), len(found.rows), found.hidden) == (3, 13, 0)
    assert [label for label, _ in found.rows[:4:3]] == ["infinitive", "present 3rd masc."]
    assert {prompt: (cell.percent, cell.seen) for prompt, cell in cells(found).items()} == {
        item.prompt: (index, index == 0) for index, item in enumerate(VERBS.items)
    }


def test_a_plain_word_list_shows_the_words_met_best_first():
    found = grid(ANIMALS, [0, 2], lambda index: index / 10)
    assert (found.rows, [cell.prompt for cell in found.loose], found.hidden) == ([], ["pez", "gato"], 4)


def test_a_large_deck_shows_the_lemmas_met_last():
    deck = invented_deck(2000)
    found = grid(deck, range(1999, 0, -20), lambda index: 0.5)
    assert len(cells(found)) == MOST_CELLS == 2000 - found.hidden
    assert deck.items[-1].prompt in cells(found)


def test_statements_name_what_is_known_and_what_is_mixed_up():
    def swapping_pronouns(item):
        pronoun, rest = item.answer.split(" ", 1)
        return f"{'you' if pronoun == 'I' else 'I'} {rest}"

    text = " ".join(said(DECK, swapping_pronouns))
    assert "You know kantar, dormar and volar." in text
    assert "-uro as future" in text
    assert "You tend to mix up mo and ti." in text


def test_an_ending_taken_for_another_tense_is_named():
    text = " ".join(said(DECK, lambda item: item.answer.replace("will", "did")))
    assert "You tend to read -uro as past, but it marks future." in text


def test_a_guesser_is_credited_with_nothing():
    (only,) = said(VERBS, lambda item: None)
    assert only.startswith("You are still learning")


def test_knowledge_at_a_card_reads_no_later_card(bring):
    rows = numbered([row("EX", "ti volas"), *[row("TP", "mo kanto", "I sing")] * 4])
    whole, start = bring(rows).sessions.get(), bring(rows[:1], title="Start").sessions.get()

    def at(session, card=None):
        return cells(knowledge_of(session, None, among=Session.objects.all(), card=card).grid)

    assert at(whole, 1) == at(start)
    assert at(whole)["mo kanto"].chance > 2 * at(whole, 1)["mo kanto"].chance
    assert not at(whole)["ti kantas"].seen
    assert at(whole)["ti kantas"].chance > at(whole)["ti dormas"].chance  # the stem carries over


def test_earlier_sessions_count_only_where_the_viewer_may_see_them(bring):
    cohort = bring([row("EX", "mo kanto", session="a"), row("EX", "ti volas", session="b")])
    later = cohort.sessions.get(label="b")
    for among, seen in (cohort.sessions.all(), True), (cohort.sessions.filter(label="b"), False):
        assert cells(knowledge_of(later, None, among=among).grid)["mo kanto"].seen == seen


@pytest.mark.parametrize("shown", [True, False])
def test_a_learner_sees_what_they_know_where_the_protocol_allows(db, client, shown):
    deck = Deck((Item("<b>gato</b>", ("cat",)), *ANIMALS.items[1:]))
    session = play_to_the_end(start_scripted("EX TP", deck, show_knowledge=shown))
    page = client.get(session.get_absolute_url(), follow=True).text
    assert ("What you know" in page) == shown
    assert "<b>gato" not in page


def test_difficulties_blame_the_morpheme_that_was_wrong(bring):
    rows = [row("TP", "mo kanturo", "I did sing")] * 3 + [row("TP", "mo voluro", "I will fly")]
    (found,) = difficulties_of(bring(numbered(rows)).sessions.all())

    assert found.hardest == [{"label": "-uro (future)", "value": 0.75, "text": "75% of 4"}]
    assert found.morpheme_mix_ups == [("-uro", "future", "past", 3, 4)]
    assert found.phrase_mix_ups == [("mo kanturo", "I will sing", "I did sing", 3, 3)]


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


def test_a_large_deck_is_traced_on_the_part_reached(bring, monkeypatch):
    deck = invented_deck(1200)
    asked, offered = deck.items[-1], deck.items[600]
    rows = numbered(
        [row("MC", asked.prompt, asked.answer, options=(asked.answer, offered.answer), deck=deck)] * 3
    )
    session = bring(rows, deck).sessions.get()
    part, _ = scope.reached(deck, session_turns(session))
    assert len(part.items) == 100 and {offered, *deck.items[-20:]} <= set(part.items)

    found = knowledge_of(session, None, among=Session.objects.all()).grid
    assert cells(found)[asked.prompt].seen and len(cells(found)) + found.hidden == 1200
    monkeypatch.setattr(scope, "MOST_ITEMS", 1200)
    whole = knowledge_of(session, None, among=Session.objects.all()).grid
    assert cells(found)[asked.prompt].chance == pytest.approx(cells(whole)[asked.prompt].chance, abs=0.15)


def test_the_part_reached_keeps_the_latest_rows():
    deck = invented_deck(2000)
    turns = [Turn(item + 1, 1, "train", EX, item, (), "", Outcome.SHOWN) for item in range(2000)]
    part, covered = scope.reached(deck, turns)
    assert covered == turns[-scope.MOST_ITEMS :]
    assert part.items == deck.items[-scope.MOST_ITEMS :]


def test_an_ending_means_what_no_other_word_gives():
    def meanings(deck):
        return {part.text: part.gloss for part in morphology(deck).morphemes}

    latin = bundled_deck("latin")
    assert (meanings(VERBS)["-ilá"], meanings(latin)["-ārum"]) == ("future", "genitive plural")
    assert meanings(latin.facing("production"))["-ās"] == "accusative plural"
