"""What a fit's gates say about acquisition and forgetting."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from models_pkt.model import Gate

_EXPERIENCES = {
    "EX shown": "seeing an example",
    "TP shown": "being shown a missed answer",
    "MC right": "choosing the right option",
    "TP right": "typing the right answer",
    "MC wrong": "choosing a wrong option",
    "TP wrong": "typing a wrong answer",
    "wrong": "a wrong answer",
    "unmarked": "an answer without feedback",
}
_LEVELS = 5  # shades, as many as the style sheet has
# A half-life beyond this outlasts the sessions that could have measured it; chosen by judgement.
_LASTING = 100


class GateTable(NamedTuple):
    """One gate's values, by feature template and kind of experience.

    Attributes:
        columns: The experiences.
        rows: Each template, and its values with their shades.
    """

    title: str
    columns: list[str]
    rows: list[tuple[str, list[tuple[float, int]]]]


def read_gates(stored: Sequence[Sequence[Any]]) -> dict[str, Any]:
    """Sentences and tables, from the list of `Gate` that a fit keeps."""
    gates = [Gate(*gate) for gate in stored]
    if not any(gate.acquisition for gate in gates):
        return {}
    largest = max(abs(gate.acquisition) for gate in gates)
    return {
        "sentences": _sentences(gates),
        "tables": [
            _table(
                "Acquisition: how far one experience moves a weight", gates, lambda g: g.acquisition, largest
            ),
            _table("Retention: the share of it that is left a card later", gates, lambda g: g.retention, 1),
        ],
    }


def _sentences(gates: list[Gate]) -> list[str]:
    by_template = _grouped(gates, lambda g: g.template)
    moves = {name: _acquisition(own) for name, own in _grouped(gates, lambda g: g.experience).items()}
    sentences = []
    least, most = _ends(moves)
    if least != most:
        sentences.append(
            f"Weights move most after {_in_words(most)} ({moves[most]:.2f} on average), "
            f"and least after {_in_words(least)} ({moves[least]:.2f})."
        )
    rates = {name: _acquisition(own) for name, own in by_template.items()}
    least, most = _ends(rates)
    if least == most:
        return [*sentences, f"All features are learned at one rate, {rates[most]:.2f}, and {_fading(gates)}."]
    sentences.append(
        f"The features learned fastest are “{most}” ({rates[most]:.2f}), "
        f"and the slowest “{least}” ({rates[least]:.2f})."
    )
    # Retention says little about a template that hardly learns.
    learning = {name: own for name, own in by_template.items() if rates[name] >= rates[most] / 3}
    fleeting, lasting = _ends({name: _retention(own) for name, own in learning.items()})
    sentences.append(f"Over all features, {_fading(gates)}.")
    if fleeting != lasting:
        sentences.append(
            f"Of those that learn much, “{fleeting}” fades fastest "
            f"({_retention(learning[fleeting]):.0%} is left a card later), "
            f"and “{lasting}” lasts longest ({_retention(learning[lasting]):.0%})."
        )
    return sentences


def _fading(gates: list[Gate]) -> str:
    kept = _retention(gates)
    if kept >= 0.5 ** (1 / _LASTING):
        return "what is learned hardly fades within a session"
    half_life = math.log(0.5) / math.log(max(kept, 1e-9))
    return (
        f"{kept:.0%} of what is learned is left a card later; at that rate it halves in {half_life:.1f} cards"
    )


def _acquisition(gates: list[Gate]) -> float:
    return fmean(abs(gate.acquisition) for gate in gates)


def _retention(gates: list[Gate]) -> float:
    return fmean([gate.retention for gate in gates], [abs(gate.acquisition) for gate in gates])


def _ends(values: dict[str, float]) -> tuple[str, str]:
    """The least and the greatest, as printed; the same name twice when all print alike."""
    printed = {name: round(value, 2) for name, value in values.items()}
    return min(printed, key=printed.__getitem__), max(printed, key=printed.__getitem__)


def _in_words(experience: str) -> str:
    return _EXPERIENCES.get(experience, f"“{experience}”")


def _grouped(gates: list[Gate], key: Callable[[Gate], str]) -> dict[str, list[Gate]]:
    groups = defaultdict(list)
    for gate in gates:
        groups[key(gate)].append(gate)
    return groups


def _table(title: str, gates: list[Gate], value: Callable[[Gate], float], top: float) -> GateTable:
    rows = [
        (name, [(value(gate), min(int(abs(value(gate)) / top * _LEVELS), _LEVELS - 1)) for gate in own])
        for name, own in _grouped(gates, lambda gate: gate.template).items()
    ]
    return GateTable(title, list(dict.fromkeys(gate.experience for gate in gates)), rows)
