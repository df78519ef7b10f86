"""What a learner can be said to know of each item, and when it is due.

That is the chance of recalling it unaided, held down in two cases. Being shown the answer after a miss does
make the next try likelier to succeed, but it is no knowledge until that try has succeeded. So a missed item
stands no higher than it did before, and one that was never right stands below all that were never missed.
"""

import numpy as np

from models_pkt.events import AGAIN, MC
from models_pkt.numeric import sigmoid
from models_pkt.recall import stability
from models_pkt.recall.model import Recall
from models_pkt.recall.record import DAY, ItemRecord

# All these were chosen by judgement.
_BELOW = 0.75  # of the weakest that was never missed, for each miss of an item that was never right
REST = DAY / 2  # before an answered item is due again: last night's are due by morning, and tonight's are not
# However sure the model is, a gap is at most this many times as long as the item has been known, or 2 days.
_LONGEST_GAP, _LEAST_LONGEST_GAP = 5.0, 2 * DAY
# However unsure it is, a gap is at least this share of FSRS's or of the time known, whichever is less.
# Otherwise someone whose slips alone keep them under their target would be asked nearly everything every day.
_SHORTEST_GAP = 0.5
_AT_ONCE = 256  # items, whose features fit the processor's cache: 2,000 then take half as long
_HALVINGS = 14  # of the range of the gap's logarithm, which leaves a part in a thousand


def met_items(recall: Recall) -> np.ndarray:
    return np.flatnonzero(ItemRecord(*recall.traces.records.T).met)


def chances(recall: Recall, items: np.ndarray, at: float) -> np.ndarray:
    """`at` is a moment on the learner's clock."""
    found, record = _capped(recall, items, at), ItemRecord(*recall.traces.records.T)
    never_right = (record.misses[items] > 0) & (record.rights[items] == 0)
    never_missed = np.flatnonzero((record.rights > 0) & (record.misses == 0))
    if never_right.any() and len(never_missed):
        # As it will be tomorrow, when the answers that were just shown have faded.
        weakest = _capped(recall, never_missed, at + DAY).min()
        limit = weakest * _BELOW ** (record.misses[items] + record.wrong_retries[items])
        found[never_right] = np.minimum(found, limit)[never_right]
    return found


def due_moments(
    recall: Recall, items: np.ndarray, target: float, chosen: np.ndarray | bool = False
) -> np.ndarray:
    """When the chance of each of these met items falls to `target`, if nothing is answered meanwhile.

    Those marked as `chosen` are never typed, so theirs is the chance of a right choice among five.
    """
    model, reading = recall.model, recall.traces.read(items)
    record, clock = reading.record, recall.traces.clock
    needed = np.log(target / (1 - target)) - _beside_memory(recall, items, chosen)
    low, high = np.full(len(items), np.log(REST)), np.log(_longest_gaps(recall, items, record))
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        moment = record.asked_at + np.exp(middle)
        holds = model.from_memory(reading, np.maximum(moment, clock)) > needed
        holds |= _too_soon_under(record, np.exp(middle)) > target
        low, high = np.where(holds, middle, low), np.where(holds, high, middle)
    return np.where(record.stability > 0, record.asked_at + np.exp(low), record.seen_at)


def due_from_target(
    recall: Recall, items: np.ndarray, at: float, chosen: np.ndarray | bool = False
) -> np.ndarray:
    """The lowest target under which each of these met items is due by `at`. No search is needed for that."""
    record = ItemRecord(*recall.traces.records[items].T)
    chance = sigmoid(_from_memory(recall, items, at) + _beside_memory(recall, items, chosen))
    waited = at - record.asked_at
    overdue = (record.stability == 0) | (waited >= _longest_gaps(recall, items, record))
    return np.where(
        overdue, 0, np.where(waited < REST, 1, np.maximum(chance, _too_soon_under(record, waited)))
    )


def _too_soon_under(record: ItemRecord, gaps: np.ndarray) -> np.ndarray:
    """The target under which each gap is too short, or 0. Above 90% the shortest shrinks as FSRS's do."""
    lasts = np.minimum(record.stability, (record.asked_at - record.first_at) / DAY)
    days = np.maximum(gaps, 0) / DAY / _SHORTEST_GAP
    is_short = days < lasts
    return stability.retention(days, np.where(is_short, lasts, 1)) * is_short


def _from_memory(recall: Recall, items: np.ndarray, at: float) -> np.ndarray:
    pieces = np.array_split(items, len(items) // _AT_ONCE + 1)
    return np.concatenate([recall.model.from_memory(recall.traces.read(piece), at) for piece in pieces])


def _beside_memory(recall: Recall, items: np.ndarray, chosen: np.ndarray | bool) -> np.ndarray:
    """What the kind of card and the learner's form add to the log odds."""
    model = recall.model
    asked = np.where(chosen, model.from_kind(MC), model.from_kind(recall.usual_kind))
    return asked + model.from_form(recall.form.read(items))


def _longest_gaps(recall: Recall, items: np.ndarray, record: ItemRecord) -> np.ndarray:
    unproven = np.isfinite(recall.ceilings[items]) | (record.grade == AGAIN)
    longest = np.maximum(_LONGEST_GAP * (record.asked_at - record.first_at), _LEAST_LONGEST_GAP)
    return np.where(unproven, REST, longest)


def _capped(recall: Recall, items: np.ndarray, at: float) -> np.ndarray:
    log_odds = _from_memory(recall, items, at) + _beside_memory(recall, items, chosen=False)
    return sigmoid(np.minimum(log_odds, recall.ceilings[items]))
