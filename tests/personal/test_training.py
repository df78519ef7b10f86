import numpy as np
import pytest

import models_pkt
from benchmarks.days.logs import real_logs
from benchmarks.personal.ablation import ablated_priors
from models_pkt.associations import batch, training
from models_pkt.associations.objective import loss_and_gradient
from models_pkt.evaluation.folds import score
from models_pkt.events import TP, histories
from models_pkt.fitting import fit_histories
from models_pkt.lexicon import Lexicon
from models_pkt.model import quiet
from models_pkt.personal import shipped, starter
from models_pkt.recall import training as recalling
from tests.pkt.logs import DECK, log

LEXICON = Lexicon.of(DECK)


def learners(count, seed=0):
    return list(histories(LEXICON, log(count, seed=seed)).values())


def surprise(model):
    records = np.concatenate([score(model, history) for history in learners(12, seed=1)])
    return records["surprise"][records["named"]].mean()


def test_a_fit_beats_the_shipped_parameters_on_its_own_kind_of_learner():
    reports = []
    model = models_pkt.fit(DECK, log(12), progress=lambda share, note: reports.append(share))
    assert surprise(model) < surprise(starter(DECK)) - 0.05
    assert model.curve[-1].held_out < model.curve[0].held_out
    assert 0.1 < model.associations.outside[TP] < 0.6
    assert reports == sorted(reports) and len(reports) > 2


def test_a_large_log_is_fitted_in_portions_and_every_row_is_in_one(monkeypatch):
    monkeypatch.setattr(training, "PORTION", 100)
    long = list(histories(LEXICON, log(1, cards=250)).values())
    everyone = learners(12) + long
    sizes = [sum(map(len, portion)) for portion in training._portions(everyone, np.random.default_rng(0))]
    assert sum(sizes) == sum(map(len, everyone))
    assert max(sizes) < 200
    assert surprise(models_pkt.fit(DECK, log(16))) < surprise(starter(DECK)) - 0.05


def test_learners_whom_the_shipped_parameters_have_seen_are_fitted_from_nothing(monkeypatch):
    known, centres = learners(3), []
    contents = shipped._stored(shipped.RELEASE) | {"learners": [shipped.mark(LEXICON, known[1])]}
    start, search, fit_recall = starter(LEXICON), training.search, recalling.fit_recall
    monkeypatch.setattr(shipped, "_stored", lambda release: contents)
    monkeypatch.setattr(shipped, "starter", lambda deck: start)
    monkeypatch.setattr(training, "search", lambda *given: centres.append(given[2].centre) or search(*given))
    monkeypatch.setattr(
        recalling, "fit_recall", lambda *given: centres.append(given[1]) or fit_recall(*given)
    )
    for group in known, learners(3, seed=5):
        fit_histories(LEXICON, group, "personal")
    assert [bool(centre.gates.any()) for centre in centres[::2]] == [False, True]
    assert [centre is start.recall.parameters for centre in centres[1::2]] == [False, True]


@pytest.mark.slow
def test_each_real_learner_is_recognised(shared):
    for deck, real, *_ in real_logs(shared / "learners").values():
        assert all(shipped.was_fitted_on_any(deck, [history]) for history in real)


@pytest.mark.parametrize(("name", "part"), [("learner types", "loadings"), ("starting state", "hunches")])
def test_an_ablation_holds_its_part_at_nothing(name, part):
    prior = dict(ablated_priors(LEXICON))[name]
    fitted = training.search(LEXICON, learners(3), prior, np.random.default_rng(0), quiet).parameters
    assert fitted.gates.any()
    assert not getattr(fitted, part).any()


def test_blocks_change_neither_the_loss_nor_its_gradient(monkeypatch):
    model, everyone = (
        starter(DECK).associations,
        [*learners(5), *histories(LEXICON, log(1, cards=250)).values()],
    )
    whole = loss_and_gradient(model.parameters, batch.batch_of(model.layout, everyone))
    monkeypatch.setattr(batch, "BLOCK_ROWS", 400)
    in_blocks = batch.batch_of(model.layout, everyone)
    assert max(len(block.question) for group in in_blocks.groups for block in group) <= 400
    assert max(map(len, in_blocks.groups)) > 1 < max(group[0].learner[-1] + 1 for group in in_blocks.groups)
    loss, gradient = loss_and_gradient(model.parameters, in_blocks)
    assert loss == pytest.approx(whole[0])
    for part, expected in zip(gradient, whole[1], strict=True):
        assert part == pytest.approx(expected, rel=1e-3, abs=1e-3)
