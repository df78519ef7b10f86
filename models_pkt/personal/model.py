"""A fitted personal model, and what it believes about one learner. Plain NumPy: nothing is compiled."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from models_pkt.associations.model import AssociationModel
from models_pkt.associations.naming import Association
from models_pkt.events import EX, FLIP, KINDS, MC, TP, Observation, Observations
from models_pkt.model import Gate, LearnerState, Model
from models_pkt.numeric import logit, sigmoid
from models_pkt.recall import standing
from models_pkt.recall.model import FIRST_BREAK, RecallModel

# Files number weights by `associations.layout` and `recall.model.TERMS`. A change there needs a new one.
REVISION = 2
TIMELESS_REVISION = 1


class PersonalModel(Model):
    """A fitted personal model.

    Attributes:
        recall: Gives the chance of a right answer at any moment.
        associations: Shares the rest among the wrong answers.
        trust: By kind of card, the associations' share in the log odds of a right answer. They see the
            options and the pull of the last few cards. They know no time, so it holds for a first sitting.
            None in a model that was fitted before recall was part of it: there they alone answer, always.
    """

    name = "personal"
    reads_flips = True

    def __init__(self, recall: RecallModel, associations: AssociationModel, trust: np.ndarray | None) -> None:
        if trust is not None and (trust.shape != (len(KINDS),) or not ((trust >= 0) & (trust <= 1)).all()):
            raise ValueError("not shares")
        self.deck, self.recall, self.associations, self.trust = recall.deck, recall, associations, trust
        self.curve = associations.curve

    def start(self) -> "PersonalLearner":
        return PersonalLearner(self)

    @property
    def settings(self) -> dict[str, Any]:
        revision = TIMELESS_REVISION if self.trust is None else REVISION
        return {"revision": revision, "penalty": self.associations.penalty}

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        timed = {} if self.trust is None else self.recall.parameters._asdict() | {"trust": self.trust}
        return self.associations.arrays | timed

    def gates(self) -> list[Gate]:
        return self.associations.gates()

    def chances(self, history: Observations) -> np.ndarray:
        if self.trust is None:
            return super().chances(history)
        served, pull = self.opinions(history, self.trust > 0)
        return sigmoid(served + np.append(self.trust, 0)[[event.kind for event in history]] * pull)

    def expectations(self, history: Observations) -> Iterator[tuple[float, np.ndarray | None]]:
        """The same numbers as card by card, but with recall traced at once, which is much quicker."""
        if self.trust is None:
            yield from super().expectations(history)
            return
        associated = self.associations.start()
        for event, right in zip(history, self.chances(history).tolist(), strict=True):
            by_option = None
            if event.names_answer:
                by_option = associated.responses(event.prompt, event.kind, event.options, quiz=event.quiz)
                if not (true := event.options == event.answer).all():
                    by_option = _given_right(by_option, true, right)
                by_option = by_option / by_option.sum()
            yield right, by_option
            if event.kind != FLIP:
                associated.update(event)

    def opinions(self, history: Observations, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Recall's log odds for each event, and how much higher the associations' are on these kinds."""
        served, at_once, idle = self.recall.start().extend(history)
        pull, learner = np.zeros(len(history)), self.associations.start()
        breaks = np.flatnonzero(idle >= FIRST_BREAK)
        for index, event in enumerate(history[: breaks[0] + 1] if len(breaks) else history):
            if event.kind == FLIP:
                continue
            if event.kind != EX and kinds[event.kind]:
                chance = learner.chance(event.prompt, event.kind, event.options, quiz=event.quiz)
                pull[index] = logit(chance) - at_once[index]
            learner.update(event)
        return served, pull


class PersonalLearner(LearnerState):
    """What the personal model believes about one learner.

    Attributes:
        recall: Their traces, their form and their record on each item.
        associated: Their associations, and the posterior over their type.
    """

    def __init__(self, model: PersonalModel) -> None:
        self.model, self.deck = model, model.deck
        self.recall, self.associated = model.recall.start(), model.associations.start()
        self._now: datetime | None = None

    @property
    def types(self) -> np.ndarray:
        return self.associated.types

    def associations(self) -> list[Association]:
        """The weights that this learner has acquired, largest first."""
        return self.associated.associations()

    def update(self, event: Observation) -> None:
        self.extend([event])

    def extend(self, events: Sequence[Observation]) -> None:
        self.recall.extend(events)
        for event in events:
            if event.kind != FLIP:
                self.associated.update(event)

    def wait_until(self, at: datetime | None) -> None:
        self._now = at

    def trust(self, kind: int) -> float:
        """The associations' share, now, in whether a card of this kind is answered rightly."""
        if kind not in (MC, TP):
            return 0
        return 1 if self.model.trust is None else float(self.model.trust[kind]) * self.recall.in_first_sitting

    @property
    def reads_associations(self) -> bool:
        """Whether they still have a share in the chance of any card."""
        return bool(self.trust(MC) or self.trust(TP))

    def knowledge(self, hours: float = 0) -> np.ndarray:
        items = np.arange(len(self.deck.items))
        return standing.chances(self.recall, items, self.recall.moment(self._now) + 3600 * hours)

    def chance(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> float:
        trust = self.trust(kind)
        associated = self.associated.chance(prompt, kind, options, quiz=quiz) if trust else 0
        if trust and self.model.trust is None:
            return associated
        moments = np.array([self.recall.moment(self._now), self.recall.traces.clock])
        asked = self.model.recall.from_card(prompt, kind, options)
        now, at_once = self.recall.log_odds(np.array([prompt, prompt]), moments) + asked
        return float(sigmoid(now + trust * (logit(associated) - at_once)))

    def responses(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> np.ndarray:
        """The chance of each option. What they lack of 1 is that of an error outside the deck."""
        chances = self.associated.responses(prompt, TP if kind == FLIP else kind, options, quiz=quiz)
        true = options == self.deck.answer_of[prompt]
        if self.model.trust is None or true.all() or not true.any():
            return chances
        return _given_right(chances, true, self.chance(prompt, kind, options, quiz=quiz))

    def distribution(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> np.ndarray:
        chances = self.responses(prompt, kind, options, quiz=quiz)
        return chances / chances.sum()


def _given_right(chances: np.ndarray, true: np.ndarray, right: float) -> np.ndarray:
    """The true option gets `right`, and the errors share the rest as they did."""
    return np.where(true, right, chances * (1 - right) / (1 - chances[true].sum()))
