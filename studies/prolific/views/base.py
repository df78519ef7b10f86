from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from cards.errors import InputError
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.prolific.acting import acting


def with_own_token(view: Callable[..., HttpResponse | str]) -> Callable[..., HttpResponseBase]:
    """The view gets an agent in place of the study's id. A sentence that it returns is shown on the tab."""

    @staff_required
    @never_cache
    @wraps(view)
    def wrapped(request: UserRequest, pk: int, **more: Any) -> HttpResponse:
        study = get_study(request.user, pk)
        try:
            with acting(study, request.user) as agent:
                reply = view(request, agent, **more)
        except InputError as error:
            messages.error(request, str(error))
        else:
            if not isinstance(reply, str):
                return reply
            if reply:
                messages.success(request, reply)
        return redirect("prolific:study", pk)

    return wrapped
