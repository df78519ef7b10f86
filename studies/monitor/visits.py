"""The Visits tab."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from cards.errors import InputError
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.enrolment.visits import State
from studies.results import attendance


@staff_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def visits(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    if request.method == "POST":
        visit, state = (request.POST.get(name, "") for name in ("visit", "state"))
        try:
            text = attendance.ids_file(study, visit, state, request.user.username)
        except InputError as error:
            messages.warning(request, str(error))
            return redirect("monitor:visits", pk)
        headers = {"Content-Disposition": f'attachment; filename="{visit}-{state}.txt"'}
        return HttpResponse(text, content_type="text/plain; charset=utf-8", headers=headers)
    register = attendance.register(study)
    context = {
        "study": study,
        "states": list(State),
        "visits": [(name, [(each, len(own[each])) for each in State]) for name, own in register.items()],
        "first_due": next((name for name, own in register.items() if own[State.DUE]), ""),
        "cells": attendance.cell_counts(study),
    }
    return render(request, "monitor/visits.html", context)
