"""Some learners' responses, laid out as arrays for fitting."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from models_pkt.associations.layout import TEMPLATE_IS_HABIT, DeckLayout
from models_pkt.associations.memory import GATE_SHAPE, MOST_RIVALS, Recalled, TraceMemory, strength
from models_pkt.associations.parameters import context_of
from models_pkt.associations.question import ScoredQuestion, question_of
from models_pkt.events import EX, Observation, Observations

T = TypeVar("T")

# Building a block, and each pass over one, need working arrays in proportion to its rows: about 50 MB here.
BLOCK_ROWS = 2**14


class ResponseBlock(NamedTuple):
    """Consecutive responses, as arrays.

    A *row* is one option of one question. A *slot* is a sum of weights that several rows may share.
    """

    evidence: sparse.csr_array  # (slots, gates)
    slots: np.ndarray  # (rows, remembered parts)
    agrees: np.ndarray  # (rows, facets)
    hunches: sparse.csr_array  # (rows, starting weights)
    offset: np.ndarray  # (rows,)
    question: np.ndarray  # (rows,)
    rows_of: sparse.csr_array  # (questions, rows)
    context: np.ndarray  # (questions, contexts)
    named: np.ndarray  # (questions,) the row of the response, or of the true answer where it was `missed`
    missed: np.ndarray  # (questions,) an error that names no answer of the deck
    guess: np.ndarray  # (questions,) one over the number of options
    learner: np.ndarray  # (questions,) counted from the block's first


class ResponseBatch(NamedTuple):
    """Some learners' responses.

    Attributes:
        groups: Each is one block of whole learners, or the several blocks of one learner with a long history.
        learners, responses: How many in all.
    """

    groups: list[list[ResponseBlock]]
    learners: int
    responses: int


class _Asked(NamedTuple):
    """One response, with what its learner's memory held just before."""

    learner: int
    event: Observation
    question: ScoredQuestion
    recalled: Recalled
    context: tuple[float, ...]


def batch_of(layout: DeckLayout, learners: Sequence[Observations]) -> ResponseBatch:
    def rows(history: Observations) -> int:
        return sum(min(len(event.options), MOST_RIVALS) for event in history if event.kind != EX)

    groups = []
    for together in _packed(learners, rows):
        asked = (each for learner, own in enumerate(together) for each in _replay(layout, learner, own))
        parts = (
            _packed(asked, lambda each: len(each.question.options)) if len(together) == 1 else [list(asked)]
        )
        groups.append([_block(layout, part) for part in parts])
    return ResponseBatch(groups, len(learners), sum(len(block.named) for group in groups for block in group))


def _packed(items: Iterable[T], rows: Callable[[T], int]) -> Iterator[list[T]]:
    """Runs of items that fill a block. An item that is larger stands alone."""
    run: list[T] = []
    filled = 0
    for item in items:
        if filled + (size := rows(item)) > BLOCK_ROWS and run:
            yield run
            run, filled = [], 0
        run.append(item)
        filled += size
    yield run


def _block(layout: DeckLayout, asked: list[_Asked]) -> ResponseBlock:
    learner, events, questions, recalled, contexts = zip(*asked, strict=True)
    sizes = np.array([len(question.options) for question in questions])
    question = np.repeat(np.arange(len(sizes)), sizes)
    options = np.concatenate([question.options for question in questions])
    prompts = np.array([event.prompt for event in events])[question]
    values, rows = layout.facets[options], np.arange(len(options))

    keys = (question[:, None] * layout.value_count + values)[:, :, None] * 2 + [0, 1]
    evidence, slots = _evidence(layout, recalled, keys.reshape(len(options), -1))
    hunches = layout.hunches(prompts, options[:, None])[:, 0]
    row, column = np.nonzero(hunches)
    return ResponseBlock(
        evidence=evidence,
        slots=slots,
        agrees=(values == layout.facets[layout.answer_of[prompts]]).astype(np.float32),
        hunches=_ones(row, hunches[row, column], (len(rows), layout.hunch_count)),
        offset=np.concatenate([question.offset for question in questions], dtype=np.float32),
        question=question,
        rows_of=_ones(question, rows, (len(sizes), len(rows))),
        context=np.array(contexts, np.float32),
        named=np.cumsum(sizes) - sizes + [question.named for question in questions],
        missed=np.array([event.response < 0 for event in events]),
        guess=np.array([1 / len(event.options) for event in events], np.float32),
        learner=np.array(learner),
    )


def _replay(layout: DeckLayout, learner: int, history: Observations) -> Iterator[_Asked]:
    memory = TraceMemory(layout)
    for event in history:
        if event.kind != EX:
            context = context_of(event.kind, event.quiz, event.attempt > 1, memory.clock)
            question, recalled = question_of(memory, event), memory.recall(event.prompt)
            offered = np.zeros(layout.value_count, bool)
            offered[layout.facets[question.options]] = True
            bearing = offered[recalled.value]
            yield _Asked(
                learner, event, question, Recalled(*(column[bearing] for column in recalled)), context
            )
        memory.add(event)


def _evidence(
    layout: DeckLayout, recalled: Sequence[Recalled], wanted: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray]:
    """Slots are keyed by question, value and whether they hold habit."""
    question = np.repeat(np.arange(len(recalled)), [len(features.value) for features in recalled])
    template, _, value, traces = map(np.concatenate, zip(*recalled, strict=True))
    keys = (question * layout.value_count + value) * 2 + TEMPLATE_IS_HABIT[template]
    known, slots = np.unique(wanted, return_inverse=True)
    slot = np.searchsorted(known, keys)
    per_template = GATE_SHAPE[1] * GATE_SHAPE[2]
    traces = traces.reshape(-1, per_template)
    feature, gate = np.nonzero(traces > 1e-4)
    places = slot[feature].astype(np.int32), (template[feature] * per_template + gate).astype(np.int32)
    shape = len(known), GATE_SHAPE[0] * per_template
    evidence = sparse.csr_array((strength(traces[feature, gate]).astype(np.float32), places), shape)
    return evidence, slots.reshape(wanted.shape).astype(np.int32)


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape)
