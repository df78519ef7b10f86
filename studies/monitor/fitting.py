"""The buttons that fit models on a study."""

from collections import defaultdict

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from cards import store
from cards.errors import InputError
from cards.kinds import recall_kind
from cards.protocol import Protocol
from knowledge import fits
from students.access import UserRequest, staff_required
from students.counting import counted_sessions
from studies.access import get_study
from studies.models import Study


@staff_required
@require_POST
def fit_models(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    names = conditions_by_deck(study).get(request.POST.get("deck", ""))
    if names is None:
        raise InputError("This study has no such deck to fit a model on.")
    sessions = counted_sessions(study.cohort.sessions.filter(condition__in=names))
    if request.POST.get("action") == "compare":
        return redirect(fits.queue_comparison(request.user, sessions))
    return redirect(fits.queue_fit(request.user, sessions))


def conditions_by_deck(study: Study) -> dict[str, list[str]]:
    """The conditions that share each deck and direction, since a model is fitted on one."""
    decks = defaultdict(list)
    for name, version, protocol in study.conditions.values_list("name", "deck_version", "protocol"):
        if recall_kind(store.load(version)).is_traced:
            decks[f"{version}-{Protocol.parse(protocol).direction}"].append(name)
    return dict(decks)
