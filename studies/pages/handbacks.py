from typing import Any

from studies.design.endings import LABELS, PAID, handback
from studies.design.faults import reachable_in
from studies.models import Study


def handbacks(study: Study) -> list[dict[str, Any]]:
    """The rows of `studies/_handbacks.html`: each ending that a person can reach, and what it gives them."""
    return [
        {
            "ending": ending,
            "label": LABELS[ending],
            "is_paid": ending in PAID,
            "given": handback(study.design.recruiter, ending),
            "is_pasted": bool(study.design.recruiter.redirects.get(ending)),
        }
        for ending in reachable_in(study, study.design)
    ]
