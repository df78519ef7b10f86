"""The Results tab, its figures and its texts."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from cards.errors import InputError
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.pages.replies import attachment, reporting
from studies.reporting import figures, table_3, writing
from studies.results import rescoring
from studies.results.curves import StudyCurves
from studies.results.report import StudyReport

_SINCE_TRAINING = "Days since the item was last trained"


@staff_required
@require_safe
def results(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    context: dict[str, object] = {"study": study}
    if not study.is_draft:
        context |= {
            "report": StudyReport(study),
            "curves": StudyCurves(study),
            "table_3": table_3.beside_the_published(study, request.user),
            "can_rescore": rescoring.wrong_answers(study).exists(),
        }
    return render(request, "reporting/results.html", context)


@staff_required
@require_safe
def figure(request: UserRequest, pk: int, name: str) -> HttpResponse:
    study = get_study(request.user, pk)
    if name in ("learning", "forgetting"):
        curves = StudyCurves(study)
        axis = curves.learning_axis if name == "learning" else _SINCE_TRAINING
        image = figures.curve_figure(getattr(curves, name), axis)
    else:
        panels = {f"scores-{number}": each for number, each in enumerate(StudyReport(study).panels, 1)}
        if name not in panels:
            raise Http404("This study has no such figure.")
        image = figures.people_figure(panels[name])
    return attachment(image, study, f"{name}.svg", "image/svg+xml")


@staff_required
@require_POST
def fit_table(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    with reporting(request, "The models are being fitted."):
        table_3.queue(study, request.user)
    return redirect(reverse("reporting:results", args=[pk]) + "#table-3")


@staff_required
@require_safe
def texts(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    try:
        report = StudyReport(study)
    except InputError as fault:  # of a draft
        return render(request, "reporting/texts.html", {"study": study, "fault": fault})
    written = {"preregistration": writing.preregistration(report)}
    written |= {} if study.is_draft else {"methods": writing.methods(report)}
    if (wanted := request.GET.get("download")) in written:
        return attachment(written[wanted], study, f"{wanted}.md", "text/markdown")
    return render(request, "reporting/texts.html", {"study": study, **written})
