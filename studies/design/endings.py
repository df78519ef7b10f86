"""The endings that a design can reach, and what each hands back to its platform.

The check before opening, the experimenter's pages and the participant's last page all read this.
"""

import hmac
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from cards.errors import InputError
from cards.settings import fields_of
from studies.itinerary import Itinerary, Occasion
from studies.platforms import MTURK, PROLIFIC
from studies.schema import ENDINGS, Design, Endings, Recruiter
from studies.visit_schema import Visit

COMPLETED = "completed"
LABELS = {name: str(each.title) for name, each in fields_of(Endings).items()}
_CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # none that is mistaken for another
_CODE_LENGTH = 8
_INVENTED = re.compile(f"[{_CODE_LETTERS}]{{{_CODE_LENGTH}}}")


class Ending(NamedTuple):
    """A last page.

    Attributes:
        name, label: A participant's status or a later visit's name, and how staff read it.
        code, redirect: As the design has them.
        visit: Where it ends a later visit. The first ends as `COMPLETED`.
    """

    name: str
    label: str
    code: str
    redirect: str
    visit: Visit | None = None

    @property
    def is_paid(self) -> bool:
        """After any other, a platform's participant returns the study."""
        return bool(self.visit) or self.name == COMPLETED


class Handback(NamedTuple):
    """What the last page gives: a `code` to copy, an `address` to go to, or a form that `submits` work."""

    code: str = ""
    address: str = ""
    submits: bool = False

    @property
    def is_empty(self) -> bool:
        return not any(self)


def of_status(design: Design, status: str) -> Ending:
    recruiter = design.recruiter
    return Ending(
        status, LABELS.get(status, ""), recruiter.codes.get(status), recruiter.redirects.get(status)
    )


def of_visit(occasion: Occasion) -> Ending:
    """Each repeat gets a code of its own from an invented one, so that no week's code pays for the next."""
    visit, code = occasion.visit, occasion.visit.code
    if visit.repeat > 1 and is_invented(code) and not code_in(visit.redirect):
        code = _as_code(hmac.digest(code.encode(), occasion.name.encode(), "sha256"))
    return Ending(occasion.name, f"Finished the visit {occasion.name}", code, visit.redirect, visit)


def itineraries(design: Design) -> Iterator[tuple[str, Itinerary]]:
    """By condition. A draft's may not be possible to work out, which is a fault of its own."""
    for condition in design.conditions:
        with suppress(InputError):
            yield condition.name, Itinerary(design, condition)


def reachable(design: Design, has_quotas: bool) -> list[Ending]:
    failable = [each for each in design.questions if each.can_be_failed]
    checks = sum(each.attention for each in failable)
    possible = {
        "screened_out": checks < len(failable),
        "failed_attention": checks > design.attention_failures_allowed,
        "full": has_quotas,
    }
    later = (of_visit(each) for _, itinerary in itineraries(design) for each in itinerary.occasions[1:])
    distinct = {(each.name, each.code, each.redirect): each for each in later}
    return [*(of_status(design, name) for name in ENDINGS if possible.get(name, True)), *distinct.values()]


def handback(recruiter: Recruiter, ending: Ending) -> Handback:
    platform, address = recruiter.preset, ending.redirect
    if platform is MTURK:
        return Handback(submits=ending.is_paid and bool(recruiter.submit_hosts))
    if not platform.takes_codes:
        return Handback(address=address)
    # The page shows the code that its button carries.
    code = code_in(address) or ending.code
    if code and not address and platform.code_url:
        address = with_parameter(platform.code_url, PROLIFIC.code_parameter, code)
    return Handback(code, address)


def with_codes(design: Design, before: Design | None = None) -> Design:
    """The design with the codes that nobody need type, given how it stood `before` this change."""
    recruiter, old = design.recruiter, before.recruiter if before else Recruiter()
    platform = recruiter.preset

    def settled(code: str, address: str, old_code: str, old_address: str, is_needed: bool) -> str:
        pasted = code_in(address)
        if pasted and (not code or (code == old_code and pasted != code_in(old_address))):
            return pasted
        if is_needed and platform.invents_codes:
            return code or old_code or _as_code(secrets.token_bytes(_CODE_LENGTH))
        return "" if code == old_code and is_invented(code) and platform is not old.preset else code

    codes = {
        name: settled(
            recruiter.codes.get(name),
            recruiter.redirects.get(name),
            old.codes.get(name),
            old.redirects.get(name),
            is_needed=name == COMPLETED or bool(platform.code_url),
        )
        for name in ENDINGS
    }
    earlier = {each.name: (each.code, each.redirect) for each in before.visits} if before else {}
    visits: list[Visit] = []
    for visit in design.visits:
        is_needed, was = visit in design.later_visits, earlier.get(visit.name, ("", ""))
        # A copy of a visit, or one that was moved to the front, brings a code that is not for it.
        is_taken = visit.name not in earlier and sum(visit.code == each.code for each in design.visits) > 1
        code = "" if is_invented(visit.code) and (is_taken or not is_needed) else visit.code
        visits.append(replace(visit, code=settled(code, visit.redirect, *was, is_needed=is_needed)))
    return replace(design, recruiter=replace(recruiter, codes=Endings(**codes)), visits=tuple(visits))


def is_invented(code: str) -> bool:
    """Told by its form, so that it is known in a design file from any site."""
    return bool(_INVENTED.fullmatch(code))


def code_in(address: str) -> str:
    return parameters_of(address).get(PROLIFIC.code_parameter, "")


def parameters_of(address: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(address).query))


def with_parameter(address: str, name: str, value: str) -> str:
    return urlsplit(address)._replace(query=urlencode(parameters_of(address) | {name: value})).geturl()


def _as_code(noise: bytes) -> str:
    return "".join(_CODE_LETTERS[byte % len(_CODE_LETTERS)] for byte in noise[:_CODE_LENGTH])
