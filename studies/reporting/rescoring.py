"""The page on which wrong typed answers are rescored blind."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cards.steps import QUIZ, TRAIN
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.models import Study
from studies.reporting.wording import count
from studies.results import rescoring

_ON_A_PAGE = 200  # two fields each, and Django reads 1,000 of a form


@staff_required
def rescore(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    if request.method == "POST":
        ticked = set(request.POST.getlist("accept"))
        # Only what was changed on this page, or seen for the first time, so that an older tab undoes nothing.
        shown = (each.partition(":")[::2] for each in request.POST.getlist("shown"))
        fresh = {each.key for each in _listed(study, request) if each.is_accepted is None}
        verdicts = {
            key: key in ticked for key, was in shown if key in fresh or (key in ticked) != (was == "True")
        }
        changed = rescoring.decide(study, verdicts, request.user.username)
        messages.success(
            request, f"Saved {count(changed, 'verdict')}." if changed else "Nothing has changed."
        )
        return redirect(request.get_full_path())
    responses = _listed(study, request)
    context = {
        "study": study,
        "page": Paginator(responses, _ON_A_PAGE).get_page(request.GET.get("page")),
        "is_training": request.GET.get("phase") == TRAIN,
        "accepted": sum(bool(each.is_accepted) for each in responses),
        "unseen": sum(each.is_accepted is None for each in responses),
    }
    return render(request, "reporting/rescore.html", context)


def _listed(study: Study, request: UserRequest) -> list[rescoring.WrongResponse]:
    phase = TRAIN if request.GET.get("phase") == TRAIN else QUIZ
    return rescoring.wrong_responses(study, rescoring.wrong_answers(study).filter(phase=phase))
