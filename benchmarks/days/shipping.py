"""Fitting the parameters that come with Melil."""

import json
from collections.abc import Iterable

import numpy as np

from models_pkt.associations.model import AssociationModel
from models_pkt.events import TP
from models_pkt.lexicon import Lexicon
from models_pkt.personal import PersonalModel, shipped
from models_pkt.personal.training import fit_trust
from models_pkt.recall.model import RecallModel, RecallParameters
from models_pkt.recall.training import RecallSample, fit_recall, neutral_prior

CREDIT = (
    "Fitted to 120 learners of Renduchintala, Koehn and Eisner (2017); 17 learners of the Van Rijn lab; 365 "
    "learners of Memphis DataShop set 5513, as published by Pavlik and Eglington; and one person's Anki "
    "reviews, published by the Open Spaced Repetition project."
)


def for_any_deck(samples: Iterable[RecallSample]) -> RecallParameters:
    return fit_recall(list(samples), neutral_prior())[0]


def on_deck(parameters: RecallParameters, deck: Lexicon) -> RecallModel:
    return RecallModel(deck, parameters._replace(ease=np.zeros((len(deck.items), 2))))


def release_file(logs: dict[str, RecallSample]) -> str:
    general, verbs = for_any_deck(logs.values()), logs["verbs"]
    own = shipped.starter(verbs.deck, release=1).associations
    blank = AssociationModel(
        verbs.deck, own.parameters._replace(hunches=0 * own.parameters.hunches), own.outside, own.penalty
    )
    trust = fit_trust(PersonalModel(on_deck(general, verbs.deck), blank, None), verbs.learners)
    trust[TP] = 0  # the associations were fitted on one deck, and are far too sure of typed answers on others
    papers = RecallModel(verbs.deck, fit_recall([verbs._replace(has_ease=True)], general)[0])
    parts = {
        "any": {"weights": general.weights, "trust": trust},
        "paper": papers.parameters._asdict()
        | {"trust": fit_trust(PersonalModel(papers, own, None), verbs.learners)},
    }
    contents = {
        "credit": CREDIT,
        "learners": sorted({shipped.mark(log.deck, each) for log in logs.values() for each in log.learners}),
        **{key: {name: array.round(4).tolist() for name, array in own.items()} for key, own in parts.items()},
    }
    return (
        "{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(own)}" for key, own in contents.items()) + "\n}\n"
    )
