"""The endings that a design can reach, and what each hands back to its platform.

The check before opening, the experimenter's pages and the participant's last page all read this.
"""

import re
import secrets
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from cards.settings import fields_of
from studies.platforms import MTURK, PROLIFIC
from studies.schema import ENDINGS, Design, Endings, Recruiter

# The endings that are owed pay or credit. After any other, a platform's participant returns the study.
PAID = ("completed", "delayed")
LABELS = {name: str(each.title) for name, each in fields_of(Endings).items()}
_CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # none that is mistaken for another
_CODE_LENGTH = 8
_INVENTED = re.compile(f"[{_CODE_LETTERS}]{{{_CODE_LENGTH}}}")


class Handback(NamedTuple):
    """What the last page gives: a `code` to copy, an `address` to go to, or a form that `submits` work."""

    code: str = ""
    address: str = ""
    submits: bool = False

    @property
    def is_empty(self) -> bool:
        return not any(self)


def reachable(design: Design, has_quotas: bool) -> list[str]:
    failable = [each for each in design.questions if each.can_be_failed]
    checks = sum(each.attention for each in failable)
    possible = {
        "screened_out": checks < len(failable),
        "failed_attention": checks > design.attention_failures_allowed,
        "full": has_quotas,
        "delayed": bool(design.delayed_test.after_days),
    }
    return [ending for ending in ENDINGS if possible.get(ending, True)]


def handback(recruiter: Recruiter, ending: str) -> Handback:
    platform = recruiter.preset
    if platform is MTURK:
        return Handback(submits=ending in PAID and bool(recruiter.submit_hosts))
    address = recruiter.redirects.get(ending)
    if not platform.takes_codes:
        return Handback(address=address)
    # The page shows the code that its button carries.
    code = code_in(address) or recruiter.codes.get(ending)
    if code and not address and platform.code_url:
        address = with_parameter(platform.code_url, PROLIFIC.code_parameter, code)
    return Handback(code, address)


def with_codes(design: Design, before: Recruiter) -> Design:
    """The design with the codes that nobody need type, given how it stood `before` this change."""
    recruiter, platform = design.recruiter, design.recruiter.preset
    needed = set(ENDINGS if platform.code_url else PAID) if platform.invents_codes else set()
    if not design.delayed_test.after_days:
        needed.discard("delayed")
    codes = {}
    for ending in ENDINGS:
        code, earlier = recruiter.codes.get(ending), before.codes.get(ending)
        pasted = code_in(recruiter.redirects.get(ending))
        if pasted and (not code or (code == earlier and pasted != code_in(before.redirects.get(ending)))):
            code = pasted
        elif ending in needed:
            code = code or earlier or _new_code()
        elif code == earlier and is_invented(code) and platform is not before.preset:
            code = ""
        codes[ending] = code
    return replace(design, recruiter=replace(recruiter, codes=Endings(**codes)))


def is_invented(code: str) -> bool:
    """Told by its form, so that it is known in a design file from any site."""
    return bool(_INVENTED.fullmatch(code))


def code_in(address: str) -> str:
    return parameters_of(address).get(PROLIFIC.code_parameter, "")


def parameters_of(address: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(address).query))


def with_parameter(address: str, name: str, value: str) -> str:
    return urlsplit(address)._replace(query=urlencode(parameters_of(address) | {name: value})).geturl()


def _new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
