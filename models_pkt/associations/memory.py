"""What a learner has been through, as fading traces on the features that their cards touched.

The traces depend on no fitted number. A feature's weight is its gates times its traces' strengths, so
fitting needs no pass backwards through time.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from models_pkt.associations.layout import TEMPLATE_FACET, TEMPLATES, DeckLayout
from models_pkt.events import EX, MC, Observation
from models_pkt.facets import LEMMA

# What is left of a trace after one more card: a fleeting copy, a fading one and a lasting one.
RETENTION = np.array([0.4, 0.85, 1.0])
TRACES = ("seen", "recalled", "typed", "refuted", "guessed")
EXPERIENCES = ("EX shown", "TP shown", "MC right", "TP right", "wrong", "unmarked")
SHOWN, REVEALED, CHOSE_RIGHT, TYPED_RIGHT, WRONG, UNMARKED = range(len(EXPERIENCES))
# (experiences, traces)
LEAVES = np.array(
    [
        [1, 0, 0, 0, 0],
        [1, 0, 0, 0, 0],
        [0, 1, 0, 0, 0],
        [0, 1, 1, 0, 0],
        [0, 0, 0, 1, 0],
        [0, 0, 0, 0, 1],
    ],
    float,
)
GATE_SHAPE = (len(TEMPLATES), len(TRACES), len(RETENTION))

# A typed answer on a larger deck is weighed against its likely rivals and a sample of the other answers.
MOST_RIVALS = 96  # chosen by judgement
_RECENT = 32  # a third of MOST_RIVALS, which has three sources
_FEATURE = np.dtype([("template", np.intp), ("cue", np.intp), ("value", np.intp), ("clock", np.intp)])
_EVERY_TEMPLATE = np.arange(len(TEMPLATES))


class Recalled(NamedTuple):
    """Some features of a memory."""

    template: np.ndarray
    cue: np.ndarray
    value: np.ndarray
    traces: np.ndarray  # (features, traces, retention)


def strength(traces: np.ndarray) -> np.ndarray:
    """Each repetition adds less than the one before."""
    return np.log(1 + 2 * traces)


def contrast(layout: DeckLayout, answer: int, options: np.ndarray) -> np.ndarray:
    """(facets,) the share of the other options that differ from the answer. A choice tests nothing else."""
    differing = (layout.facets[options] != layout.facets[answer]).sum(axis=0)
    return differing / max(len(options) - 1, 1)


def experiences(event: Observation) -> Iterator[tuple[int, int]]:
    """What happened, and to which answer."""
    if event.response >= 0:
        right = CHOSE_RIGHT if event.kind == MC else TYPED_RIGHT
        yield (right if event.correct else WRONG) if event.judged else UNMARKED, event.response
    if event.revealed:
        yield SHOWN if event.kind == EX else REVEALED, event.answer


class TraceMemory:
    """One learner's traces on the features of a `layout`, and the `clock` by which they fade."""

    def __init__(self, layout: DeckLayout) -> None:
        self.layout = layout
        self.clock = 0  # cards begun
        self._lemmas_met: set[int] = set()
        self._recent: list[int] = []
        self._rows: dict[int, int] = {}
        self._features = np.zeros(256, _FEATURE)
        self._traces = np.zeros((256, *GATE_SHAPE[1:]))

    def add(self, event: Observation) -> None:
        self.clock += event.attempt == 1
        for experience, answer in experiences(event):
            rows = self._rows_for(event.prompt, answer)
            left = LEAVES[experience][:, None]
            if experience == CHOSE_RIGHT:
                left = left * contrast(self.layout, answer, event.options)[TEMPLATE_FACET, None, None]
            self._traces[rows] = self._faded(rows, self.clock) + left
            self._features["clock"][rows] = self.clock
            self._recent = [*self._recent[1 - _RECENT :], answer]
        if event.revealed or event.correct:
            self._lemmas_met.add(int(self.layout.facets[event.answer, LEMMA]))

    def recall(self, prompts: np.ndarray | int) -> Recalled:
        """The features that these prompts cue."""
        features = self._features[: len(self._rows)]
        cued = self.layout.cues[prompts].take(features["template"], axis=-1) == features["cue"]
        rows = np.flatnonzero(cued if cued.ndim == 1 else cued.any(axis=0))
        found = features.take(rows)
        return Recalled(found["template"], found["cue"], found["value"], self._faded(rows, self.clock))

    def has_met(self, answers: np.ndarray) -> np.ndarray:
        """Whether each answer's lemma has been shown, or answered right."""
        return np.isin(self.layout.facets[answers, LEMMA], list(self._lemmas_met))

    def head_start(self, answer: int, options: np.ndarray) -> np.ndarray:
        """Added to the scores of typed answers: a word once met is no harder for being in a large deck."""
        lemma = self.layout.facets[answer, LEMMA]
        return (self.layout.facets[options, LEMMA] == lemma) * (
            self.layout.crowding * (lemma in self._lemmas_met)
        )

    def rivals(self, needed: list[int], options: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A bounded list of answers that stands for `options`, and the log of how many each stands for.

        `needed` starts with the true answer.
        """
        if len(options) <= MOST_RIVALS:
            return options, np.zeros(len(options))
        likely = np.unique([*needed, *self._recent, *self.layout.with_lemma_of(needed[0])[:_RECENT]])
        sample = np.setdiff1d(options[:: len(options) // _RECENT], likely)
        share = np.log((len(options) - len(likely)) / max(len(sample), 1))
        return np.concatenate([likely, sample]), np.repeat([0, share], [len(likely), len(sample)])

    def _faded(self, rows: np.ndarray, clock: int) -> np.ndarray:
        age = clock - self._features["clock"].take(rows)
        return self._traces.take(rows, axis=0) * RETENTION ** age[:, None, None]

    def _rows_for(self, prompt: int, answer: int) -> np.ndarray:
        cues, values = self.layout.cues[prompt], self.layout.facets[answer].take(TEMPLATE_FACET)
        keys = (cues * self.layout.value_count + values).tolist()
        rows = np.array([self._rows.setdefault(key, len(self._rows)) for key in keys])
        if len(self._rows) > len(self._features):
            self._features = np.concatenate([self._features, np.zeros_like(self._features)])
            self._traces = np.concatenate([self._traces, np.zeros_like(self._traces)])
        for name, column in (("template", _EVERY_TEMPLATE), ("cue", cues), ("value", values)):
            self._features[name][rows] = column
        return rows
