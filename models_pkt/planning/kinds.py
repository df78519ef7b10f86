"""Keeping a session to its shares of EX, MC and TP cards, while leaving the planner a choice."""

from collections.abc import Sequence

import numpy as np

from models_pkt.events import KINDS

# How many cards a kind may run ahead of its share, or fall behind it.
LEAD = 2  # chosen by judgement


def quotas(shares: Sequence[float], cards: int) -> np.ndarray:
    """Whole numbers of cards, by largest remainder."""
    exact = np.array(shares) * cards / sum(shares)
    whole = np.floor(exact).astype(int)
    whole[np.argsort(whole - exact, kind="stable")[: cards - whole.sum()]] += 1
    return whole


def open_kinds(shares: Sequence[float], cards: int, shown: Sequence[int]) -> np.ndarray:
    """A mask of the kinds that the next card may have, given those of the cards shown so far."""
    used, allowed = np.bincount(shown, minlength=len(KINDS)), quotas(shares, cards)
    return (used < allowed) & (used < allowed * (len(shown) + 1) / cards + LEAD)


def lagging_kinds(shares: Sequence[float], cards: int, shown: Sequence[int]) -> np.ndarray:
    """A mask of those that have fallen behind. Put off further, they would all come at the end."""
    used = np.bincount(shown, minlength=len(KINDS))
    return used + LEAD < quotas(shares, cards) * (len(shown) + 1) / cards


def readiest_kind(gains: np.ndarray, usual: np.ndarray) -> int:
    """The kind whose best card, of (items, kinds), most exceeds the (kinds,) usual gain of that kind.

    Each kind's quota is spent in any case, so a card costs the later one of its kind that it displaces.
    """
    return int((gains.max(axis=0) - usual).argmax())
