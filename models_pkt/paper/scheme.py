"""Section 5.3: which updates an event causes, their contexts, and how a scheme weighs them.

Let p be the model's chance of the phrase y that feedback was about, and let the *direction* be
D = E[φ | not y] − φ(y). Every gradient of section 5.3.1 is a multiple of D: −(1 − p) D for a right
answer (4), p D for redistribution (5), and (1 − p) D for the negative gradient. So all schemes are

    α ⊙ u = (a p + b (1 − p)) ⊙ D,

where a and b depend only on the gates and the context. FG takes D = −φ(y), with a = b.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from models_pkt.events import KINDS, Observation

RIGHT, WRONG, SHOWN = range(3)
OUTCOMES = ("right", "wrong", "shown")
ACQUISITION, RETENTION, MIXTURE = range(3)  # α, β, γ
GATE_COUNT = 3


class Context(NamedTuple):
    """What the gates may depend on: the card's `kind`, the `outcome`, and the number of `options`."""

    kind: int
    outcome: int
    options: int


class Step(NamedTuple):
    """One thing that an event does: a likelihood term, an update, or both."""

    answer: int  # y
    scored: bool  # y is the learner's response, so it has a likelihood term
    context: Context | None  # None when there is no feedback, and so no update


def steps_of(event: Observation) -> Iterator[Step]:
    if (size := len(event.options)) < 2:
        return
    if event.response >= 0:
        context = Context(event.kind, RIGHT if event.correct else WRONG, size)
        yield Step(event.response, True, context if event.judged else None)
    if event.revealed and not (event.judged and event.correct):
        yield Step(event.answer, False, Context(event.kind, SHOWN, size))


class Scheme(NamedTuple):
    """One of the paper's twelve models: its `update` and its kind of `gates`."""

    update: str  # fg, rg, ng or rng
    gates: str  # sm, vm or cm

    @classmethod
    def named(cls, name: str) -> "Scheme":
        return cls(*name.split("+"))

    @property
    def input_count(self) -> int:
        """Each feature's weights in each gate, beside the bias that all features share."""
        return {"sm": 0, "vm": 1, "cm": 7}[self.gates]

    @property
    def gate_count(self) -> int:
        return GATE_COUNT if self.update == "rng" else GATE_COUNT - 1

    def inputs(self, context: Context) -> tuple[float, ...]:
        """The vector c of section 5.3.2."""
        if self.gates != "cm":
            return (1.0,) * self.input_count
        kind = (float(context.kind == kind) for kind in range(len(KINDS)))
        outcome = (float(context.outcome == outcome) for outcome in range(len(OUTCOMES)))
        return (*kind, *outcome, 1 / context.options)

    def mix(self, context: Context) -> tuple[float, float, float]:
        """(a₀, b₀, g), such that a = α (a₀ + g γ) and b = α (b₀ − g γ)."""
        if context.outcome != WRONG:
            return (-1, -1, 0) if self.update == "fg" else (0, -1, 0)
        return {"fg": (1, 1, 0), "rg": (1, 0, 0), "ng": (0, 1, 0), "rng": (0, 1, 1)}[self.update]


class GateParameters(NamedTuple):
    """The gates of equations 7 to 9. A gate's logit is `bias + c @ weights`."""

    bias: np.ndarray  # (gates,)
    weights: np.ndarray  # (gates, inputs, features); the kernel keeps its own arrangement

    def copy(self) -> "GateParameters":
        return GateParameters(self.bias.copy(), self.weights.copy())


STARTING_BIAS = np.array([-2.0, 2.0, 0.0], np.float32)  # chosen by judgement: α = 0.12, β = 0.88, γ = 0.5
