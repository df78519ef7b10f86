"""The features of section 5.2.

Each is a pair (footnote 11 of the paper): a *cue* in the prompt, such as the suffix "ilá", and a *target*
in the answer, such as the morpheme FUT. It fires for (x, y) when x has the cue and y has the target, so
three short lists describe every feature vector and nothing is stored for each pair of items.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from models_pkt.errors import ModelError
from models_pkt.lexicon import Lexicon, fold

AFFIXES = tuple(f"{side}{length}" for side in ("prefix", "suffix") for length in (1, 2, 3, 4))
MORPHEME = "morpheme"
TEMPLATES = ("phrase", "word", MORPHEME, *AFFIXES, *(f"{affix}-{MORPHEME}" for affix in AFFIXES))

# Past this many, a deck keeps only the features that fire for some prompt with its true answer.
MOST_COMPLETE_FEATURES = 40_000  # chosen by judgement
MOST_FEATURES = 1_000_000  # chosen by judgement, to bound memory
# Word pairs grow with the square of the length, and a long text is not learned word by word.
MOST_WORDS = 6  # chosen by judgement


class Unit(NamedTuple):
    """A part of a phrase that can be a cue or a target: its `level` and its `text`."""

    level: str  # "phrase", "word", one of AFFIXES, or for a target "morpheme"
    text: str

    def __str__(self) -> str:
        if self.level.startswith("prefix"):
            return f"{self.text}-"
        return f"-{self.text}" if self.level.startswith("suffix") else self.text


@dataclass(frozen=True, eq=False)
class Ragged:
    """Lists of numbers laid end to end: list i is `values[start[i]:start[i + 1]]`."""

    start: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, lists: Iterable[Sequence[int]]) -> "Ragged":
        lists = list(lists)
        start = np.cumsum([0, *map(len, lists)], dtype=np.int32)
        return cls(start, np.fromiter(chain.from_iterable(lists), np.int32, start[-1]))

    def __len__(self) -> int:
        return len(self.start) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.values[self.start[index] : self.start[index + 1]]

    @cached_property
    def owner(self) -> np.ndarray:
        """The list that each value belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.start))


@dataclass(frozen=True, eq=False)
class Features:
    """A deck's features: their cues and targets, and which of those each prompt and answer has.

    They are numbered cue by cue: those of cue c run from `cue_start[c]` to `cue_start[c + 1]`.
    """

    cues: tuple[Unit, ...]
    targets: tuple[Unit, ...]
    prompt_cues: Ragged
    answer_targets: Ragged
    cue_start: np.ndarray
    cue: np.ndarray  # (features,)
    target: np.ndarray  # (features,)
    template: np.ndarray  # (features,) positions in TEMPLATES
    complete: bool

    def __len__(self) -> int:
        return len(self.target)

    def of_prompt(self, prompt: int) -> np.ndarray:
        """The features that fire for this prompt with some answer."""
        start = self.cue_start
        return np.concatenate([np.arange(start[cue], start[cue + 1]) for cue in self.prompt_cues[prompt]])

    def of_pair(self, prompt: int, answer: int) -> np.ndarray:
        """Where φ(x, y) is 1."""
        features = self.of_prompt(prompt)
        return features[np.isin(self.target[features], self.answer_targets[answer])]

    def scores(self, weights: np.ndarray, prompt: int) -> np.ndarray:
        """θ·φ(x, y) for every answer y."""
        features = self.of_prompt(prompt)
        by_target = np.bincount(self.target[features], weights[features], len(self.targets))
        return np.add.reduceat(by_target[self.answer_targets.values], self.answer_targets.start[:-1])

    def describe(self, feature: int) -> str:
        cue, target = self.cues[self.cue[feature]], self.targets[self.target[feature]]
        return f"{TEMPLATES[self.template[feature]]}: {cue} → {target}"


@lru_cache(maxsize=8)
def features_of(deck: Lexicon) -> Features:
    """Saved models number their weights by this function, so a change here needs a new file version."""
    cues, prompt_cues = _number(_units(item.prompt) for item in deck.items)
    targets, answer_targets = _number(
        [*_units(answer), *(Unit(MORPHEME, tag) for tag in tags)]
        for answer, tags in zip(deck.answers, deck.answer_tags, strict=True)
    )

    cue_count, target_count = (Counter(unit.level for unit in units) for units in (cues, targets))
    possible = sum(n * target_count[t] for c, n in cue_count.items() for t in target_count if _pairs(c, t))
    complete = possible <= MOST_COMPLETE_FEATURES
    if complete:
        rows = [[t for t, target in enumerate(targets) if _pairs(cue.level, target.level)] for cue in cues]
    else:
        attested: list[set[int]] = [set() for _ in cues]
        for own_cues, answer in zip(prompt_cues, deck.answer_of, strict=True):
            for c in own_cues:
                attested[c].update(
                    t for t in answer_targets[answer] if _pairs(cues[c].level, targets[t].level)
                )
        rows = [sorted(row) for row in attested]
    table = Ragged.of(rows)
    if len(table.values) > MOST_FEATURES:
        raise ModelError(
            f"This deck has {len(table.values):,} features, and a knowledge model holds at most "
            f"{MOST_FEATURES:,}. Split it into smaller decks."
        )
    template = [
        _template(cue.level, targets[t].level) for cue, row in zip(cues, rows, strict=True) for t in row
    ]
    return Features(
        cues=cues,
        targets=targets,
        prompt_cues=Ragged.of(prompt_cues),
        answer_targets=Ragged.of(answer_targets),
        cue_start=table.start,
        cue=table.owner,
        target=table.values,
        template=np.array(template, np.int32),
        complete=complete,
    )


def _units(phrase: str) -> list[Unit]:
    words = fold(phrase).split()[:MOST_WORDS]
    units = [Unit("phrase", phrase), *(Unit("word", word) for word in words)]
    for length in (1, 2, 3, 4):
        units += [Unit(f"prefix{length}", word[:length]) for word in words]
        units += [Unit(f"suffix{length}", word[-length:]) for word in words]
    return list(dict.fromkeys(units))


def _number(lists: Iterable[list[Unit]]) -> tuple[tuple[Unit, ...], list[list[int]]]:
    ids: dict[Unit, int] = {}
    numbered = [sorted(ids.setdefault(unit, len(ids)) for unit in units) for units in lists]
    return tuple(ids), numbered


def _pairs(cue_level: str, target_level: str) -> bool:
    return cue_level == target_level or (target_level == MORPHEME and cue_level != "phrase")


@lru_cache
def _template(cue_level: str, target_level: str) -> int:
    if target_level != MORPHEME:
        return TEMPLATES.index(cue_level)
    return TEMPLATES.index(MORPHEME if cue_level == "word" else f"{cue_level}-{MORPHEME}")
