"""Making a draft on Prolific, with the study's link and codes. A draft costs nothing."""

from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from django.conf import settings

from cards.errors import InputError
from studies.design.endings import COMPLETED, Ending, handback, reachable
from studies.links import recruiting_link
from studies.models import Study
from studies.platforms import PROLIFIC
from studies.prolific.acting import Agent
from studies.prolific.client import ProlificProject, RemoteStudy
from studies.prolific.models import RECRUITING, Posting
from studies.prolific.money import to_cents
from studies.prolific.transport import ProlificError, ProlificRefusal

DEVICES = ("desktop", "tablet", "mobile")
_CODE_TYPES = {"no_consent": "NO_CONSENT", "failed_attention": "FAILED_ATTENTION_CHECK"}
_LOCAL_SITE = "http://localhost:8000"  # where `melil serve` listens unless told otherwise


class Offer(NamedTuple):
    """What a draft offers. Empty, `visit` is the first, and `project` the account's only one."""

    places: int
    reward: Decimal
    minutes: int
    visit: str = ""
    project: str = ""
    description: str = ""
    devices: tuple[str, ...] = DEVICES


def make_draft(agent: Agent, offer: Offer) -> tuple[Posting, bool]:
    """The draft, and whether it is new: one with the same places, pay and codes is not made again."""
    study = agent.study
    link, endings = link_and_endings(study, offer.visit)
    home = _project(agent, offer.project)
    terms = {
        "visit": offer.visit,
        "workspace": home.workspace,
        "places": offer.places,
        "reward_cents": to_cents(offer.reward),
        "minutes": offer.minutes,
        "link": link,
        "codes": list(endings),
    }
    if same := study.postings.filter(status=Posting.Status.DRAFT, **terms).last():
        return same, False
    posting = Posting(study=study, follower=agent.user, **terms)
    if offer.visit:
        posting.group = agent.api.create_group(f"{study.name}: due at {offer.visit}", home.workspace)
    try:
        posting.reference, remote = agent.api.create_study(_fields(posting, offer, home, endings))
    except ProlificRefusal:
        raise
    except ProlificError as error:
        advice = "Try again. If Prolific then lists two drafts, delete the older: it costs nothing."
        raise ProlificError(f"{error} {advice}") from None
    posting.cost_cents = None if remote.total_cost is None else round(remote.total_cost)
    posting.save()
    agent.audit("draft", visit=offer.visit, places=offer.places, reward=posting.reward)
    return posting, True


def discard(agent: Agent, posting: Posting) -> None:
    update(posting, agent.api.study(posting.reference))
    if not posting.is_draft:
        raise InputError("Only a draft can be discarded.")
    try:
        agent.api.delete_study(posting.reference)
    except ProlificRefusal as refusal:
        # Prolific says the same of a draft that is gone, and of one in somebody else's workspace.
        if refusal.status != 404 or (agent.user and posting.follower not in (None, agent.user)):
            raise
    posting.delete()
    agent.audit("discard", visit=posting.visit)


def update(posting: Posting, remote: RemoteStudy) -> None:
    """Take in what Prolific says of it, since it can be changed on Prolific's own site too."""
    figures = {
        "places": remote.total_available_places,
        "minutes": remote.estimated_completion_time,
        "reward_cents": remote.reward,
        "cost_cents": remote.total_cost,
    }
    said: dict[str, Any] = {name: round(value) for name, value in figures.items() if value is not None}
    if remote.status:
        said["status"] = remote.status if remote.status in Posting.Status.values else Posting.Status.UNKNOWN
    Posting.objects.filter(pk=posting.pk).update(**said)
    vars(posting).update(said)


def link_and_endings(study: Study, visit: str) -> tuple[str, dict[str, Ending]]:
    """What a draft for this visit would carry, if there can be one."""
    if visit and visit not in later_visits(study):
        names = ", ".join(later_visits(study)) or "none"
        raise InputError(f"There is no later visit named {visit[:50]!r}. This study has: {names}.")
    if not visit and study.status == Study.Status.CLOSED:
        raise InputError("This study is closed, so it would turn away everyone whom Prolific sent.")
    link, endings = link_for(study), endings_at(study, visit)
    if not any(each.is_paid for each in endings.values()):
        raise InputError("This visit has no completion code. Give it one under Correct codes and addresses.")
    return link, endings


def link_for(study: Study) -> str:
    if not (settings.PUBLIC_URL or settings.PROLIFIC_IS_LOCAL):
        raise InputError("Participants cannot reach this site. Set MELIL_PUBLIC_URL to its public address.")
    return recruiting_link(study, settings.PUBLIC_URL or _LOCAL_SITE, PROLIFIC)


def later_visits(study: Study) -> list[str]:
    return list(dict.fromkeys(each.name for each in reachable(study.design, has_quotas=True) if each.visit))


def endings_at(study: Study, visit: str) -> dict[str, Ending]:
    """By code, with those that pay first. A quota may be set at any time, so `full` is among them."""
    every = reachable(study.design, has_quotas=True)
    if visit:  # closing questions follow a later visit, and may hold an attention check
        own = [
            each for each in every if (each.name == visit if each.visit else each.name == "failed_attention")
        ]
    else:
        own = [each for each in every if not each.visit]
    found: dict[str, Ending] = {}
    for ending in sorted(own, key=lambda each: not each.is_paid):
        if code := handback(study.design.recruiter, ending).code:
            found.setdefault(code, ending)
    return found


def is_outdated(posting: Posting) -> bool:
    """Whether the study's link or codes have been corrected since they went to Prolific."""
    with suppress(InputError):
        now = link_for(posting.study), list(endings_at(posting.study, posting.visit))
        return bool(posting.link) and (posting.link, posting.codes) != now
    return bool(posting.link)


def warnings(posting: Posting) -> list[str]:
    """What is amiss between it and the study."""
    study, first = posting.study, not posting.visit
    room = list(study.conditions.values_list("quota", flat=True))
    quota = sum(filter(None, room)) if all(room) else None
    found = {
        posting.fault: bool(posting.fault),
        "The study's link or codes have changed since this went to Prolific.": is_outdated(posting),
        f"It is recruiting, while the study is {study.status} in Melil and turns newcomers away.": (
            first and posting.status in RECRUITING and study.status != Study.Status.OPEN
        ),
        f"It has more places than the study's quotas, which come to {quota or 0:,}.": (
            first and (posting.is_draft or posting.is_live) and bool(quota and posting.places > quota)
        ),
        f"People who withdrew, and await your review on Prolific: {posting.withdrawn:,}.": posting.withdrawn,
    }
    return [text for text, applies in found.items() if applies]


def _project(agent: Agent, wanted: str) -> ProlificProject:
    """Never a guess, since each workspace has its own money."""
    projects = agent.api.projects()
    matching = [each for each in projects if wanted in ("", each.project)]
    if len(matching) != 1:
        listed = "; ".join(f"{each.project} ({each.title})" for each in projects if each.project) or "none"
        raise InputError(f"Your Prolific projects are: {listed}. Choose one by its id.", "--project")
    return matching[0]


def _fields(
    posting: Posting, offer: Offer, home: ProlificProject, endings: dict[str, Ending]
) -> dict[str, Any]:
    study, title = posting.study, posting.study.design.title
    codes = [
        {
            "code": code,
            "code_type": COMPLETED.upper() if ending.is_paid else _CODE_TYPES.get(ending.name, "OTHER"),
            # Anybody can pass a code on, so none pays until Melil has compared it with the data.
            "actions": [{"action": "MANUALLY_REVIEW"}],
        }
        for code, ending in endings.items()
    ]
    return {
        "name": f"{title} (follow-up)" if offer.visit else title,
        "internal_name": f"{study.name}: {offer.visit}" if offer.visit else study.name,
        "description": offer.description or usual_description(study, offer.visit),
        **({"project": home.project} if home.project else {}),
        "external_study_url": posting.link,
        "prolific_id_option": "url_parameters",
        "total_available_places": posting.places,
        "estimated_completion_time": posting.minutes,
        "reward": posting.reward_cents,
        "device_compatibility": list(offer.devices),
        "filters": _filters(posting),
        "completion_codes": codes,
        "submissions_config": {"max_submissions_per_participant": 1},
    }


def usual_description(study: Study, visit: str) -> str:
    if visit:
        return "This is a further part of a study that you have begun."
    more = " It has further parts, to which you will be invited." if later_visits(study) else ""
    return f"In this study you will learn from cards on a web page, and answer questions about them.{more}"


def _filters(posting: Posting) -> list[dict[str, Any]]:
    """Prolific keeps away those whom Melil would turn away, and those who were paid for this visit."""
    study = posting.study
    earlier = study.postings.filter(visit=posting.visit)
    if not posting.visit:
        earlier |= Posting.objects.filter(study__in=study.excluded_studies.all(), visit="")
    values = {
        "participant_group_allowlist": [posting.group] if posting.group else [],
        "previous_studies_blocklist": [each.reference for each in earlier if not each.is_draft],
    }
    return [{"filter_id": name, "selected_values": chosen} for name, chosen in values.items() if chosen]
