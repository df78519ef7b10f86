"""How a group of learners did, measured in the same way on real and simulated ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_pkt.events import MC, TP, Observations

BLOCK = 7  # cards: a fifth of the paper's 35


class Profile(NamedTuple):
    """A group's `quiz` scores, and how many training cards they were `asked` and got `right`."""

    quiz: np.ndarray  # each learner's number of right answers
    # (kinds, blocks of training cards), of first attempts
    right: np.ndarray
    asked: np.ndarray

    def accuracy_by_block(self, kind: int) -> np.ndarray:
        return self.right[kind] / np.where(self.asked[kind], self.asked[kind], np.nan)

    def summary(self) -> dict[str, float]:
        accuracy = self.right.sum(axis=1) / self.asked.sum(axis=1).clip(min=1)
        return {
            "quiz_mean": float(self.quiz.mean()),
            "quiz_deviation": float(self.quiz.std(ddof=1)),
            "zeros": float((self.quiz == 0).mean()),
            "mc_accuracy": float(accuracy[MC]),
            "tp_accuracy": float(accuracy[TP]),
        }


def quiz_score(history: Observations) -> int:
    return sum(event.quiz and event.correct for event in history)


def profile_of(learners: Sequence[Observations]) -> Profile:
    firsts = [[event for event in each if event.attempt == 1 and not event.quiz] for each in learners]
    right, asked = np.zeros((2, TP + 1, -(-max(map(len, firsts)) // BLOCK)))
    for events in firsts:
        for card, event in enumerate(events):
            right[event.kind, card // BLOCK] += event.correct
            asked[event.kind, card // BLOCK] += 1
    return Profile(np.array([quiz_score(history) for history in learners]), right, asked)
