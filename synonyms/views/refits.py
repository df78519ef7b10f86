"""Fitting the scorer to staff's own labels, choosing a model, and rescoring."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from cards.errors import InputError, TooOften
from jobs.models import PENDING, Job
from jobs.queue import enqueue
from scoring.pairs import Labelled
from students.access import UserRequest, staff_required
from students.models import STAFF, Score
from synonyms import adoption
from synonyms.files import read_labels
from synonyms.models import Refit
from synonyms.standing import standing_of
from synonyms.tasks import DOWNLOAD, REFIT, RESCORE
from synonyms.views.scope import Scope, whole_number

LARGEST_UPLOAD_MB = 10
MOST_WAITING = 5


class RefitForm(forms.Form):
    title = forms.CharField(label="Name", max_length=200)
    labels = forms.FileField(
        label="Your own labelled file",
        required=False,
        help_text="A CSV with target, response and level (1 to 4). It may add references and relation.",
    )
    use_corrections = forms.BooleanField(label="Use the corrections too", required=False, initial=True)

    def clean_labels(self) -> list[Labelled]:
        if not (upload := self.cleaned_data["labels"]):
            return []
        if upload.size > LARGEST_UPLOAD_MB * 2**20:
            raise forms.ValidationError(f"The file is larger than {LARGEST_UPLOAD_MB} MB.")
        try:
            return read_labels(upload.file, upload.name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


def _queue(scope: Scope, name: str, **payload: Any) -> Job:
    user = scope.request.user
    if Job.objects.filter(owner=user, task__in=(RESCORE, REFIT), status__in=PENDING).count() >= MOST_WAITING:
        raise TooOften(f"You have {MOST_WAITING} refits or rescorings waiting. Let one finish first.")
    return enqueue(name, {"cohort": scope.cohort.pk if scope.cohort else None, **payload}, owner=user)


def _rescorings(scope: Scope) -> QuerySet[Job]:
    return Job.objects.filter(task=RESCORE, payload={"cohort": scope.cohort.pk if scope.cohort else None})


def _may_choose(scope: Scope) -> bool:
    return bool(scope.cohort or scope.request.user.is_superuser)


def _context(scope: Scope) -> dict[str, Any]:
    return scope.context("models") | {"standing": standing_of(scope.cohort), "may_choose": _may_choose(scope)}


@staff_required
def overview(request: UserRequest) -> HttpResponse:
    scope, user = Scope.of(request), request.user
    form = RefitForm(request.POST, request.FILES) if request.method == "POST" else RefitForm()
    if form.is_valid():
        given = form.cleaned_data
        corrected = Score.objects.filter(model=STAFF, event__in=Scope(request, None).responses)
        if given["labels"] or (given["use_corrections"] and corrected.exists()):
            return redirect(_start(scope, given).get_absolute_url() + scope.query)
        form.add_error(None, "There are no labels to fit. Correct some scores, or upload a file.")
    current = Score.objects.filter(current=True, event__in=scope.responses)
    context = {
        "form": form,
        "refits": adoption.visible_refits(user),
        "makers": current.values("model").annotate(count=Count("pk")).order_by("-count"),
        "unscored": scope.responses.filter(scores=None).count(),
        "job": _rescorings(scope).filter(owner=user).order_by("pk").last(),
        "download": Job.objects.filter(task=DOWNLOAD).order_by("pk").last(),
    }
    return render(request, "synonyms/models.html", _context(scope) | context)


@transaction.atomic
def _start(scope: Scope, given: dict[str, Any]) -> Refit:
    refit = Refit.objects.create(
        owner=scope.request.user,
        title=given["title"],
        uploaded=given["labels"],
        use_corrections=given["use_corrections"],
    )
    refit.job = _queue(scope, REFIT, refit=refit.pk)
    refit.save(update_fields=["job"])
    return refit


def _fitted(request: UserRequest, refit_id: int) -> Refit:
    return get_object_or_404(adoption.visible_refits(request.user).exclude(version=""), pk=refit_id)


@staff_required
def detail(request: UserRequest, refit_id: int) -> HttpResponse:
    refit = get_object_or_404(adoption.visible_refits(request.user), pk=refit_id)
    return render(request, "synonyms/refit.html", _context(Scope.of(request)) | {"refit": refit})


@staff_required
def download(request: UserRequest, refit_id: int) -> HttpResponse:
    refit = _fitted(request, refit_id)
    headers = {"Content-Disposition": f'attachment; filename="{refit.version}.npz"'}
    return HttpResponse(bytes(refit.content), content_type="application/octet-stream", headers=headers)


@staff_required
@require_POST
def choose(request: UserRequest) -> HttpResponse:
    scope, given = Scope.of(request), request.POST.get("refit", "")
    if not _may_choose(scope):
        raise PermissionDenied
    refit = _fitted(request, whole_number(given)) if given else None
    with transaction.atomic():  # so that no study is left with the scores of two scorers
        adoption.adopt(refit, scope.cohort, request.user)
        _queue(scope, RESCORE)
    name = f"“{refit}”" if refit else "The bundled model"
    messages.success(request, f"{name} is now in use, and earlier responses are being rescored.")
    return redirect(reverse("synonyms:models") + scope.query)


@staff_required
@require_POST
def rescore(request: UserRequest) -> HttpResponse:
    if not _may_choose(scope := Scope.of(request)):
        raise PermissionDenied
    _queue(scope, RESCORE)
    return redirect(reverse("synonyms:models") + scope.query)


@staff_required
@require_POST
def fetch(request: UserRequest) -> HttpResponse:
    scope = Scope.of(request)
    if not Job.objects.filter(task=DOWNLOAD, status__in=PENDING).exists():
        refit = standing_of(scope.cohort).refit
        enqueue(DOWNLOAD, {"format": refit.format} if refit else {}, owner=request.user)
    return redirect(reverse("synonyms:models") + scope.query)
