"""Each of these shows a cost first. Its form carries what was shown, and nothing beyond that is spent."""

from typing import Any

from django.core import signing
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from cards.errors import InputError
from students.access import UserRequest
from studies.prolific import following, paying, publishing, reconciling, review, tasks
from studies.prolific.acting import Agent
from studies.prolific.views.base import with_own_token


@with_own_token
def publish(request: UserRequest, agent: Agent, posting_id: int) -> HttpResponse | str:
    posting = get_object_or_404(agent.study.postings, pk=posting_id)
    if request.method != "POST":
        cost = publishing.cost_of_publishing(agent, posting)
        who = "Those who are due can take it" if posting.visit else "People can begin"
        more = f"Prolific sets the money aside from your workspace's balance. {who} at once."
        return _ask(request, agent, "Publish on Prolific", cost, more, cost)
    try:
        publishing.publish(agent, posting, _agreed(request))
    finally:
        tasks.watch_soon(agent.study.pk)
    return "It is published."


@with_own_token
def places(request: UserRequest, agent: Agent, posting_id: int) -> HttpResponse | str:
    posting, typed = get_object_or_404(agent.study.postings, pk=posting_id), request.GET.get("total", "")
    total = int(typed[:12]) if typed.isdecimal() else 0
    if request.method != "POST":
        cost = publishing.cost_of_places(agent, posting, total)
        return _ask(request, agent, "Add places", cost, "Places cannot be taken away again.", cost)
    publishing.set_places(agent, posting, total, _agreed(request))
    tasks.watch_soon(agent.study.pk)
    return f"It now has {total:,} places."


@with_own_token
def approve(request: UserRequest, agent: Agent) -> HttpResponse | str:
    if request.method == "POST":
        agreed = _agreed(request)
        following.follow(agent)
        count = review.approve(agent, agreed)
        tasks.watch_soon(agent.study.pk, tasks.WATCH_SECONDS)
        return f"Sent for approval: {count:,}."
    wrong_codes = "wrong_codes" in request.GET
    if not (chosen := review.approvable(review.cases(agent.study), wrong_codes=wrong_codes)):
        return "No submission is ready to approve."
    code = "whatever code they gave" if wrong_codes else "gave its code"
    more = (
        f"Each of them finished the visit, {'' if wrong_codes else 'and '}{code}. Approval cannot be undone."
    )
    return _ask(
        request, agent, "Approve", review.cost_of_approving(chosen), more, [each.pk for each in chosen]
    )


@with_own_token
def pay(request: UserRequest, agent: Agent) -> HttpResponse | str:
    without_idle = "without_idle" in request.GET
    if request.method == "POST":
        tasks.start(tasks.PAY, agent.study, request.user, agreed=_agreed(request), without_idle=without_idle)
        return ""
    plan = paying.plan(agent.study, without_idle=without_idle)
    if not plan.by_posting:
        return "Nothing is due through Prolific."
    more = (
        "Melil first reads what Prolific has already paid, and leaves that out. A bonus cannot be taken back."
    )
    return _ask(request, agent, "Pay bonuses", plan.cost, more, plan.keys)


@require_POST
@with_own_token
def release(request: UserRequest, agent: Agent, batch_id: int) -> str:
    batch = get_object_or_404(agent.study.payment_batches, pk=batch_id)
    if "not_paid" not in request.POST:
        raise InputError("Confirm first that these bonuses were not paid.")
    following.follow(agent)
    reconciling.release(agent, batch)
    return f"The bonuses of batch {batch.pk} are due again."


def _ask(request: UserRequest, agent: Agent, action: str, cost: str, more: str, agreed: Any) -> HttpResponse:
    signed = signing.dumps(agreed, salt=request.path, compress=True)
    context = {"study": agent.study, "action": action, "cost": cost, "more": more, "agreed": signed}
    return render(request, "prolific/confirm.html", context)


def _agreed(request: UserRequest) -> Any:
    try:
        return signing.loads(request.POST.get("agreed", ""), salt=request.path, max_age=tasks.AGREEMENT_LASTS)
    except signing.BadSignature:
        raise InputError("That page was out of date, so nothing was spent. Look at the cost again.") from None
