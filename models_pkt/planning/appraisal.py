"""The expected gain of every card that could come next."""

from typing import NamedTuple

import numpy as np

from models_pkt.associations.memory import CHOSE_RIGHT, REVEALED, SHOWN, TYPED_RIGHT
from models_pkt.events import EX, KINDS, MC, TP
from models_pkt.planning.outlook import Outlook

DISTRACTOR_STYLES = ("unlike the answer", "least tempting", "most tempting", "most useful to rule out")


class FeedbackRules(NamedTuple):
    """A protocol's feedback: the number of `options`, and the chances of a retry and of a reveal."""

    options: int
    retry_chance: float
    reveal_chance: float
    choice_reveal_chance: float


class Appraisal(NamedTuple):
    """What each card that could come next is expected to do."""

    gain: np.ndarray  # (items, kinds) in knowledge
    chance_right: np.ndarray  # (items, kinds)
    by_template: np.ndarray  # (items, templates) the gain from seeing the answer
    distractors: np.ndarray  # (items, n) the best set, as options of the outlook; n may be 0
    style: np.ndarray  # (items,) of DISTRACTOR_STYLES


def appraise(outlook: Outlook, rules: FeedbackRules, allowed: np.ndarray) -> Appraisal:
    """`allowed` is (items, options): those that may be distractors, at least `rules.options - 1` in a row."""
    items = np.arange(len(outlook.true))
    gain, chance = np.zeros((2, len(items), len(KINDS)))
    by_template, refuted = outlook.gain_if_true(SHOWN)[:, 0], outlook.gain_if_refuted()
    revealed, typed_right = (outlook.gain_if_true(each).sum(axis=(1, 2)) for each in (REVEALED, TYPED_RIGHT))
    gain[:, EX] = by_template.sum(axis=1)

    typed = outlook.responses(TP)
    right = chance[:, TP] = typed[items, outlook.true]
    gain[:, TP] = (
        right * typed_right + (typed * refuted).sum(axis=1) + (1 - right) * rules.reveal_chance * revealed
    )

    sets = _distractor_sets(outlook, typed, refuted, allowed, rules.options - 1)
    by_set, right = _choice_gains(outlook, sets, refuted, revealed, rules)
    style = by_set.argmax(axis=1)
    gain[:, MC], chance[:, MC] = by_set[items, style], right[items, style]
    return Appraisal(gain, chance, by_template, sets[items, style], style)


def _distractor_sets(
    outlook: Outlook, typed: np.ndarray, refuted: np.ndarray, allowed: np.ndarray, count: int
) -> np.ndarray:
    """(items, styles, count)"""
    unlike = (outlook.values[outlook.true, None] != outlook.values).sum(axis=2)
    merits = np.stack([unlike - typed, -typed, typed, typed * refuted], axis=1)
    return np.argsort(np.where(allowed[:, None], -merits, np.inf), kind="stable")[..., :count]


def _choice_gains(
    outlook: Outlook, sets: np.ndarray, refuted: np.ndarray, revealed: np.ndarray, rules: FeedbackRules
) -> tuple[np.ndarray, np.ndarray]:
    """(items, styles) the gain, and the chance of a right first attempt. It looks one retry ahead."""
    true = np.broadcast_to(outlook.true[:, None, None], (*sets.shape[:2], 1))
    chances = outlook.responses(MC, np.concatenate([true, sets], axis=2))
    first, wrong = chances[..., 0], chances[..., 1:]
    retry_chance = rules.retry_chance * (sets.shape[2] > 1)
    right = first + retry_chance * first * (wrong / (1 - wrong).clip(min=1e-6)).sum(axis=2)
    contrast = (outlook.values[sets] != outlook.values[true]).sum(axis=2) / max(sets.shape[2], 1)
    from_errors = (wrong * np.take_along_axis(refuted[:, None], sets, axis=2)).sum(axis=2)
    from_reveal = (1 - right) * rules.choice_reveal_chance * revealed[:, None]
    return right * outlook.gain_if_true(CHOSE_RIGHT, contrast).sum(axis=2) + from_errors + from_reveal, first
