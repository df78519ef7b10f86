"""The wrong answers that a learner really gave, and has not got over. No chance depends on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_pkt.events import AGAIN, Observation

# After three right answers of three, the cloze learners were right 92% of the time.
_RIGHTS_TO_GET_OVER = 3


class MixUp(NamedTuple):
    """One wrong answer to one item. Only first attempts count.

    Attributes:
        given: Its number among the deck's answers.
        times: How often it was given.
        rights_since: How often the item was right after the last of those.
    """

    item: int
    given: int
    times: int
    rights_since: int


class MixUps:
    """One learner's, by item and then by the answer given."""

    def __init__(self, rows: Sequence[Sequence[int]] = ()) -> None:
        self._of_item: dict[int, dict[int, MixUp]] = {}
        for mix_up in map(MixUp._make, rows):
            self._of_item.setdefault(mix_up.item, {})[mix_up.given] = mix_up

    def extend(self, events: Sequence[Observation]) -> None:
        for event in events:
            if event.attempt > 1:
                continue
            if event.correct and event.prompt in self._of_item:
                self._of_item[event.prompt] = {
                    given: mix_up._replace(rights_since=mix_up.rights_since + 1)
                    for given, mix_up in self._of_item[event.prompt].items()
                    if mix_up.rights_since + 1 < _RIGHTS_TO_GET_OVER
                }
            elif event.grade == AGAIN and event.response >= 0:
                own = self._of_item.setdefault(event.prompt, {})
                before = own[event.response].times if event.response in own else 0
                own[event.response] = MixUp(event.prompt, event.response, before + 1, 0)

    def unresolved(self) -> list[MixUp]:
        """Those made more often than their item has been right since."""
        return [mix_up for mix_up in self._all() if mix_up.times > mix_up.rights_since]

    def as_array(self) -> np.ndarray:
        return np.array(self._all(), np.int64).reshape(-1, len(MixUp._fields))

    def _all(self) -> list[MixUp]:
        return sorted(mix_up for own in self._of_item.values() for mix_up in own.values())
