from collections.abc import Sequence

import numpy as np

from scoring.lexicon.text import plain
from scoring.pairs import Labelled


def target_numbers(labels: Sequence[Labelled]) -> np.ndarray:
    """A number for each label's target, counting from zero in a shuffled but repeatable order."""
    targets, numbers = np.unique([plain(label.pair.target) for label in labels], return_inverse=True)
    return np.random.default_rng(0).permutation(len(targets))[numbers]


def held_out(labels: Sequence[Labelled], folds: int) -> list[np.ndarray]:
    """A mask for each fold. A target's labels stay together, so every word tested is a new one."""
    fold = target_numbers(labels) % folds
    return [fold == each for each in np.unique(fold)]
