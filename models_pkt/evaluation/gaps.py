"""Calibration by the time since an item was last seen, which shows whether a model forgets as people do."""

from typing import Any

import numpy as np

from models_pkt.evaluation.statistics import Bootstrap

_HOUR, _DAY = 3600, 86_400
NIGHT = 12 * _HOUR
# Where each band starts, in seconds.
_BANDS = {
    "Under a minute": 0,
    "1 to 10 minutes": 60,
    "10 minutes to 12 hours": 600,
    "12 hours to 2 days": NIGHT,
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
