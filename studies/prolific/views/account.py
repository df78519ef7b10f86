"""Giving Melil one's token, and taking it back. No page shows any part of it."""

from contextlib import closing

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables

from cards.errors import InputError
from students.access import UserRequest, staff_required
from students.models import AuditRecord
from studies.access import visible_studies
from studies.prolific import tasks
from studies.prolific.client import ProlificClient
from studies.prolific.tokens import forget_token, keep_token, stored_token


@staff_required
@never_cache
@sensitive_post_parameters()
@sensitive_variables()
def token(request: UserRequest) -> HttpResponse:
    user, fault = request.user, ""
    wanted = request.GET.get("study", "")[:18]
    study = visible_studies(user).filter(pk=wanted).first() if wanted.isdecimal() else None
    if "remove" in request.POST:
        forget_token(user)
        AuditRecord.objects.create(actor=user.username, action="prolific-token-removed")
        messages.success(
            request, "Melil has forgotten your token. To end it for good, delete it on Prolific."
        )
        return redirect("prolific:token")
    if request.method == "POST":
        try:
            _keep(request, request.POST.get("token", "").strip())
        except InputError as error:
            fault = str(error)
        else:
            messages.success(request, "Prolific accepts your token, and it is stored.")
            return redirect("prolific:study", study.pk) if study else redirect("prolific:token")
    stored = stored_token(user)
    return render(request, "prolific/token.html", {"saved_at": stored and stored.saved_at, "fault": fault})


def _keep(request: UserRequest, given: str) -> None:
    with closing(ProlificClient(given)) as api:
        api.check_token()
    keep_token(request.user, given)
    AuditRecord.objects.create(actor=request.user.username, action="prolific-token-stored")
    # After a restore, this is the first chance to learn what was paid since the backup.
    for study in visible_studies(request.user).filter(postings__follower=request.user).distinct():
        tasks.start(tasks.CHECK, study, request.user)
