"""How each recruiting platform hands participants over, takes them back, and wants bonuses listed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from cards.errors import InputError

MTURK_PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
SIMULATED = "simulated"  # the parameter by which a bot says what it is


@dataclass(frozen=True)
class Platform:
    title: str
    # The parameters that name the person, their submission and the platform's own record of the study.
    person: str
    assignment: str = ""
    project: str = ""
    # What the experimenter's link must hold for the platform to fill those in. Others append them unasked.
    placeholders: tuple[str, ...] = ()
    # The address that takes a completion code, where there is one, its parameter, and the sites it has had.
    code_url: str = ""
    code_parameter: str = ""
    hosts: tuple[str, ...] = ()
    takes_codes: bool = True
    # Whether it takes codes of our making, and not only those that it issues.
    invents_codes: bool = False
    # Whether the experimenter chooses the parameter that carries the id.
    renames_id: bool = False
    # The bonus file: each column's header, and which of a payee's facts goes under it.
    columns: Mapping[str, str] = field(
        default_factory=lambda: {"participant": "learner", "id": "person", "amount": "amount"}
    )
    header: bool = True
    most_payees: int | None = None  # in one batch of bonuses


# Where a platform has no submissions, a secret in a person's own link does the same work.
LINK = Platform("A plain link", "id", "secret", invents_codes=True, renames_id=True)
PROLIFIC = Platform(
    "Prolific",
    "PROLIFIC_PID",
    "SESSION_ID",
    "STUDY_ID",
    placeholders=("{{%PROLIFIC_PID%}}", "{{%SESSION_ID%}}", "{{%STUDY_ID%}}"),
    code_url="https://app.prolific.com/submissions/complete",
    code_parameter="cc",
    hosts=("app.prolific.com", "app.prolific.co", "app.prolific.ac"),
    invents_codes=True,
    renames_id=True,
    columns={"id": "person", "amount": "amount"},
    header=False,
    most_payees=200,  # its reference says only that there is a cap; this is the figure that others report
)
CONNECT = Platform(
    "CloudResearch Connect",
    "participantId",
    "assignmentId",
    "projectId",
    columns={"Participant": "person", "Amount": "amount"},
)
SONA = Platform(
    "SONA",
    "survey_code",
    LINK.assignment,
    placeholders=("%SURVEY_CODE%",),
    takes_codes=False,
    renames_id=True,
)
MTURK = Platform(
    "MTurk's external-question protocol",
    "workerId",
    "assignmentId",
    "hitId",
    takes_codes=False,
    columns={
        "WorkerId": "person",
        "AssignmentId": "assignment",
        "BonusAmount": "amount",
        "Reason": "reason",
        "UniqueRequestToken": "reference",
    },
)
PLATFORMS = {"link": LINK, "prolific": PROLIFIC, "connect": CONNECT, "sona": SONA, "mturk": MTURK}


def is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        has_host = bool(parts.hostname) and parts.port != 0  # reading the port checks it
    except ValueError:
        return False
    return (
        parts.scheme in ("http", "https")
        and has_host
        and address.isprintable()
        and not {" ", "\\"} & set(address)
    )


def check_web_address(address: str) -> None:
    if not is_web_address(address):
        raise InputError(f"{address[:80]!r} is not a whole address, such as https://example.org.")
