"""An answered card, as both fitting and tracing score it."""

from typing import NamedTuple

import numpy as np

from models_pkt.associations.memory import TraceMemory
from models_pkt.events import MC, Observation


class ScoredQuestion(NamedTuple):
    """The `options` against which a response is weighed."""

    options: np.ndarray
    offset: np.ndarray  # added to each option's score
    named: int  # the position of the response, or of the true answer when the response is none of the deck's


def question_of(memory: TraceMemory, event: Observation) -> ScoredQuestion:
    named = event.response if event.response >= 0 else event.answer
    options, offset = memory.rivals([event.answer, named], event.options)
    if event.kind != MC and memory.layout.crowding:
        offset = offset + memory.head_start(event.answer, options)
    return ScoredQuestion(options, offset, int((options == named).argmax()))
