"""One person's way back to the recruiter: their ending's handback, with their own ids in it."""

from typing import NamedTuple
from urllib.parse import quote

from studies.design.endings import Ending, handback, with_parameter
from studies.models import Participant
from studies.platforms import MTURK, SONA


class WayBack(NamedTuple):
    """A `code` to show and a `url` to go to. `fields` are given when the url takes a POST."""

    code: str = ""
    url: str = ""
    fields: dict[str, str] | None = None


def way_back(participant: Participant, ending: Ending, assignment: str) -> WayBack:
    """`assignment` is the platform's id for the submission that ends here."""
    if participant.simulated:
        return WayBack()
    recruiter = participant.study.design.recruiter
    code, address, submits = handback(recruiter, ending)
    if submits:
        return _submission(participant, assignment)
    if address and recruiter.preset is SONA:
        return WayBack(url=with_parameter(address, SONA.person, participant.recruiter_id))
    return WayBack(code, address.replace("{id}", quote(participant.recruiter_id, safe="")))


def _submission(participant: Participant, assignment: str) -> WayBack:
    if not (assignment or participant.preview):
        return WayBack()
    hosts = [each.rstrip("/") for each in participant.study.design.recruiter.submit_hosts]
    # The list may have been corrected since they arrived.
    host = participant.submit_to if participant.submit_to in hosts else hosts[0]
    # The protocol refuses a form that has no field besides the assignment.
    fields = {MTURK.assignment: assignment, "participant": participant.learner.label}
    return WayBack(url=f"{host}/mturk/externalSubmit", fields=fields)
