"""A learner's recall of a deck, which is all that the pages and the schedule read of them."""

from knowledge.observations import observations
from knowledge.serving import ServedModel
from models_pkt.recall.model import Recall
from students.history import History


def recall_of(history: History, served: ServedModel) -> Recall:
    """After all of one learner's history."""
    recall = served.model.recall.start()
    recall.extend(observations(history.deck, served.model.deck, history.turns()))
    return recall
