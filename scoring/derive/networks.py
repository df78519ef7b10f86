"""Train networks.npz on WordNet's relations.

python -m scoring.derive.networks        (after scoring.derive.words; needs torch)
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from scipy import sparse
from torch.nn.functional import cross_entropy, dropout, softplus
from tqdm import trange

from scoring.derive.relations import familiarity, related_pairs
from scoring.derive.words import DIMENSIONS
from scoring.lexicon.networks import PATH, RELATIONS, relation_scores, specialise
from scoring.lexicon.vectors import read_table
from scoring.lexicon.wordnet import DATA

HIDDEN = 512  # chosen by judgement; the bundled file was made with it
BATCH = 512  # chosen by judgement; the bundled file was made with it
TEMPERATURE = 0.07  # the usual one for a contrastive loss
Weights = dict[str, torch.Tensor]


class RelatedWords:
    """Pairs of words in each relation, and unrelated ones, to draw training batches from."""

    def __init__(self, words: list[str], vectors: np.ndarray) -> None:
        self._vectors = torch.from_numpy(vectors)
        self._rng = np.random.default_rng(0)
        chances = familiarity(words)
        strangers = self._rng.choice(len(words), (2, 1_000_000), p=chances / chances.sum())
        self._pairs = related_pairs(words)
        self._pairs["unrelated"] = sparse.coo_array((np.ones(strangers.shape[1]), tuple(strangers)))
        self._totals = {name: np.cumsum(pairs.data, dtype=float) for name, pairs in self._pairs.items()}

    def draw(self, counts: dict[str, int]) -> tuple[torch.Tensor, torch.Tensor]:
        ends = []
        for name, count in counts.items():
            at = np.searchsorted(self._totals[name], self._rng.random(count) * self._totals[name][-1])
            ends.append([self._pairs[name].row[at], self._pairs[name].col[at]])
        one, other = self._vectors[np.hstack(ends)]
        return one, other


def _layers(**shapes: tuple[int, int]) -> Weights:
    weights: Weights = {}
    for name, (inputs, outputs) in shapes.items():
        # A square layer starts by changing nothing, so training begins from the embedding's own similarity.
        start = torch.eye(inputs) if inputs == outputs else torch.randn(inputs, outputs) * 0.3 / inputs**0.5
        weights |= {f"{name}.weight": start, f"{name}.bias": torch.zeros(outputs)}
    return weights


def _train(weights: Weights, loss: Callable[[], torch.Tensor], steps: int) -> dict[str, np.ndarray]:
    optimiser = torch.optim.AdamW([w.requires_grad_() for w in weights.values()], weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.1)
    for _ in trange(steps, mininterval=10):
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()
    return {name: weight.detach().numpy().astype(np.float16) for name, weight in weights.items()}


def train_specialiser(examples: RelatedWords, steps: int = 900) -> dict[str, np.ndarray]:
    """Each word must pick its partner out of the batch, and keep its distance from an antonym."""
    weights = _layers(direct=(DIMENSIONS, DIMENSIONS), hidden=(DIMENSIONS, HIDDEN), out=(HIDDEN, DIMENSIONS))
    counts = {"synonym": BATCH * 3 // 4, "broader": BATCH // 4, "antonym": BATCH // 4}

    def loss() -> torch.Tensor:
        one, other = (specialise(weights, side, partial(dropout, p=0.05)) for side in examples.draw(counts))
        logits = one[:BATCH] @ other[:BATCH].T / TEMPERATURE
        repelled = softplus(((one[BATCH:] * other[BATCH:]).sum(-1) - 0.1) / TEMPERATURE)
        return cross_entropy(logits, torch.arange(BATCH)) + 0.5 * repelled.mean()

    return _train(weights, loss, steps)


def train_classifier(examples: RelatedWords, steps: int = 1500) -> dict[str, np.ndarray]:
    side = (DIMENSIONS, HIDDEN // 2)
    weights = _layers(
        word=(DIMENSIONS, DIMENSIONS), product=side, gap=side, relation=(side[1], len(RELATIONS))
    )
    counts = dict(zip(RELATIONS, (160, 80, 60, 100, 50, 62), strict=True))
    labels = torch.repeat_interleave(torch.tensor(list(counts.values())))

    def loss() -> torch.Tensor:
        return cross_entropy(
            relation_scores(weights, *examples.draw(counts), partial(dropout, p=0.1)), labels
        )

    return _train(weights, loss, steps)


def main() -> None:
    torch.manual_seed(0)
    rows, vectors = read_table(DATA / "words.npz")
    examples = RelatedWords(list(rows), vectors)
    np.savez_compressed(PATH, allow_pickle=False, **train_specialiser(examples), **train_classifier(examples))


if __name__ == "__main__":
    main()
