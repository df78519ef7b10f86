import io
import tracemalloc

import numpy as np
import pytest

import models_pkt
from benchmarks.fit.data import invented_deck, simulate
from cards.bundled import bundled_deck
from models_pkt import ModelError
from models_pkt.associations.batch import batch_of
from models_pkt.associations.model import AssociationModel
from models_pkt.associations.objective import loss_and_gradient
from models_pkt.associations.parameters import AssociationParameters
from models_pkt.events import EX, TP, histories
from models_pkt.facets import ENDING, LEMMA, WORD, facets_of
from models_pkt.lexicon import Lexicon
from models_pkt.personal import restore, starter
from tests.pkt.logs import DECK, log, row
from tests.playing import ANIMALS

LEXICON = Lexicon.of(DECK)


def scattered(deck):
    random = np.random.default_rng(0)
    shipped = starter(deck).associations.parameters
    moved = AssociationParameters(
        *(part + random.normal(0, 0.05, part.shape).astype(np.float32) for part in shipped)
    )
    moved.hunches[0] = 0  # the blank
    return moved


def chance_after(rows, prompt, deck=DECK):
    return starter(deck).learner(rows).chance_right(prompt)


def test_fitting_and_tracing_give_a_log_the_same_likelihood():
    learners = list(histories(LEXICON, log(4)).values())
    model = AssociationModel(LEXICON, scattered(LEXICON), np.zeros(3), 1)
    traced = 0
    for history in learners:
        state = model.start()
        for event in history:
            if event.kind != EX:
                chances = state._chances(event.prompt, event.kind, event.options, event.quiz)
                named = chances[event.options == (event.response if event.response >= 0 else event.answer)]
                traced -= np.log(named if event.response >= 0 else 1 - named).item()
            state.update(event)
    fitted, _ = loss_and_gradient(model.parameters, batch_of(model.layout, learners))
    assert fitted == pytest.approx(traced, rel=1e-3)


@pytest.mark.parametrize("part", AssociationParameters._fields)
def test_the_gradient_is_that_of_the_loss(part):
    batch = batch_of(starter(DECK).associations.layout, list(histories(LEXICON, log(3)).values()))
    at = AssociationParameters(*(each.astype(float) for each in scattered(LEXICON)))
    step = np.random.default_rng(1).normal(0, 1e-5, getattr(at, part).shape)
    up, down = (
        loss_and_gradient(at._replace(**{part: getattr(at, part) + s}), batch)[0] for s in (step, -step)
    )
    assert (getattr(loss_and_gradient(at, batch)[1], part) * step).sum() == pytest.approx(
        (up - down) / 2, rel=1e-3
    )


def test_an_example_teaches_its_phrase_and_unseen_forms_that_share_its_parts():
    shown = [row("EX", "mo kanto"), row("EX", "ti dormuras")]
    assert chance_after(shown, "mo kanto") > 2 * chance_after([], "mo kanto")
    assert chance_after(shown, "ti kanturas") > chance_after([], "ti kanturas")


def test_an_example_counts_for_most_when_it_is_fresh():
    others = [row("EX", "ti volas")] * 6
    example = [row("EX", "mo kanto")]
    assert chance_after(others + example, "mo kanto") > chance_after(example + others, "mo kanto")


def test_success_on_one_word_raises_the_hope_for_another():
    def after(response):
        rows = [row("EX", "gato", deck=ANIMALS), *[row("TP", "gato", response, deck=ANIMALS)] * 6]
        return starter(ANIMALS).learner([*rows, row("EX", "oso", deck=ANIMALS)])

    able, lost = after("cat"), after("dog")
    assert able.chance_right("oso") > lost.chance_right("oso")
    assert abs(able.types - lost.types).sum() > 0.5


def test_an_answer_outside_the_deck_is_an_error_and_not_dropped():
    example = [row("EX", "mo kanto")]
    missed = starter(DECK).learner([*example, *[row("TP", "mo kanto", "banana")] * 3])
    assert missed.chance_right("mo kanto") < chance_after(example, "mo kanto")
    assert missed.responses(0, TP, LEXICON.every_answer).sum() < 0.8
    assert sum(missed.probabilities("mo kanto").values()) == pytest.approx(1)


def test_a_learners_weights_can_be_read():
    found = starter(DECK).learner([row("EX", "mo kanturo"), row("EX", "mo dormuro")]).associations()
    weights = {(each.cue, each.value): each.weight for each in found}
    assert weights["word 1;SG", "word 1;SG"] > weights["lemma kantar", "lemma kantar"] > 0
    assert {("suffix3 uro", "ending FUT"), ("phrase mo kanturo", "phrase I will sing")} < weights.keys()
    assert list(weights.values()) == sorted(weights.values(), reverse=True)


def test_a_pronoun_and_an_ending_are_separate_facets():
    facets = dict(zip(LEXICON.answers, facets_of(LEXICON), strict=True))
    for other, shared in (("I will fly", WORD), ("you fly", ENDING), ("you did sing", LEMMA)):
        assert np.flatnonzero(facets["I sing"] == facets[other]).tolist() == [shared]


def test_plain_words_share_no_facet():
    facets = facets_of(Lexicon.of(ANIMALS))
    assert len(np.unique(facets)) == facets.size


def test_only_the_papers_deck_ships_with_a_starting_state():
    assert starter(bundled_deck("verbs")).associations.parameters.hunches.any()
    assert not starter(bundled_deck("verbs-spanish")).associations.parameters.hunches.any()


def test_unknown_releases_and_revisions_are_refused():
    with pytest.raises(ModelError, match="release 99"):
        starter(DECK, 99)
    with pytest.raises(ModelError, match="fit it again"):
        restore("personal", LEXICON, {"revision": 99}, starter(DECK).arrays)


@pytest.mark.slow
def test_a_deck_of_2000_items_needs_nothing_for_each_pair():
    deck = invented_deck(2000)
    tracemalloc.start()
    model = models_pkt.fit(deck, simulate(deck, 2))
    chance = model.learner([row("EX", deck.items[5].prompt, deck=deck)]).chance_right(deck.items[5].prompt)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    model.save(file := io.BytesIO())
    assert chance > 0.05
    assert peak < 100e6
    assert len(file.getvalue()) < 200_000
