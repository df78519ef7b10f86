"""From the contents of a model file to a personal model."""

from typing import Any

import numpy as np

from models_pkt.associations.model import AssociationModel
from models_pkt.associations.parameters import AssociationParameters
from models_pkt.errors import ModelError
from models_pkt.lexicon import Lexicon
from models_pkt.personal.model import REVISION, TIMELESS_REVISION, PersonalModel
from models_pkt.personal.shipped import TIMELESS_RELEASE, starter
from models_pkt.recall.model import RecallModel, RecallParameters


def restore(
    name: str, deck: Lexicon, settings: dict[str, Any], arrays: dict[str, np.ndarray]
) -> PersonalModel:
    if settings["revision"] not in (TIMELESS_REVISION, REVISION):
        raise ModelError(
            "This personal model was fitted by a later version of Melil. Upgrade, or fit it again."
        )
    parameters = AssociationParameters(*(arrays[part] for part in AssociationParameters._fields))
    associations = AssociationModel(deck, parameters, arrays["outside"], float(settings["penalty"]))
    if settings["revision"] == TIMELESS_REVISION:
        return PersonalModel(starter(deck, TIMELESS_RELEASE).recall, associations, trust=None)
    recall = RecallModel(deck, RecallParameters(*(arrays[part] for part in RecallParameters._fields)))
    return PersonalModel(recall, associations, arrays["trust"])
