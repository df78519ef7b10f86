"""Publishing, pausing and adding places. What spends money is done only at a cost that was agreed to."""

from django.db import transaction

from cards.errors import InputError
from studies.models import Study
from studies.prolific.acting import Agent
from studies.prolific.drafts import is_outdated, update
from studies.prolific.models import Posting
from studies.prolific.money import from_cents
from studies.prolific.transport import ProlificError, ProlificRefusal
from studies.schema import MOST_PLACES

Status = Posting.Status

SWITCHES = {
    "pause": ("PAUSE", Status.PAUSED),
    "resume": ("START", Status.ACTIVE),
    "stop": ("STOP", Status.IN_REVIEW),
}


def cost_of_publishing(agent: Agent, posting: Posting) -> str:
    """The sentence to agree to, with the figures as Prolific has them now."""
    update(posting, agent.api.study(posting.reference))
    _check_publishable(posting)
    if posting.cost_cents is None:
        return _rewards(posting, posting.places) + " Prolific's fee and any VAT come on top."
    total = from_cents(posting.cost_cents)
    return f"{_rewards(posting, posting.places)} With its fees, Prolific puts the cost at {total:,}."


def publish(agent: Agent, posting: Posting, agreed: str) -> None:
    _check_agreed(cost_of_publishing(agent, posting), agreed)
    row, before = Posting.objects.filter(pk=posting.pk), posting.status
    with transaction.atomic():
        Study.lock(posting.study_id)
        _check_publishable(posting)  # again, since another tab may be publishing another draft
        row.update(status=Status.PUBLISHING, **({"follower": agent.user} if agent.user else {}))
    try:
        remote = agent.api.transition(posting.reference, "PUBLISH")
    except ProlificRefusal:
        row.filter(status=Status.PUBLISHING).update(status=before)
        raise
    except ProlificError as error:
        agent.audit("publish", visit=posting.visit, cost=agreed, outcome="not known")
        raise ProlificError(f"{error} It may be published all the same: the next check will show.") from None
    update(posting, remote.model_copy(update={"status": remote.status or Status.ACTIVE}))
    agent.audit("publish", visit=posting.visit, cost=agreed)


def cost_of_places(agent: Agent, posting: Posting, total: int) -> str:
    update(posting, agent.api.study(posting.reference))
    if not posting.places < total <= MOST_PLACES:
        raise InputError(f"It has {posting.places:,} places. Give a larger total, up to {MOST_PLACES:,}.")
    _check_open(posting)
    more = _rewards(posting, total - posting.places, "more ")
    return f"{more} Prolific's fee and any VAT come on top. That makes {total:,} places in all."


def set_places(agent: Agent, posting: Posting, total: int, agreed: str) -> None:
    """A total and not a number to add, so that asking twice buys them once."""
    _check_agreed(cost_of_places(agent, posting, total), agreed)
    remote = agent.api.set_places(posting.reference, total)
    Posting.objects.filter(pk=posting.pk).update(places=total, cost_cents=None)
    update(posting, remote)
    agent.audit("places", visit=posting.visit, cost=agreed)


def switch(agent: Agent, posting: Posting, name: str) -> None:
    action, outcome = SWITCHES[name]
    if posting.is_draft:
        raise InputError("This is still a draft.")
    if outcome == Status.ACTIVE:
        _check_open(posting)
        _check_alone(posting)
    remote = agent.api.transition(posting.reference, action)
    update(posting, remote.model_copy(update={"status": remote.status or outcome}))
    agent.audit(name, visit=posting.visit)


def _rewards(posting: Posting, places: int, more: str = "") -> str:
    total = from_cents(places * posting.reward_cents)
    counted = f"{places:,} {more}{'place' if places == 1 else 'places'}"
    return f"For {counted} at {posting.reward}, the rewards come to {total:,}."


def _check_agreed(cost: str, agreed: str) -> None:
    if cost != agreed:
        raise InputError(f"The cost has changed, so nothing was done. {cost}")


def _check_publishable(posting: Posting) -> None:
    # Prolific publishes a study once at most, so one whose reply was lost may be asked for again.
    if posting.status not in (Status.DRAFT, Status.PUBLISHING):
        raise InputError("This is published already.")
    if is_outdated(posting):
        raise InputError("The link or the codes have changed since this draft was made. Make another.")
    _check_open(posting)
    _check_alone(posting)


def _check_open(posting: Posting) -> None:
    if not posting.visit and posting.study.status != Study.Status.OPEN:
        raise InputError(f"The study is {posting.study.status} in Melil, and would turn everyone away.")


def _check_alone(posting: Posting) -> None:
    others = Posting.objects.filter(study=posting.study, visit=posting.visit).exclude(pk=posting.pk)
    if any(each.is_live for each in others):
        raise InputError(
            "Another study on Prolific is recruiting for this visit. Add places to it, or stop it."
        )
