"""Why a study may not open. The rule: every ending that a person can reach pays or credits them rightly."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from cards import store
from cards.errors import InputError
from cards.settings import Place
from studies.design import checks, endings
from studies.design.bonus_faults import bonus_faults
from studies.design.endings import Ending, Handback
from studies.models import Study
from studies.platforms import LINK, MTURK, PROLIFIC, SIMULATED, SONA
from studies.schema import Design, Recruiter

MIXED_QUOTAS = "Give every condition a quota, or none of them."
_LIKE_AN_ADDRESS = re.compile(r"://|^www\.|\w\.[a-z]{2,}/|[?&]\w+=|^cc=", re.IGNORECASE)
# Whether those who are screened out or inattentive are paid in full is the experimenter's choice.
_NOT_AS_COMPLETED = ("no_consent", "full")
_CREDIT_PAGE = "/webstudy_credit.aspx"


class Fault(NamedTuple):
    """One reason: the design's `section` in which it is mended, the `text` that says how, and its `place`."""

    section: str
    text: str
    place: Place = ()


def faults(study: Study, design: Design | None = None) -> list[Fault]:
    """Those of the study as it stands, or as it would with another `design`."""
    design, conditions = design or study.design, list(study.conditions.all())
    found = [] if study.status == Study.Status.CLOSED else list(_of_rules(design, study.is_draft))
    if study.is_draft:  # an open study's cards stay as they were
        decks = {each.name: store.load(each.deck_version_id) for each in conditions}
        found += [Fault(str(place[0]), text, place) for place, text in checks.findings(design, decks)]
    if not study.rehearsal:  # which pays nobody
        reached = reachable_in(study, design)
        texts = dict.fromkeys([*_of_link(design), *_of_endings(design, reached)])
        found += [Fault("recruiter", text) for text in texts]
        found += [Fault("bonus", text) for text in dict.fromkeys(bonus_faults(design, conditions, reached))]
    return found


def refuse_new_faults(known: Sequence[Fault], found: Sequence[Fault]) -> None:
    """A change to an opened study may leave a fault, and may not add one."""
    if added := [each.text for each in found if each not in known]:
        raise InputError(" ".join(added))


def reachable_in(study: Study, design: Design) -> list[Ending]:
    return endings.reachable(design, study.conditions.exclude(quota=None).exists())


def _of_rules(design: Design, is_draft: bool) -> Iterator[Fault]:
    quotas = [each.quota for each in design.conditions]
    if any(quotas) and not all(quotas):
        yield Fault("conditions", MIXED_QUOTAS)
    attention = [each for each in design.questions if each.attention]
    for each in attention:
        if is_draft and not each.can_be_failed:  # an open study's questions stay as they were asked
            section = "screening" if each in design.screening else "closing"
            yield Fault(section, f"Every option passes the attention check {each.name}.")
    count, allowed = sum(each.can_be_failed for each in attention), design.attention_failures_allowed
    if 0 < count <= allowed:
        yield Fault(
            "rules",
            f"Nobody can fail the attention checks: the study has {count}, and {allowed} may be failed. "
            f"Allow {count - 1}{', or add a check' if is_draft else ''}.",
        )


def _of_link(design: Design) -> Iterator[str]:
    """What would turn everyone away, or let in people who cannot be told apart."""
    recruiter, platform = design.recruiter, design.recruiter.preset
    name = recruiter.id_parameter
    if name and name != platform.person and not platform.renames_id:
        yield f"{platform.title} sends the id as {platform.person}, not {name}. Clear the id's parameter."
    elif name and name in (platform.assignment, platform.project, SIMULATED):
        yield f"The link uses {name} for something else. Choose another parameter for the id."
    if design.exclude_studies and not recruiter.knows_everyone:
        yield "To turn away those who took earlier studies, a plain link must require an id."
    for host in recruiter.submit_hosts if platform is MTURK else ():
        if host.rstrip("/") != (site := "{}://{}".format(*urlsplit(host))):
            yield f"List the site that receives the work with nothing after its name: {site}"


def _of_endings(design: Design, reached: Sequence[Ending]) -> Iterator[str]:
    recruiter, platform = design.recruiter, design.recruiter.preset
    if platform is MTURK:
        if not recruiter.submit_hosts:
            yield "List the site that receives the work, such as https://www.mturk.com."
        return
    if (first := design.visits[0]) not in design.later_visits and (first.code or first.redirect):
        yield f"The first visit ends as “Completed”, so clear the code and the address of {first.name}."
    paid: dict[str | None, tuple[Ending, Handback]] = {}  # by visit, since its repeats may have to share
    for ending in reached:
        given, label = endings.handback(recruiter, ending), f"“{ending.label}”"
        visit = ending.visit.name if ending.visit else None
        if platform is SONA and visit:
            if given.address:
                yield (
                    f"Clear the return address for {label}. A survey code belongs to one sign-up, "
                    "so it cannot bring credit for a second."
                )
        elif given.is_empty:
            if ending.is_paid and platform is SONA:
                yield f"Paste SONA's client-side completion URL as the return address for {label}."
            elif ending.visit and not ending.visit.bonus:
                yield (
                    f"The visit {visit} has no way to be paid. "
                    f"Enter {platform.title}'s completion code or redirect URL for it, or set a bonus."
                )
            elif ending.is_paid and not visit:
                yield f"Enter {platform.title}'s completion code or redirect URL for {label}."
        elif problem := _of_code(recruiter, ending) or _of_address(recruiter, ending):
            yield problem.replace("{label}", label)
        elif visit or (ending.name in _NOT_AS_COMPLETED and platform is not LINK):
            own = given._replace(address="") if platform is LINK else given
            for name, (other, theirs) in paid.items():
                if (name != visit or not visit) and _overlap(own, theirs):
                    yield f"{label} hands back the same as “{other.label}”. Give it its own."
        if ending.is_paid:
            paid.setdefault(visit, (ending, given))


def _overlap(one: Handback, other: Handback) -> bool:
    return any(mine and mine == theirs for mine, theirs in zip(one, other, strict=True))


def _of_code(recruiter: Recruiter, ending: Ending) -> str:
    platform, code = recruiter.preset, ending.code
    if not (platform.takes_codes and code):
        return ""
    if _LIKE_AN_ADDRESS.search(code):
        return "The code for {label} is a web address. Move it to the return addresses."
    if not platform.invents_codes and endings.is_invented(code):
        return f"The code for {{label}} was made up by Melil. {platform.title} takes only its own."
    if (carried := endings.code_in(ending.redirect)) and carried != code:
        return f"The code for {{label}} is {code}, but its return address carries {carried}. Make them agree."
    return ""


def _of_address(recruiter: Recruiter, ending: Ending) -> str:
    platform, address = recruiter.preset, ending.redirect
    if not address:
        return ""
    parts = urlsplit(address)
    is_sonas = parts.path.lower().endswith(_CREDIT_PAGE)
    is_prolifics = parts.hostname in PROLIFIC.hosts
    if platform is SONA and (ending.is_paid or is_sonas):
        if not (is_sonas and endings.parameters_of(address).keys() >= {"experiment_id", "credit_token"}):
            return (
                "The return address for {label} grants no credit. Paste SONA's client-side completion URL, "
                "which has webstudy_credit.aspx, experiment_id and credit_token in it."
            )
    elif platform is not LINK and (is_sonas or (is_prolifics and platform is not PROLIFIC)):
        return f"The return address for {{label}} belongs to another platform than {platform.title}."
    if is_prolifics and ending.is_paid and not endings.code_in(address):
        return "The return address for {label} carries no code. Paste Prolific's whole completion URL."
    if "{id}" in address and not recruiter.knows_everyone:
        return "The return address for {label} needs each person's id, so the link must require one."
    return ""
