"""What can be done to a study on Prolific without spending anything."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from cards.errors import InputError
from students.access import UserRequest
from studies.prolific import drafts, publishing, tasks
from studies.prolific.acting import Agent
from studies.prolific.forms import ProlificDraftForm
from studies.prolific.views.base import with_own_token


@with_own_token
def draft(request: UserRequest, agent: Agent) -> HttpResponse | str:
    study, visit = agent.study, request.GET.get("visit", "")
    link, endings = drafts.link_and_endings(study, visit)
    quotas = list(study.conditions.values_list("quota", flat=True))
    initial = {
        "places": sum(filter(None, quotas)) or None,
        "description": drafts.usual_description(study, visit),
        "devices": drafts.DEVICES,
    }
    form = ProlificDraftForm(agent.api.projects(), request.POST or None, initial=initial)
    if form.is_valid():
        try:
            drafts.make_draft(agent, drafts.Offer(visit=visit, **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return "The draft is on Prolific. Nothing is spent until you publish it."
    context = {"study": study, "visit": visit, "form": form, "link": link, "endings": endings}
    return render(request, "prolific/draft.html", context)


@require_POST
@with_own_token
def switch(request: UserRequest, agent: Agent, posting_id: int) -> str:
    posting, step = get_object_or_404(agent.study.postings, pk=posting_id), request.POST.get("step", "")
    if step == "discard":
        drafts.discard(agent, posting)
        return "The draft is deleted."
    if step not in publishing.SWITCHES:
        raise InputError("That is not something that can be done to a study on Prolific.")
    publishing.switch(agent, posting, step)
    tasks.watch_soon(agent.study.pk)
    return f"Its status on Prolific is now: {posting.get_status_display()}."
