"""What every model offers: a fitted `Model`, and the `LearnerState` that it traces."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from models_pkt import storage
from models_pkt.events import EX, FLIP, TP, Observation, Observations, RowLike, encode, kind_id
from models_pkt.features import Features, features_of
from models_pkt.lexicon import Lexicon

# Called with the share of the work done, from 0 to 1, and a few words on the current step.
Progress = Callable[[float, str], None]


def quiet(share: float, note: str) -> None:
    """The progress callback that reports nothing."""


class Epoch(NamedTuple):
    """A point of the learning curve, in nats per response."""

    train: float
    held_out: float | None


class Gate(NamedTuple):
    """The average gates of one feature template, after one kind of experience."""

    template: str
    experience: str  # such as "EX shown", "MC right", "TP wrong"
    acquisition: float
    retention: float


class Prediction(NamedTuple):
    """What a model expected of one `row` of a log, given its learner's earlier rows."""

    row: RowLike
    event: Observation
    options: Sequence[str]
    probabilities: np.ndarray  # of each option, given that the response is one of them
    chance_right: float


class LearnerState(ABC):
    """What a model believes about one learner. Subclasses work on numbers; the text methods are shared."""

    deck: Lexicon

    @abstractmethod
    def update(self, event: Observation) -> None: ...

    def extend(self, events: Sequence[Observation]) -> None:
        """Update on each, but for those that this kind of model does not read."""
        for event in events:
            if event.kind != FLIP:
                self.update(event)

    def wait_until(self, at: datetime | None) -> None:  # noqa: B027 (most models know no time)
        """Later questions are about this moment. With None, they are about the end of the last card."""

    def knowledge(self, hours: float = 0) -> np.ndarray:
        """(items,) What the learner's grid shows, so much later."""
        return np.array(
            [self.chance(item, TP, self.deck.every_answer) for item in range(len(self.deck.items))]
        )

    @abstractmethod
    def distribution(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> np.ndarray:
        """The chance of each option, summing to 1."""

    def chance(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> float:
        """Of a right answer. A model that expects responses outside the deck lowers it accordingly."""
        probabilities = self.distribution(prompt, kind, options, quiz=quiz)
        return float(probabilities[options == self.deck.answer_of[prompt]].sum())

    @property
    def weights(self) -> np.ndarray | None:
        """θ, numbered as the model's `features`; None for a model without feature weights."""
        return None

    def observe(self, row: RowLike) -> None:
        if (event := encode(self.deck, row)) is not None:
            self.extend([event])

    def probabilities(self, prompt: str, kind: str = "TP", options: Sequence[str] = ()) -> dict[str, float]:
        ids = self.deck.option_ids(options)
        chances = self.distribution(self.deck.prompt_id(prompt), kind_id(kind), ids)
        return dict(zip(options or self.deck.answers, chances.tolist(), strict=True))

    def chance_right(self, prompt: str, kind: str = "TP", options: Sequence[str] = ()) -> float:
        return self.chance(self.deck.prompt_id(prompt), kind_id(kind), self.deck.option_ids(options))


class Model(ABC):
    """A fitted knowledge model: its `name`, the `deck` that it knows, and its learning `curve`."""

    name: str
    deck: Lexicon
    curve: Sequence[Epoch] = ()
    reads_flips = False

    @abstractmethod
    def start(self) -> LearnerState:
        """The state of a learner who has seen nothing."""

    @property
    def settings(self) -> dict[str, Any]:
        """What is saved beside the arrays, as JSON."""
        return {}

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {}

    @property
    def parameter_count(self) -> int:
        return sum(array.size for array in self.arrays.values())

    def gates(self) -> list[Gate]:
        return []

    @cached_property
    def features(self) -> Features:
        return features_of(self.deck)

    def learner(self, rows: Iterable[RowLike] = ()) -> LearnerState:
        state = self.start()
        state.extend([event for row in rows if (event := encode(self.deck, row)) is not None])
        return state

    def chances(self, history: Observations) -> np.ndarray:
        """Of a right answer to each event, from those before it and the time at which it was served."""
        return np.array([self._chance(state, event) for state, event in self._walk(history)])

    def expectations(self, history: Observations) -> Iterator[tuple[float, np.ndarray | None]]:
        """Each event's chance as above, and that of each option where its response names one."""
        for state, event in self._walk(history):
            card = event.prompt, event.kind, event.options
            by_option = state.distribution(*card, quiz=event.quiz) if event.names_answer else None
            yield self._chance(state, event), by_option

    def _walk(self, history: Observations) -> Iterator[tuple[LearnerState, Observation]]:
        state = self.start()
        for event in history:
            state.wait_until(event.served_at)
            yield state, event
            state.extend([event])

    def _chance(self, state: LearnerState, event: Observation) -> float:
        kind = TP if event.kind == FLIP and not self.reads_flips else event.kind
        return np.nan if kind == EX else state.chance(event.prompt, kind, event.options, quiz=event.quiz)

    def predict(self, rows: Iterable[RowLike]) -> Iterator[Prediction]:
        """One prediction for each MC or TP row, in the rows' order, from that learner's earlier rows only."""
        # Encoded at once, so that a bad row is refused before any prediction is printed.
        return self._predict([(row, event) for row in rows if (event := encode(self.deck, row)) is not None])

    def _predict(self, traced: list[tuple[RowLike, Observation]]) -> Iterator[Prediction]:
        last = {row.learner: index for index, (row, _) in enumerate(traced)}
        states: dict[str, LearnerState] = {}
        for index, (row, event) in enumerate(traced):
            state = states.pop(row.learner, None) or self.start()
            state.wait_until(event.served_at)
            if event.kind not in (EX, FLIP):
                card = event.prompt, event.kind, event.options
                yield Prediction(
                    row=row,
                    event=event,
                    options=row.options or self.deck.answers,
                    probabilities=state.distribution(*card, quiz=event.quiz),
                    chance_right=state.chance(*card, quiz=event.quiz),
                )
            if index < last[row.learner]:
                state.extend([event])
                states[row.learner] = state

    def save(self, file: storage.File) -> None:
        deck = [item._asdict() for item in self.deck.items]
        header = {"model": self.name, "settings": self.settings, "curve": list(self.curve), "deck": deck}
        storage.write(file, header | {"endings": self.deck.endings}, self.arrays)
