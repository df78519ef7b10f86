from typing import Any

from studies.design.endings import handback
from studies.design.faults import reachable_in
from studies.models import Study


def handbacks(study: Study) -> list[dict[str, Any]]:
    """The rows of `studies/_handbacks.html`: each ending that a person can reach, and what it gives them."""
    return [
        {
            "label": ending.label,
            "is_paid": ending.is_paid,
            "bonus": ending.visit and ending.visit.bonus,
            "given": handback(study.design.recruiter, ending),
            "is_pasted": bool(ending.redirect),
        }
        for ending in reachable_in(study, study.design)
    ]
