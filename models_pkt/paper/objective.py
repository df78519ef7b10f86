"""The kernel's buffers, and the loss and gradient as plain calls."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_pkt.errors import ModelError
from models_pkt.events import Observations
from models_pkt.features import Features
from models_pkt.paper import kernel
from models_pkt.paper.lanes import LANES, zeros
from models_pkt.paper.layout import flatten, lay_out
from models_pkt.paper.scheme import GATE_COUNT, STARTING_BIAS, GateParameters, Scheme

MOST_BYTES = 1_500 * 2**20  # keeps a whole fit within 2 GB
MOST_TAPE_BYTES = 128 * 2**20  # chosen by judgement; a longer history is taken in stretches
# Training keeps the weights, their gradient, RMSProp's average, the best so far and temporaries.
_COPIES_OF_WEIGHTS = 7
_TABLES = 6 + GATE_COUNT


class Slope(NamedTuple):
    """The `loss` of some learners, and its `gradient`."""

    loss: float
    gradient: GateParameters  # overwritten by the next call


class Objective:
    """−log likelihood of `learners` chosen by position. Its weights are (chunks, gates, inputs, LANES)."""

    def __init__(self, features: Features, learners: Sequence[Observations], scheme: Scheme) -> None:
        self.scheme = scheme
        self.steps = flatten(learners, scheme, len(features.answer_targets))
        self.grid, self._slot = lay_out(features, {event.prompt for history in learners for event in history})
        scored = np.concatenate([[0], np.cumsum(self.steps.scored, dtype=np.int64)])
        self.responses = np.diff(scored[self.steps.learner_start])
        self._work = self._allocate()
        self._d_bias, self._d_weights = zeros(scheme.gate_count), self.start().weights

    def start(self) -> GateParameters:
        gates, inputs = self.scheme.gate_count, self.scheme.input_count
        return GateParameters(STARTING_BIAS[:gates].copy(), zeros(len(self.grid.chunk_block), gates, inputs))

    def mean_loss(self, parameters: GateParameters, learners: np.ndarray) -> float:
        """In nats per response."""
        return self._trace(parameters, learners, differentiate=False) / max(
            1, int(self.responses[learners].sum())
        )

    def slope(self, parameters: GateParameters, learners: np.ndarray) -> Slope:
        """A slot's gradient is the sum over the features that it stands for."""
        loss = self._trace(parameters, learners, differentiate=True)
        kernel.collect(self.grid, self.steps, self._work, self._d_bias, self._d_weights)
        return Slope(loss, GateParameters(self._d_bias.sum(axis=1), self._d_weights))

    @property
    def multiplicity(self) -> np.ndarray:
        """How many features share each weight; it broadcasts against the weights."""
        return self.grid.multiplicity[:, None, None, :]

    def by_feature(self, parameters: GateParameters) -> GateParameters:
        """The same parameters with weights of shape (gates, inputs, features)."""
        chunk, lane = np.divmod(self._slot, LANES)
        weights = np.moveaxis(parameters.weights[chunk, :, :, lane], 0, -1) * (self._slot >= 0)
        return GateParameters(parameters.bias.copy(), np.ascontiguousarray(weights))

    def _trace(self, parameters: GateParameters, learners: np.ndarray, differentiate: bool) -> float:
        kernel.tabulate(self.grid, self.steps, self._work, *parameters)
        chosen = np.ascontiguousarray(learners, np.int64)
        return kernel.trace(
            self.grid, self.steps, self._work, chosen, self.scheme.update == "fg", differentiate
        )

    def _allocate(self) -> kernel.Work:
        grid, contexts = self.grid, len(self.steps.mix)
        chunks, rows = len(grid.chunk_block), len(grid.row_start) - 1
        weights = self.scheme.gate_count * self.scheme.input_count
        if (need := 4 * LANES * chunks * (_TABLES * contexts + _COPIES_OF_WEIGHTS * weights)) > MOST_BYTES:
            raise ModelError(
                f"These gates would need {need / 2**30:.1f} GB on this deck. "
                "Choose vector or scalar gates, or split the deck."
            )
        answer_blocks = len(grid.to_answers.start) - 1
        touched = np.concatenate([[0], np.cumsum(np.diff(grid.row_start)[grid.prompt_row], dtype=np.int64)])
        most_chunks = int(np.diff(touched[grid.prompt_start]).max())
        most_rows = int(np.diff(grid.prompt_start).max())
        step_bytes = 4 * (LANES * (most_chunks * kernel.TAPED + answer_blocks) + most_rows * contexts)
        window = max(1, min(int(np.diff(self.steps.learner_start).max()), MOST_TAPE_BYTES // step_bytes))
        return kernel.Work(
            tables=kernel.Tables(*zeros(3, chunks, contexts)),
            slopes=kernel.Tables(*zeros(3, chunks, contexts)),
            gates=zeros(GATE_COUNT, chunks, contexts),
            theta=zeros(chunks),
            adjoint=zeros(chunks),
            clock=np.zeros(contexts, np.float32),
            row_clock=np.zeros((rows, contexts), np.float32),
            row_live=np.zeros(rows, bool),
            by_column=zeros(len(grid.to_columns.start) - 1).reshape(-1),
            by_answer=zeros(answer_blocks).reshape(-1),
            tape=zeros(window * most_chunks, kernel.TAPED),
            tape_gap=np.zeros((window * most_rows, contexts), np.float32),
            tape_live=np.zeros(window * most_rows, bool),
            tape_others=zeros(window, answer_blocks),
            tape_chance=np.zeros((window, 2), np.float32),
        )
