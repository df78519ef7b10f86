"""Arranging features and logs in the flat arrays that the kernel reads.

Cues that occur in the same prompts merge into one *row*, and targets that occur in the same answers into one
column. The features of one *slot* (row, column) always fire together. They start equal and get equal
gradients, so the kernel keeps their sum and loses nothing. A *chunk* is LANES adjacent slots of a row, and
chunks with no feature are left out.
"""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from models_pkt.events import Observations
from models_pkt.features import Features, Ragged
from models_pkt.paper.lanes import LANES, zeros
from models_pkt.paper.scheme import Context, Scheme, steps_of

NO_CONTEXT = 0  # the table row that changes nothing, for steps without feedback


class Matrix(NamedTuple):
    """A sparse matrix of 0 and 1.

    Block b of `matrix @ x` sums `mask[i] * x[column[i]]` from `start[b]` to `start[b+1]`.
    """

    start: np.ndarray
    column: np.ndarray
    mask: np.ndarray


class Grid(NamedTuple):
    """A deck's slots, in rows and chunks. numba's cache on disk holds this name, so it must stay."""

    prompt_start: np.ndarray  # into prompt_row
    prompt_row: np.ndarray
    row_start: np.ndarray  # into chunks
    chunk_block: np.ndarray  # which LANES columns the chunk covers
    multiplicity: np.ndarray  # (chunks, LANES) how many features each slot stands for
    to_answers: Matrix
    to_columns: Matrix
    answer_count: int


class Steps(NamedTuple):
    """Learners' steps laid end to end, with an entry for each step unless a field says otherwise."""

    learner_start: np.ndarray
    prompt: np.ndarray
    answer: np.ndarray
    scored: np.ndarray
    context: np.ndarray  # rows of `inputs` and `mix`
    decay: np.ndarray  # the context that the retention gate reads
    option_start: np.ndarray  # a step with no options is open to the whole deck
    option: np.ndarray
    inputs: np.ndarray  # (contexts, inputs) see Scheme.inputs
    mix: np.ndarray  # (contexts, 3) see Scheme.mix


class KernelLayout(NamedTuple):
    """The kernel's `grid`, and the `slot` in it of each feature."""

    grid: Grid
    slot: np.ndarray  # of each feature; -1 when none of the prompts touches it


def lay_out(features: Features, prompts: Iterable[int]) -> KernelLayout:
    """Only the features of `prompts` get a slot, so the unseen part of a large deck costs nothing."""
    cues, targets = features.prompt_cues, features.answer_targets
    seen = np.isin(cues.owner, list(prompts))
    row = _merge(cues.values[seen], cues.owner[seen], len(features.cues))
    column = _merge(targets.values, targets.owner, len(features.targets))
    blocks = _blocks(column.max() + 1)

    kept = row[features.cue] >= 0
    own_row, own_column = row[features.cue[kept]], column[features.target[kept]]
    chunks, chunk = np.unique(own_row * blocks + own_column // LANES, return_inverse=True)
    slot = np.full(len(features), -1)
    slot[kept] = chunk * LANES + own_column % LANES
    multiplicity = zeros(len(chunks))
    np.add.at(multiplicity.reshape(-1), slot[kept], 1)

    wanted = set(cues.owner[seen].tolist())
    rows = Ragged.of(sorted(set(row[cues[p]].tolist())) if p in wanted else () for p in range(len(cues)))
    grid = Grid(
        prompt_start=_indices(rows.start),
        prompt_row=_indices(rows.values),
        row_start=_indices(np.searchsorted(chunks // blocks, np.arange(row.max() + 2))),
        chunk_block=_indices(chunks % blocks),
        multiplicity=multiplicity,
        to_answers=_matrix(targets.owner, column[targets.values]),
        to_columns=_matrix(column[targets.values], targets.owner),
        answer_count=len(targets),
    )
    return KernelLayout(grid, slot)


def flatten(learners: Sequence[Observations], scheme: Scheme, answer_count: int) -> Steps:
    table: dict[tuple[tuple[float, ...], tuple[float, ...]], int] = {}
    table[(0.0,) * scheme.input_count, (0, 0, 0)] = NO_CONTEXT
    ids: dict[Context | None, int] = {None: NO_CONTEXT}
    learner_start, option_start, option, columns = array("I", [0]), array("I", [0]), array("I"), array("I")
    for history in learners:
        previous = NO_CONTEXT
        for event in history:
            for step in steps_of(event):
                if step.context is not None and step.context not in ids:
                    key = scheme.inputs(step.context), scheme.mix(step.context)
                    ids[step.context] = table.setdefault(key, len(table))
                context = ids[step.context]
                decay = NO_CONTEXT if context == NO_CONTEXT else previous
                previous = context or previous
                columns.extend((event.prompt, step.answer, step.scored, context, decay))
                if len(event.options) < answer_count:
                    option.extend(event.options.tolist())
                option_start.append(len(option))
        learner_start.append(len(option_start) - 1)
    prompt, answer, scored, contexts, decays = map(_indices, np.reshape(columns, (-1, 5)).T)
    return Steps(
        learner_start=_indices(learner_start),
        prompt=prompt,
        answer=answer,
        scored=scored,
        context=contexts,
        decay=decays,
        option_start=_indices(option_start),
        option=_indices(option),
        inputs=np.array([inputs for inputs, _ in table], np.float32),
        mix=np.array([mix for _, mix in table], np.float32),
    )


def _merge(units: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    """One number for the units that have the same owners, the most widely shared first; -1 with no owner."""
    owned: list[list[int]] = [[] for _ in range(count)]
    for unit, owner in zip(units.tolist(), owners.tolist(), strict=True):
        owned[unit].append(owner)
    groups = sorted({tuple(group) for group in owned if group}, key=lambda group: (-len(group), group))
    ids = {group: index for index, group in enumerate(groups)}
    return np.array([ids.get(tuple(group), -1) for group in owned])


def _matrix(rows: np.ndarray, columns: np.ndarray) -> Matrix:
    width = int(columns.max()) + 1
    entries, entry = np.unique(rows.astype(np.int64) // LANES * width + columns, return_inverse=True)
    mask = zeros(len(entries))
    mask[entry, rows % LANES] = 1
    start = np.searchsorted(entries // width, np.arange(_blocks(rows.max() + 1) + 1))
    return Matrix(_indices(start), _indices(entries % width), mask)


def _blocks(count: int) -> int:
    return -(-int(count) // LANES)


def _indices(values: "np.ndarray | array[int]") -> np.ndarray:
    # Unsigned, so that numba leaves out its check for negative indices.
    return np.array(values, np.uint32)
