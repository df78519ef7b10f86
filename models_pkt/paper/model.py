"""A fitted model of the paper, and one learner's θ. Plain NumPy, so using a model compiles nothing."""

from typing import Any, NamedTuple

import numpy as np

from models_pkt.events import EX, KINDS, MC, TP, Observation
from models_pkt.features import TEMPLATES
from models_pkt.lexicon import Lexicon
from models_pkt.model import Gate, LearnerState, Model
from models_pkt.numeric import sigmoid, softmax
from models_pkt.paper.scheme import (
    ACQUISITION,
    MIXTURE,
    OUTCOMES,
    RETENTION,
    RIGHT,
    SHOWN,
    WRONG,
    Context,
    GateParameters,
    Scheme,
    Step,
    steps_of,
)

_EXPERIENCES = ((EX, SHOWN), (MC, RIGHT), (MC, WRONG), (TP, RIGHT), (TP, WRONG), (TP, SHOWN))
_USUAL_OPTIONS = 5  # of an MC card in the paper's protocol


class _Gates(NamedTuple):
    """Each feature's gates in one context: α, β, and the a and b of `scheme`."""

    acquisition: np.ndarray
    retention: np.ndarray
    a: np.ndarray
    b: np.ndarray


class PaperModel(Model):
    """One of the paper's models, fitted: its `scheme`, its `parameters` and their `penalty`."""

    def __init__(self, name: str, deck: Lexicon, parameters: GateParameters, penalty: float) -> None:
        self.name, self.deck, self.parameters, self.penalty = name, deck, parameters, penalty
        self.scheme = Scheme.named(name)
        self._gates: dict[Context, _Gates] = {}
        gates, inputs = self.scheme.gate_count, self.scheme.input_count
        if [part.shape for part in parameters] != [(gates,), (gates, inputs, len(self.features))]:
            raise ValueError("the parameters do not suit the deck")

    def start(self) -> "PaperLearner":
        return PaperLearner(self)

    @property
    def settings(self) -> dict[str, Any]:
        return {"penalty": self.penalty}

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return self.parameters._asdict()

    def gates_in(self, context: Context) -> _Gates:
        if context not in self._gates:
            inputs = np.array(self.scheme.inputs(context), np.float32)
            gates = sigmoid(self.parameters.bias[:, None] + inputs @ self.parameters.weights)
            a, b, share = self.scheme.mix(context)
            moved = share * gates[MIXTURE] if share else 0
            rate = gates[ACQUISITION]
            self._gates[context] = _Gates(rate, gates[RETENTION], rate * (a + moved), rate * (b - moved))
        return self._gates[context]

    def gates(self) -> list[Gate]:
        """Averaged over the features that fire for true answers, since those are what is being taught."""
        features = self.features
        taught = np.concatenate([features.of_pair(*pair) for pair in enumerate(self.deck.answer_of.tolist())])
        groups = {name: taught[features.template[taught] == index] for index, name in enumerate(TEMPLATES)}
        found = []
        for kind, outcome in _EXPERIENCES:
            options = min(len(self.deck.answers), _USUAL_OPTIONS) if kind == MC else len(self.deck.answers)
            gates = self.gates_in(Context(kind, outcome, options))
            experience = f"{KINDS[kind]} {OUTCOMES[outcome]}"
            found += [
                Gate(
                    name, experience, float(gates.acquisition[own].mean()), float(gates.retention[own].mean())
                )
                for name, own in groups.items()
                if len(own)
            ]
        return found


class PaperLearner(LearnerState):
    """One learner's θ under a model of the paper."""

    def __init__(self, model: PaperModel) -> None:
        self.model, self.deck = model, model.deck
        self._theta = np.zeros(len(model.features))
        self._previous: Context | None = None

    @property
    def weights(self) -> np.ndarray:
        return self._theta.copy()

    def distribution(self, prompt: int, kind: int, options: np.ndarray, *, quiz: bool = False) -> np.ndarray:
        """Equation 1."""
        return softmax(self.model.features.scores(self._theta, prompt)[options])

    def update(self, event: Observation) -> None:
        """Equation 2. The retention gate reads the context of the update before."""
        touched = self.model.features.of_prompt(event.prompt)
        for step in steps_of(event):
            if step.context is None:
                continue
            chance, direction = self._direction(event, step)
            gates = self.model.gates_in(step.context)
            if self._previous is not None:
                self._theta *= self.model.gates_in(self._previous).retention
            rate = gates.a[touched] * chance + gates.b[touched] * (1 - chance)
            self._theta[touched] += rate * direction[self.model.features.target[touched]]
            self._previous = step.context

    def _direction(self, event: Observation, step: Step) -> tuple[float, np.ndarray]:
        """p, and D for each target (see `scheme`)."""
        features = self.model.features
        scores = features.scores(self._theta, event.prompt)
        by_answer = np.zeros(len(scores))
        if self.model.scheme.update != "fg":
            others = event.options[event.options != step.answer]
            by_answer[others] = softmax(scores[others])
        by_answer[step.answer] = -1
        pairs = features.answer_targets
        chance = softmax(scores[event.options])[event.options == step.answer].sum()
        return float(chance), np.bincount(pairs.values, by_answer[pairs.owner], len(features.targets))
