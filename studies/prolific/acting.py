"""Who is calling Prolific, and for which study."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.views.decorators.debug import sensitive_variables

from cards.errors import InputError
from students.models import AuditRecord
from studies.design.lifecycle import COMMAND_LINE
from studies.models import ParticipantQuerySet, Study
from studies.platforms import LINK, PROLIFIC
from studies.prolific.client import ProlificClient
from studies.prolific.tokens import token_of


class Agent(NamedTuple):
    """Someone at work on a `study`, with the `api` of their own account. A command has no `user`."""

    study: Study
    api: ProlificClient
    user: User | None

    @property
    def name(self) -> str:
        return self.user.username if self.user else COMMAND_LINE

    def audit(self, action: str, **detail: Any) -> None:
        cohort = self.study.cohort
        AuditRecord.objects.create(actor=self.name, action=f"prolific-{action}", cohort=cohort, detail=detail)


@contextmanager
@sensitive_variables()
def acting(study: Study, user: User | None = None, *, token: str = "") -> Iterator[Agent]:
    """The one way to Prolific for a study. A user has their stored token, and a command brings one."""
    if reason := why_not(study):
        raise InputError(reason)
    with closing(ProlificClient(token_of(user) if user else token)) as api:
        yield Agent(study, api, user)


def why_not(study: Study) -> str:
    platform = study.design.recruiter.preset
    if study.rehearsal:
        return "This is a rehearsal. Its people are simulated, so nothing of it goes to Prolific."
    if platform not in (PROLIFIC, LINK):
        return f"This study recruits on {platform.title}, so it cannot use Prolific."
    if study.is_draft:
        return "Open the study first, which settles its link and codes. Nobody comes until you publish it."
    return ""


def people_of(study: Study) -> ParticipantQuerySet:
    """The only ones whose ids may go to Prolific."""
    return study.participants.real().filter(simulated=False).exclude(recruiter_id="").defer("answers")
