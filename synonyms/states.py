"""How well a learner knows each word, from the levels of their responses."""

from collections.abc import Iterable, Sequence

from cards.steps import Turn
from scoring.verdict import ACCEPTED

UNKNOWN, PARTIAL, KNOWN = STATES = ("unknown", "partial", "known")


def scored_by_word(turns: Iterable[Turn]) -> dict[int, list[Turn]]:
    """By item. Responses that are still waiting for a score are left out."""
    words: dict[int, list[Turn]] = {}
    for turn in turns:
        if turn.level:
            words.setdefault(turn.item, []).append(turn)
    return words


def state_after(scored: Sequence[Turn]) -> str:
    """A high-constraint sentence can give the meaning away, so one success there counts as partial."""
    last, level = scored[-1], scored[-1].level or 1
    accepted_before = len(scored) > 1 and scored[-2].outcome.is_right
    if last.outcome.is_right and (accepted_before or (level > ACCEPTED and last.context != "high")):
        return KNOWN
    return PARTIAL if level > 1 or accepted_before else UNKNOWN


def states_along(scored: Sequence[Turn]) -> list[str]:
    """The state after each."""
    return [state_after(scored[max(end - 2, 0) : end]) for end in range(1, len(scored) + 1)]
