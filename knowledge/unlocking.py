"""Which forms a learner has never met, and can yet be expected to work out."""

import numpy as np
from rapidfuzz.distance import Prefix

from cards.text import normalise
from models_pkt.events import AGAIN
from models_pkt.lexicon import Lexicon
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
    known, right = np.zeros(parts.size, bool), (record.rights > 0) & (record.grade != AGAIN)
    known[own[right]] = True
    known[UNSHARED] = False
    items = np.flatnonzero(known[own].all(axis=1) & (record.met == 0))
    # A word may have several stems, and tienes is no help with tengo.
    stems = (
        {_stem(recall.model.deck, item) for item in np.flatnonzero(right).tolist()} if items.size else set()
    )
    items = np.array([item for item in items.tolist() if _stem(recall.model.deck, item) in stems], np.intp)
    return items[standing.chances(recall, items, at) >= WORTH_A_TRY]


def _stem(deck: Lexicon, index: int) -> tuple[str, str]:
    """Its lemma, and what stands before its ending."""
    item, ending = deck.items[index], deck.endings[index] if deck.endings else ""
    shown = (side for side in (item.prompt, item.answers[0]) if not side.startswith(f"{item.lemma} ("))
    sides = (normalise(side.partition(" (")[0]).rpartition(" ")[2] for side in shown)
    forms = (word for word in sides if ending and word.endswith(ending))
    form = max(forms, key=lambda word: Prefix.similarity(word, normalise(item.lemma)), default="")
    return item.lemma, form.removesuffix(ending)
