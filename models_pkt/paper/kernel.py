"""The likelihood of equation 10 and its gradient, compiled. `scheme` and `layout` define the terms.

Gates depend only on the context, and a log has about a dozen contexts, so they are tabulated once. A row
decays only when a prompt next touches it, by exp(Σ n log β) over the n updates of each context that it sat
through. A step therefore costs only as much as its prompt's features, whatever the size of θ.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from models_pkt.paper.lanes import (
    LANES,
    compiled,
    exp,
    inlined,
    larger,
    largest,
    load,
    log1p,
    spread,
    store,
    total,
)
from models_pkt.paper.layout import NO_CONTEXT, Grid, Matrix, Steps
from models_pkt.paper.scheme import ACQUISITION, GATE_COUNT, MIXTURE, RETENTION

# What the tape keeps of each chunk that a step touches.
THETA, DECAY, DIRECTION = range(3)
TAPED = 3
_CLOSED = -1e30  # the score of an answer that is not on offer


class Tables(NamedTuple):
    """The gates in each context, as `scheme` defines them. Each is (chunks, contexts, LANES)."""

    a: np.ndarray
    b: np.ndarray
    log_beta: np.ndarray


class Work(NamedTuple):
    """The kernel's working arrays, made once for a fit."""

    tables: Tables
    slopes: Tables  # the loss's gradient with respect to `tables`
    gates: np.ndarray  # (gates, chunks, contexts, LANES)
    theta: np.ndarray  # (chunks, LANES) as of each row's last touch
    adjoint: np.ndarray  # (chunks, LANES) the loss's gradient with respect to `theta`
    clock: np.ndarray  # (contexts,) updates so far
    row_clock: np.ndarray  # (rows, contexts) `clock` at each row's last touch
    row_live: np.ndarray  # (rows,) touched before; otherwise zero, with nothing to decay
    by_column: np.ndarray  # flat scratch, padded to whole vectors
    by_answer: np.ndarray
    tape: np.ndarray  # (touches of chunks, TAPED, LANES)
    tape_gap: np.ndarray  # (touches of rows, contexts)
    tape_live: np.ndarray  # (touches of rows,)
    tape_others: np.ndarray  # (steps, answer blocks, LANES) p(y' | y' ≠ y)
    tape_chance: np.ndarray  # (steps, 2) p and 1 − p


@inlined
def _add(array: np.ndarray, index: int, value: Any) -> None:
    store(array, index, load(array, index) + value)


@inlined
def _multiply(matrix: Matrix, vector: np.ndarray, out: np.ndarray) -> None:
    for block in range(len(matrix.start) - 1):
        entry, end = np.int64(matrix.start[block]), np.int64(matrix.start[block + 1])
        # Two sums, so that one addition need not wait for the one before.
        even = odd = spread(0.0)
        while entry + 1 < end:
            even += load(matrix.mask, entry) * vector[matrix.column[entry]]
            odd += load(matrix.mask, entry + 1) * vector[matrix.column[entry + 1]]
            entry += 2
        if entry < end:
            even += load(matrix.mask, entry) * vector[matrix.column[entry]]
        store(out, block, even + odd)


@inlined
def _clear(array: np.ndarray) -> None:
    for index in range(array.size // LANES):
        store(array, index, 0.0)


@compiled
def tabulate(grid: Grid, steps: Steps, work: Work, bias: np.ndarray, weights: np.ndarray) -> None:
    """Equations 7 to 9. `weights` is (chunks, gates, inputs, LANES)."""
    chunks, (contexts, inputs) = len(grid.chunk_block), steps.inputs.shape
    for chunk in range(chunks):
        for context in range(NO_CONTEXT + 1, contexts):
            cell = chunk * contexts + context
            for gate in range(len(bias)):
                logit = spread(bias[gate])
                for i in range(inputs):
                    logit += load(weights, (chunk * len(bias) + gate) * inputs + i) * steps.inputs[context, i]
                below, above = larger(0.0 - logit, 0.0), larger(logit, 0.0)
                tail = exp(0.0 - below - above)
                store(work.gates, gate * chunks * contexts + cell, exp(0.0 - below) / (1.0 + tail))
                if gate == RETENTION:
                    store(work.tables.log_beta, cell, 0.0 - below - log1p(tail))
            rate = load(work.gates, ACQUISITION * chunks * contexts + cell) * load(grid.multiplicity, chunk)
            moved = load(work.gates, MIXTURE * chunks * contexts + cell) * steps.mix[context, 2]
            store(work.tables.a, cell, rate * (steps.mix[context, 0] + moved))
            store(work.tables.b, cell, rate * (steps.mix[context, 1] - moved))
        store(work.gates, (RETENTION * chunks + chunk) * contexts + NO_CONTEXT, 1.0)


@compiled
def collect(grid: Grid, steps: Steps, work: Work, bias: np.ndarray, weights: np.ndarray) -> None:
    """Carry `work.slopes` back through `tabulate` into the two gradients given, and clear it."""
    chunks, (contexts, inputs) = len(grid.chunk_block), steps.inputs.shape
    _clear(weights)
    _clear(bias)
    gates = weights.shape[1]
    for chunk in range(chunks):
        for context in range(NO_CONTEXT + 1, contexts):
            cell = chunk * contexts + context
            alpha = load(work.gates, ACQUISITION * chunks * contexts + cell)
            beta = load(work.gates, RETENTION * chunks * contexts + cell)
            gamma = load(work.gates, MIXTURE * chunks * contexts + cell)
            d_a, d_b = load(work.slopes.a, cell), load(work.slopes.b, cell)
            d_moved = (d_a - d_b) * alpha * load(grid.multiplicity, chunk) * steps.mix[context, 2]
            d_logits = (
                (d_a * load(work.tables.a, cell) + d_b * load(work.tables.b, cell)) * (1.0 - alpha),
                load(work.slopes.log_beta, cell) * (1.0 - beta),
                d_moved * gamma * (1.0 - gamma),
            )
            for gate in range(min(gates, GATE_COUNT)):
                _add(bias, gate, d_logits[gate])
                for i in range(inputs):
                    _add(
                        weights,
                        (chunk * gates + gate) * inputs + i,
                        d_logits[gate] * steps.inputs[context, i],
                    )
            store(work.slopes.a, cell, 0.0)
            store(work.slopes.b, cell, 0.0)
            store(work.slopes.log_beta, cell, 0.0)


@inlined
def _read(grid: Grid, work: Work, prompt: int, taped: int, touch: int) -> None:
    """Bring the prompt's rows up to date, and leave every answer's score in `by_answer`."""
    contexts = len(work.clock)
    _clear(work.by_column)
    for position in range(grid.prompt_start[prompt], grid.prompt_start[prompt + 1]):
        row = grid.prompt_row[position]
        live = work.tape_live[touch] = work.row_live[row]
        for context in range(contexts):
            work.tape_gap[touch, context] = work.clock[context] - work.row_clock[row, context]
        for chunk in range(grid.row_start[row], grid.row_start[row + 1]):
            theta = spread(0.0)
            if live:
                exponent = spread(0.0)
                for context in range(NO_CONTEXT + 1, contexts):
                    exponent += (
                        load(work.tables.log_beta, chunk * contexts + context) * work.tape_gap[touch, context]
                    )
                decay = exp(exponent)
                theta = load(work.theta, chunk) * decay
                store(work.tape, taped + DECAY, decay)
                _add(work.by_column, grid.chunk_block[chunk], theta)
            store(work.tape, taped + THETA, theta)
            taped += TAPED
        touch += 1
    _multiply(grid.to_answers, work.by_column, work.by_answer)


@inlined
def _respond(grid: Grid, steps: Steps, work: Work, step: int, place: int) -> float:
    """Turn the scores in `by_answer` into p(y' | y' ≠ y), tape them, and return −log p(y)."""
    scores, others, blocks = work.by_answer, work.tape_others, work.tape_others.shape[1]
    own = scores[steps.answer[step]]
    first, last = steps.option_start[step], steps.option_start[step + 1]
    if first < last:
        for block in range(blocks):
            store(others, place * blocks + block, _CLOSED)
        for position in range(first, last):
            option = steps.option[position]
            others[place, option // LANES, option % LANES] = scores[option]
        for block in range(blocks):
            store(scores, block, load(others, place * blocks + block))
    else:
        for padding in range(grid.answer_count, len(scores)):
            scores[padding] = _CLOSED
    scores[steps.answer[step]] = _CLOSED

    tops, sums = spread(_CLOSED), spread(0.0)
    for block in range(blocks):
        tops = larger(tops, load(scores, block))
    top = largest(tops)
    for block in range(blocks):
        store(scores, block, exp(load(scores, block) - top))
        sums += load(scores, block)
    mass = total(sums)
    for block in range(blocks):
        store(scores, block, load(scores, block) * (np.float32(1) / mass))
        store(others, place * blocks + block, load(scores, block))

    lead = own - top
    small = math.exp(-abs(lead))
    mine, theirs = (np.float32(1), mass * small) if lead > 0 else (small, mass)
    work.tape_chance[place, 0], work.tape_chance[place, 1] = mine / (mine + theirs), theirs / (mine + theirs)
    return math.log(mine + theirs) - min(lead, 0.0) if steps.scored[step] else 0.0


@inlined
def _forward(
    grid: Grid, steps: Steps, work: Work, first: int, last: int, plain: bool
) -> tuple[float, int, int]:
    """Returns the loss, and where the tapes of chunks and of rows end."""
    contexts, betas = len(work.clock), RETENTION * len(grid.chunk_block) * len(work.clock)
    loss, taped, touch = 0.0, 0, 0
    for step in range(first, last):
        prompt, context, decay = steps.prompt[step], steps.context[step], steps.decay[step]
        _read(grid, work, prompt, taped, touch)
        loss += _respond(grid, steps, work, step, step - first)
        chance, rest = work.tape_chance[step - first, 0], work.tape_chance[step - first, 1]
        if context != NO_CONTEXT:
            if plain:
                _clear(work.by_answer)
            work.by_answer[steps.answer[step]] = -1
            _multiply(grid.to_columns, work.by_answer, work.by_column)
        work.clock[decay] += 1
        for position in range(grid.prompt_start[prompt], grid.prompt_start[prompt + 1]):
            row = grid.prompt_row[position]
            work.row_live[row] = True
            for other in range(contexts):
                work.row_clock[row, other] = work.clock[other]
            for chunk in range(grid.row_start[row], grid.row_start[row + 1]):
                cell = chunk * contexts + context
                direction = load(work.by_column, grid.chunk_block[chunk])
                rate = load(work.tables.a, cell) * chance + load(work.tables.b, cell) * rest
                kept = load(work.gates, betas + chunk * contexts + decay) * load(work.tape, taped + THETA)
                store(work.theta, chunk, kept + rate * direction)  # equation 2
                store(work.tape, taped + DIRECTION, direction)
                store(work.adjoint, chunk, 0.0)
                taped += TAPED
            touch += 1
    return loss, taped, touch


@inlined
def _undo_update(grid: Grid, steps: Steps, work: Work, step: int, place: int, taped: int) -> float:
    """Back through equation 2. Leaves the gradient for D in `by_column`, and returns that for p."""
    contexts, betas = len(work.clock), RETENTION * len(grid.chunk_block) * len(work.clock)
    prompt, context, decay = steps.prompt[step], steps.context[step], steps.decay[step]
    chance, rest = work.tape_chance[place, 0], work.tape_chance[place, 1]
    d_chance = spread(0.0)
    _clear(work.by_column)
    for position in range(grid.prompt_start[prompt], grid.prompt_start[prompt + 1]):
        row = grid.prompt_row[position]
        for chunk in range(grid.row_start[row], grid.row_start[row + 1]):
            cell, adjoint = chunk * contexts + context, load(work.adjoint, chunk)
            a, b = load(work.tables.a, cell), load(work.tables.b, cell)
            d_rate = adjoint * load(work.tape, taped + DIRECTION)
            _add(work.slopes.a, cell, d_rate * chance)
            _add(work.slopes.b, cell, d_rate * rest)
            d_chance += d_rate * (a - b)
            _add(work.by_column, grid.chunk_block[chunk], adjoint * (a * chance + b * rest))
            adjoint = adjoint * load(work.gates, betas + chunk * contexts + decay)
            _add(work.slopes.log_beta, chunk * contexts + decay, adjoint * load(work.tape, taped + THETA))
            store(work.adjoint, chunk, adjoint)
            taped += TAPED
    return total(d_chance)


@inlined
def _undo_read(grid: Grid, work: Work, prompt: int, taped: int, touch: int) -> None:
    """Back through `_read`, from the gradient for the scores in `by_answer`."""
    contexts = len(work.clock)
    _multiply(grid.to_columns, work.by_answer, work.by_column)
    for position in range(grid.prompt_start[prompt], grid.prompt_start[prompt + 1]):
        row = grid.prompt_row[position]
        for chunk in range(grid.row_start[row], grid.row_start[row + 1]):
            if work.tape_live[touch]:
                adjoint = load(work.adjoint, chunk) + load(work.by_column, grid.chunk_block[chunk])
                d_exponent = adjoint * load(work.tape, taped + THETA)
                for context in range(NO_CONTEXT + 1, contexts):
                    _add(
                        work.slopes.log_beta,
                        chunk * contexts + context,
                        d_exponent * work.tape_gap[touch, context],
                    )
                store(work.adjoint, chunk, adjoint * load(work.tape, taped + DECAY))
            taped += TAPED
        touch += 1


@inlined
def _backward(
    grid: Grid, steps: Steps, work: Work, first: int, last: int, plain: bool, taped: int, touch: int
) -> None:
    blocks = work.tape_others.shape[1]
    for step in range(last - 1, first - 1, -1):
        prompt, place = steps.prompt[step], step - first
        for position in range(grid.prompt_start[prompt], grid.prompt_start[prompt + 1]):
            row = grid.prompt_row[position]
            taped -= TAPED * (np.int64(grid.row_start[row + 1]) - np.int64(grid.row_start[row]))  # type: ignore[assignment]
            touch -= 1
        chance, rest = work.tape_chance[place, 0], work.tape_chance[place, 1]
        # The gradient for the log-odds of y: from the likelihood, then from the size of the update.
        d_odds = -rest if steps.scored[step] else np.float32(0)
        updated = steps.context[step] != NO_CONTEXT
        if updated:
            d_odds += _undo_update(grid, steps, work, step, place, taped) * chance * rest
        if updated and not plain:
            _multiply(grid.to_answers, work.by_column, work.by_answer)
        else:
            _clear(work.by_answer)
        means = spread(0.0)
        for block in range(blocks):
            means += load(work.tape_others, place * blocks + block) * load(work.by_answer, block)
        shift = total(means) + d_odds
        for block in range(blocks):
            others = load(work.tape_others, place * blocks + block)
            store(work.by_answer, block, others * (load(work.by_answer, block) - shift))
        work.by_answer[steps.answer[step]] = d_odds
        _undo_read(grid, work, prompt, taped, touch)


@compiled
def trace(
    grid: Grid, steps: Steps, work: Work, learners: np.ndarray, plain: bool, differentiate: bool
) -> float:
    """The summed −log likelihood of `learners`; its gradient is added to `work.slopes`. `plain` selects FG.

    A history longer than the tape is differentiated one tape at a time.
    """
    loss, window = 0.0, len(work.tape_chance)
    for learner in learners:
        for row in range(len(work.row_live)):
            work.row_live[row] = False
        for context in range(len(work.clock)):
            work.clock[context] = 0
        end = np.int64(steps.learner_start[learner + 1])
        for first in range(np.int64(steps.learner_start[learner]), end, window):
            last = min(first + window, end)
            part, taped, touch = _forward(grid, steps, work, first, last, plain)
            loss += part
            if differentiate:
                _backward(grid, steps, work, first, last, plain, taped, touch)
    return loss
