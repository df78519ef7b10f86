"""`study recruit`, `study pay` and `study prolific`. Their token is the environment's, and is not kept."""

import os
import shlex
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from cards.errors import InputError
from studies.models import Study
from studies.prolific import drafts, following, paying, publishing, reconciling, review
from studies.prolific.acting import Agent, acting, why_not
from studies.prolific.forms import OfferForm
from studies.prolific.models import Posting
from studies.prolific.transport import ProlificError

ACTIONS = ("recruit", "pay", "prolific")
_TOKEN = "MELIL_PROLIFIC_TOKEN"
_STEPS = ("check", "publish", "places", *publishing.SWITCHES, "discard", "approve", "ask-returns")
Options = dict[str, Any]


def add_actions(on_study: Callable[[str, str], ArgumentParser]) -> None:
    recruit = on_study("recruit", "Make a draft on Prolific, with the study's link and codes.")
    recruit.add_argument("--places", required=True, metavar="N")
    recruit.add_argument("--reward", required=True, metavar="AMOUNT", help="for each person, such as 2.50")
    recruit.add_argument("--minutes", required=True, metavar="M", help="how long it takes")
    recruit.add_argument("--project", default="", metavar="ID", help="where the account has several")
    recruit.add_argument("--description", default="", help="what people read on Prolific")

    pay = on_study("pay", "Pay the bonuses that are due, through Prolific.")
    instead = pay.add_mutually_exclusive_group()
    instead.add_argument(
        "--without-idle", action="store_true", help="decide prizes although idle people may yet finish"
    )
    instead.add_argument("--release", type=int, metavar="BATCH", help="make an unpaid batch due again")

    manage = on_study("prolific", "Publish, follow and approve the study on Prolific.")
    manage.add_argument("step", choices=_STEPS)
    manage.add_argument("--total", type=int, metavar="N", help="for places: how many it has afterwards")
    manage.add_argument("--wrong-codes", action="store_true", help="for approve: finishers with any code")
    for command in (recruit, manage):
        command.add_argument("--visit", default="", help="a later visit's name (default: the first visit)")
    for command in (pay, manage):
        command.add_argument("--yes", action="store_true", help="spend the money without asking")


def run(study: Study, action: str, options: Options) -> Iterator[str]:
    """Lines to print, as they happen."""
    if reason := why_not(study):
        raise InputError(reason)
    if not os.environ.get(_TOKEN, "").strip():
        raise InputError(f"Set {_TOKEN} to your Prolific API token.")
    with acting(study, token=os.environ[_TOKEN].strip()) as agent:
        yield from {"recruit": _recruit, "pay": _pay, "prolific": _manage}[action](agent, options)


def _recruit(agent: Agent, options: Options) -> Iterator[str]:
    form = OfferForm(options)
    for flag, errors in form.errors.items():
        raise InputError(f"--{flag} {options[flag][:40]}: {errors[0]}")
    texts = {name: options[name] for name in ("visit", "project", "description")}
    posting, is_new = drafts.make_draft(agent, drafts.Offer(**form.cleaned_data, **texts))
    yield f"{'Made a' if is_new else 'There is already such a'} draft on Prolific. Nothing is spent yet."
    yield f"Places: {posting.places:,}. Reward: {posting.reward} each. Minutes: {posting.minutes:,}."
    yield f"Link: {posting.link}"
    yield f"To see its cost and publish it: melil study prolific {shlex.quote(agent.study.name)} publish" + (
        f" --visit {posting.visit}" if posting.visit else ""
    )
    yield posting.reference


def _pay(agent: Agent, options: Options) -> Iterator[str]:
    study, without_idle = agent.study, options["without_idle"]
    following.follow(agent, thorough=True)
    if (number := options["release"]) is not None:
        if not (batch := next((each for each in study.payment_batches.all() if each.pk == number), None)):
            raise InputError(f"{study.name} has no batch {number}.")
        _ask(f"If Prolific paid or will pay batch {number}, its people get their bonuses twice.", options)
        reconciling.release(agent, batch)
        yield f"The bonuses of batch {number} are due again."
        return
    plan = paying.plan(study, without_idle=without_idle)
    yield from plan.due.held_back
    if plan.elsewhere:
        yield f"Due a bonus, but in no study that this Prolific account can see: {plan.elsewhere:,}."
    if plan.by_posting:
        _ask(plan.cost, options)
        yield from paying.pay(agent, plan.keys, without_idle=without_idle)
        with suppress(ProlificError):  # the money has gone either way, and the next reading confirms it
            following.follow(agent)
    else:
        yield "Nothing is due through Prolific."
    for batch in reconciling.under_way(study):
        yield f"Batch {batch.pk} does not show on Prolific yet. It will not be sent again."


def _manage(agent: Agent, options: Options) -> Iterator[str]:
    step = options["step"]
    if step in ("check", "approve", "ask-returns"):
        following.follow_and_invite(agent, thorough=step == "check")
    if step == "approve":
        chosen = review.approvable(review.cases(agent.study), wrong_codes=options["wrong_codes"])
        if chosen:
            _ask(review.cost_of_approving(chosen), options)
        yield f"Sent for approval: {review.approve(agent, [each.pk for each in chosen]):,}."
    elif step == "ask-returns":
        yield f"Asked to return the study: {review.ask_for_returns(agent):,}."
    elif step != "check":
        _change(agent, step, options)
    yield from _summary(agent.study)


def _change(agent: Agent, step: str, options: Options) -> None:
    posting = _posting(agent.study, options["visit"], is_draft=step in ("publish", "discard"))
    if step == "publish":
        _ask(cost := publishing.cost_of_publishing(agent, posting), options)
        publishing.publish(agent, posting, cost)
        following.follow_and_invite(agent, [posting])
    elif step == "places":
        if options["total"] is None:
            raise InputError("Say how many places it should have in all.", "--total")
        _ask(cost := publishing.cost_of_places(agent, posting, options["total"]), options)
        publishing.set_places(agent, posting, options["total"], cost)
    elif step == "discard":
        drafts.discard(agent, posting)
    else:
        publishing.switch(agent, posting, step)


def _posting(study: Study, visit: str, *, is_draft: bool) -> Posting:
    """The latest. Once it is published, an older draft is never taken in its place."""
    own = study.postings.filter(visit=visit)
    if posting := (own if is_draft else own.exclude(status=Posting.Status.DRAFT)).last():
        return posting
    raise InputError(f"That visit has no {'draft' if is_draft else 'published study'} on Prolific.")


def _summary(study: Study) -> Iterator[str]:
    for each in study.postings.all():
        counts = "".join(f", {count:,} {label.lower()}" for label, count in each.tally)
        yield f"{each} ({each.reference}): {each.get_status_display()}, {each.places:,} places{counts}"
        yield from drafts.warnings(each)
    found = review.cases(study)
    if ready := found.pop(review.Match.READY, None):
        yield f"{review.Match.READY.label}: {len(ready):,}"
    for match, cases in found.items():
        yield from (f"{match.label}: {each.person or each.reference}. {each.note}" for each in cases)


def _ask(cost: str, options: Options) -> None:
    if options["yes"]:
        print(cost, file=sys.stderr)
    elif not sys.stdin.isatty():
        raise InputError(f"{cost} Nothing was done, since you have not agreed.", "--yes")
    else:
        print(f"{cost} Type yes to go on: ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() != "yes":
            raise InputError("Nothing was done.")
