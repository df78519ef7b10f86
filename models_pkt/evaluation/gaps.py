"""Calibration by the time since an item was last seen, which shows whether a model forgets as people do."""

from typing import Any

import numpy as np

from models_pkt.evaluation.statistics import Bootstrap

_DAY = 86_400
NIGHT = _DAY / 2
# Where each band starts, in seconds.
_BANDS = {
    "Under 1 min": 0,
    "1 to 10 min": 60,
    "10 min to 12 h": 600,
    "12 h to 2 days": NIGHT,
    "2 to 7 days": 2 * _DAY,
    "1 to 4 weeks": 7 * _DAY,
    "Over 4 weeks": 28 * _DAY,
    "Never seen": np.inf,
}


def calibration_by_gap(
    gap: np.ndarray, correct: np.ndarray, chance: np.ndarray, bootstrap: Bootstrap
) -> list[dict[str, Any]]:
    """As JSON, for each band that has attempts. Those without times are in none."""
    band = np.where(np.isnan(gap), -1, np.searchsorted(list(_BANDS.values()), gap, side="right") - 1)
    return [
        {
            "gap": label,
            "attempts": int((band == index).sum()),
            "expected": float(chance[band == index].mean()),
            "observed": observed._asdict(),
        }
        for index, label in enumerate(_BANDS)
        if (observed := bootstrap.mean(correct, band == index))
    ]
