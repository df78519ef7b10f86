"""Staff pages: queueing a fit, following it, and reading its results."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from cards.errors import InputError
from jobs.models import LONG, Job
from jobs.worker import live_workers
from knowledge import fits
from knowledge.forms import FitForm
from knowledge.models import Fit
from knowledge.refits.access import visible_refits
from knowledge.refits.housekeeping import FEWEST_ANSWERS
from models_pkt.registry import FEWEST_OF_ONE, model_title
from students.access import UserRequest, staff_required, visible_cohorts

_PER_PAGE = 20  # chosen by judgement
_REPORT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"


@staff_required
@require_http_methods(["GET", "HEAD", "POST"])
def fit_list(request: UserRequest) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    form = FitForm(request.user, posted, cohort=request.GET.get("cohort", ""))
    if form.is_valid():
        try:
            compare = request.POST.get("action") == "compare"
            models = [] if compare else [form.cleaned_data["model"], "uniform"]
            sessions, cohorts = form.sessions(), form.cohorts()
            return redirect(fits.queue_comparison(request.user, sessions, models, cohorts, form.direction()))
        except InputError as error:
            form.add_error(None, str(error))
    listed = fits.visible_fits(request.user).prefetch_related("cohorts")
    page = Paginator(listed, _PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "page": page,
        "fits": [(fit, fit.status, _scores(fit)) for fit in page],
        "refits": visible_refits(request.user)[:_PER_PAGE],
        "fewest_answers": FEWEST_ANSWERS,
        "cohorts": visible_cohorts(request.user).order_by("-pk")[:_PER_PAGE],
    }
    return render(request, "knowledge/list.html", context, status=400 if form.errors else 200)


@staff_required
@require_safe
def fit_page(request: UserRequest, pk: int) -> HttpResponse:
    from knowledge.gates import read_gates

    fit = _fit(request, pk)
    context = {"fit": fit, "cohorts": fit.cohorts.filter(pk__in=visible_cohorts(request.user))}
    if not fit.finished_at:
        return render(request, "knowledge/fit.html", context | _progress(fit))
    points = list(enumerate(fit.results["curve"], 1))
    curves = [
        {
            "name": name,
            "points": [(epoch, losses[side]) for epoch, losses in points if losses[side] is not None],
        }
        for side, name in enumerate(("Training learners", "Learners held out for tuning"))
    ]
    results = {
        "title": model_title(fit.model),
        "summary": fit.results["summary"],
        "scores": _scores(fit),
        "fewest_of_one": FEWEST_OF_ONE,
        "curves": curves if points else None,
        "gates": read_gates(fit.results["gates"]),
    }
    return render(request, "knowledge/fit.html", context | results)


@staff_required
@require_safe
def refit_page(request: UserRequest, pk: int) -> HttpResponse:
    refit = get_object_or_404(visible_refits(request.user).exclude(verdict={}), pk=pk, may_be_opened=True)
    return render(request, "knowledge/refit.html", {"refit": refit})


@staff_required
@require_safe
def fit_progress(request: UserRequest, pk: int) -> HttpResponse:
    fit = fits.visible_fits(request.user).filter(pk=pk).first()
    if fit is None:  # cancelled in another tab
        return HttpResponseClientRedirect(reverse("knowledge:list"))
    if fit.finished_at:
        return HttpResponseClientRefresh()
    return render(request, "knowledge/_progress.html", {"fit": fit, **_progress(fit)})


@staff_required
@require_POST
def retry(request: UserRequest, pk: int) -> HttpResponse:
    fit = _fit(request, pk)
    fits.retry_fit(fit)
    return redirect(fit)


@staff_required
@require_POST
def cancel(request: UserRequest, pk: int) -> HttpResponse:
    fits.cancel_fit(_fit(request, pk))
    return redirect("knowledge:list")


@staff_required
@require_safe
def report(request: UserRequest, pk: int) -> HttpResponse:
    fit = _fit(request, pk)
    if not fit.report:
        raise Http404
    disposition = content_disposition_header("download" in request.GET, f"fit-{pk}.html")
    headers = {"Content-Security-Policy": _REPORT_POLICY, "Content-Disposition": disposition}
    stale = render_to_string("knowledge/_stale.html", {"fit": fit}).strip()
    return HttpResponse(fit.report.replace("<body>", f"<body>{stale}", 1), headers=headers)


@staff_required
@require_safe
def model_file(request: UserRequest, pk: int) -> HttpResponse:
    fit = _fit(request, pk)
    if not fit.finished_at:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, f"fit-{pk}.pkt")}
    return HttpResponse(bytes(fit.file), content_type="application/zip", headers=headers)


def _fit(request: UserRequest, pk: int) -> Fit:
    return get_object_or_404(fits.visible_fits(request.user), pk=pk)


def _scores(fit: Fit) -> dict[str, Any]:
    """The held-out rows of the fitted model and of the uniform baseline."""
    rows = {row["model"]: row for row in (fit.results.get("summary") or {}).get("rows", ())}
    return {"own": rows[fit.model], "uniform": rows.get("uniform")} if rows else {}


def _progress(fit: Fit) -> dict[str, Any]:
    jobs = list(fit.jobs.order_by("pk"))
    folds = [job for job in jobs if job.pk != fit.job_id]
    running = [job for job in jobs if job.status == Job.Status.RUNNING]
    return {
        "share": sum(job.progress for job in jobs) / (len(folds) + 1),  # the final fit counts as one more
        "folds": len(folds),
        "folds_done": sum(job.status == Job.Status.DONE for job in folds),
        "running": running,
        "no_worker": not live_workers().filter(queue=LONG).exists(),
    }
