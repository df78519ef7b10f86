"""Which forms a learner has never met, and can yet be expected to work out."""

import numpy as np

from models_pkt.events import AGAIN
from models_pkt.recall import standing
from models_pkt.recall.model import Recall
from models_pkt.recall.parts import ENDING, STEM, UNSHARED
from models_pkt.recall.record import ItemRecord

# The shipped model gives such forms 0.4 to 0.6 on the next day, and less after months away.
WORTH_A_TRY = 0.4


def unlocked(recall: Recall, at: float) -> np.ndarray:
    """Those whose stem and ending were both right in other forms, and whose chance is high enough.

    `at` is a moment on the learner's clock. A plain word or an irregular form has no ending to go by.
    """
    record, parts = ItemRecord(*recall.traces.records.T), recall.traces.parts
    own = parts.of_item[:, [STEM, ENDING]]
    known = np.zeros(parts.size, bool)
    known[own[(record.rights > 0) & (record.grade != AGAIN)]] = True
    known[UNSHARED] = False
    items = np.flatnonzero(known[own].all(axis=1) & (record.met == 0))
    return items[standing.chances(recall, items, at) >= WORTH_A_TRY]
