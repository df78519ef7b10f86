"""The likelihood of whole learners, with each one's type summed out, and its gradient."""

import numpy as np
from scipy.special import expit

from models_pkt.associations.batch import ResponseBatch, ResponseBlock
from models_pkt.associations.parameters import (
    HUNCH,
    LAPSE,
    NEUTRAL,
    PARTS,
    REMEMBERED,
    TRAITS,
    AssociationParameters,
)
from models_pkt.numeric import softmax

# Scores are clipped where single precision would overflow. No sensible fit comes near.
_LARGEST_SCORE = 60


def loss_and_gradient(
    parameters: AssociationParameters, batch: ResponseBatch
) -> tuple[float, AssociationParameters]:
    """In nats, summed over the batch."""
    shares = softmax(parameters.shares.astype(float))
    loss, gradient = 0.0, AssociationParameters(*(np.zeros(part.shape) for part in parameters))
    for block, *others in batch.groups:
        first = _BlockPass(parameters, block)
        joint = np.log(shares) + first.log_likelihoods()
        for other in others:
            joint += _BlockPass(parameters, other).log_likelihoods()
        best = joint.max(axis=1, keepdims=True)
        posterior = np.exp(joint - best)
        loss -= (best[:, 0] + np.log(posterior.sum(axis=1))).sum()
        posterior /= posterior.sum(axis=1, keepdims=True)

        gradient.shares[:] += (shares - posterior).sum(axis=0)
        first.add_gradient(posterior, gradient)
        for other in others:  # worked out again: keeping every pass would undo what blocks save
            _BlockPass(parameters, other).add_gradient(posterior, gradient)
    return float(loss), gradient


class _BlockPass:
    """The likelihood of one block. Arrays with two axes are (rows or questions, types) unless named."""

    def __init__(self, parameters: AssociationParameters, block: ResponseBlock) -> None:
        self.block = block
        remembered = (block.evidence @ parameters.gates.ravel()).take(block.slots)
        self.parts = np.column_stack([remembered, block.agrees, block.hunches @ parameters.hunches])
        by_question = NEUTRAL + block.context @ parameters.context
        self.by_type = TRAITS @ parameters.loadings
        self.gains = by_question[:, :PARTS].take(block.question, axis=0)

        scores = self.parts @ self.by_type[:, :PARTS].T
        scores += (np.einsum("rp,rp->r", self.parts, self.gains) + block.offset)[:, None]
        self.odds = np.exp(scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE, out=scores), out=scores)
        self.total = block.rows_of @ self.odds
        self.attentive = self.odds[block.named] / self.total
        self.lapse = expit(by_question[:, LAPSE, None] + self.by_type[:, LAPSE])
        named = (1 - self.lapse) * self.attentive + self.lapse * block.guess[:, None]
        self.likelihood = np.where(block.missed[:, None], 1 - named, named) + 1e-9

    def log_likelihoods(self) -> np.ndarray:
        """(learners, types)"""
        first = np.flatnonzero(np.diff(self.block.learner, prepend=-1))
        return np.add.reduceat(np.log(self.likelihood, dtype=float), first)

    def add_gradient(self, posterior: np.ndarray, to: AssociationParameters) -> None:
        """`posterior` is (learners, types)."""
        block, parts, lapse, attentive = self.block, self.parts, self.lapse, self.attentive
        # The floor keeps products out of the subnormal range, where arithmetic is many times slower.
        weight = posterior.clip(min=1e-12).astype(np.float32)[block.learner]
        d_named = np.where(block.missed[:, None], weight, -weight) / self.likelihood
        d_lapse = d_named * (block.guess[:, None] - attentive) * lapse * (1 - lapse)
        d_chosen = d_named * (1 - lapse) * attentive
        d_scores = self.odds * (-d_chosen / self.total).take(block.question, axis=0)
        d_scores[block.named] += d_chosen
        d_shared = d_scores @ np.ones((len(TRAITS), 1), np.float32)
        d_parts = d_shared * self.gains + d_scores @ self.by_type[:, :PARTS]
        d_slots = np.bincount(block.slots.ravel(), d_parts[:, REMEMBERED].ravel(), block.evidence.shape[0])
        d_dials = np.column_stack([block.rows_of @ (d_shared * parts), d_lapse.sum(axis=1)])

        to.gates[:] += (d_slots.astype(np.float32) @ block.evidence).reshape(to.gates.shape)
        to.context[:] += block.context.T @ d_dials
        to.loadings[:] += TRAITS.T @ np.column_stack([d_scores.T @ parts, d_lapse.sum(axis=0)])
        to.hunches[:] += d_parts[:, HUNCH] @ block.hunches
