"""A comparison as one HTML file that needs nothing else."""

from typing import TYPE_CHECKING

from django.template.loader import render_to_string

from models_pkt.registry import PAPER_MODELS
from students.commands import image_address

if TYPE_CHECKING:
    from models_pkt.evaluation import Comparison


def render_report(comparison: "Comparison", title: str) -> str:
    from models_pkt.evaluation import figures

    summary = comparison.summary()
    paper = [row for row in summary["rows"] if row["model"] in PAPER_MODELS and row["cross_entropy"]]
    paper.sort(key=lambda row: row["cross_entropy"]["value"])
    others = [row for row in summary["rows"] if row["model"] in ("lstm", "personal")]
    context = {
        "title": title,
        "summary": summary,
        "architectures": paper[:1] + others,
        "calibration": image_address(figures.calibration(comparison)),
    }
    if summary["responses"]:
        context["by_card"] = image_address(figures.accuracy_by_card(comparison))
        context["over_time"] = image_address(figures.learners_over_time(comparison))
    return render_to_string("knowledge/report.html", context)
