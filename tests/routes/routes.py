"""Who may use each route of the site and the API. A route that is missing here fails the tests."""

from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import urlencode

from django.contrib.auth.tokens import default_token_generator
from django.urls import URLResolver, get_resolver, reverse
from django.utils.http import urlsafe_base64_encode

from students.models import Cohort
from studies.exports.formats import FORMATS
from tests.busy_site import DECK, INVITATION


class For(Enum):
    ANYONE = auto()  # shows nothing of anybody's
    ITS_VIEWER = auto()  # open to others too, but shows each their own
    MEMBERS = auto()  # those with whom the study or class is shared, and admins
    OWNER = auto()  # not shared along with a study
    PUPIL = auto()
    ADMINS = auto()
    NOBODY = auto()  # on a site such as this one, which has an admin
    LINK = auto()  # whoever has the secret in its address


class Route(NamedTuple):
    name: str
    audience: For
    arguments: tuple = ()
    query: dict = {}
    form: dict = {}

    @property
    def address(self):
        return reverse(self.name, args=self.arguments) + (f"?{urlencode(self.query)}" if self.query else "")


def route_names(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            yield from route_names(
                each.url_patterns, f"{prefix}{each.namespace}:" if each.namespace else prefix
            )
        else:
            yield f"{prefix}{each.name}"


def _group(audience, app, names, *arguments, query=None, form=None):
    prefix = f"{app}:" if app else ""
    return [Route(prefix + name, audience, arguments, query or {}, form or {}) for name in names.split()]


def routes(site):
    """Each is aimed at something that belongs to the site's owner."""
    return [*_studies(site), *_data(site), *_models(site), *_learning(site), *_accounts(site)]


def _studies(site):
    study, person = site.study, site.participant
    return [
        *_group(For.ITS_VIEWER, "studies", "list"),
        *_group(For.ANYONE, "studies", "new"),
        *_group(For.MEMBERS, "studies", "detail copy switch quotas share design download payments", study.pk),
        *_group(For.MEMBERS, "studies", "detail design delete upload", site.draft.pk),
        *_group(For.MEMBERS, "studies", "edit", site.draft.pk, "texts"),
        *_group(For.MEMBERS, "studies", "arrange undo faults sample preview", site.draft.pk),
        *_group(For.MEMBERS, "studies", "part", site.draft.pk, "conditions"),
        *_group(For.MEMBERS, "studies", "payment-file", study.pk, study.payment_batches.get().pk),
        *_group(For.MEMBERS, "studies", "cancel-batch", study.pk, study.payment_batches.get().pk),
        *_group(For.MEMBERS, "studies", "rehearse", study.pk),
        *_group(For.ANYONE, "prolific", "token"),
        *_group(For.MEMBERS, "prolific", "study check returns draft approve pay", study.pk),
        *_group(For.MEMBERS, "prolific", "switch publish places", study.pk, study.postings.get().pk),
        *_group(For.MEMBERS, "prolific", "release", study.pk, study.payment_batches.get().pk),
        *_group(For.MEMBERS, "power", "study", study.pk),
        *_group(For.MEMBERS, "reporting", "results fit-table rescore texts analysis", study.pk),
        *_group(For.MEMBERS, "api", "results", study.pk),
        *_group(For.MEMBERS, "reporting", "figure", study.pk, "scores-1"),
        *_group(For.MEMBERS, "monitor", "live counts results fit participants visits", study.pk),
        *_group(For.MEMBERS, "monitor", "participant exclude include erase", study.pk, person.learner.label),
        *_group(For.MEMBERS, "monitor", "replay", person.session_id),
        *_group(For.LINK, "join", "arrive", study.code),
        *_group(For.LINK, "join", "page withdraw", person.token),
        *_group(For.LINK, "join", "visit", person.attendances.last().token),
        *_group(For.ANYONE, "join", "erased"),
    ]


def _data(site):
    study, tables = site.study, "participants logs refusals"
    found = [
        *_group(For.ITS_VIEWER, "logs", "list table"),
        *_group(
            For.MEMBERS, "logs", "imported delete", Cohort.objects.get(kind="import").pk, form={"name": "x"}
        ),
        *_group(For.ITS_VIEWER, "exports", "all"),
        *_group(For.MEMBERS, "exports", "study", study.pk),
        *_group(For.ANYONE, "api", "schema"),
        *_group(For.ITS_VIEWER, "api", f"studies cohorts scores {tables}"),
        *_group(For.MEMBERS, "api", "study", study.pk),
        *_group(For.MEMBERS, "api", "participant", site.participant.learner.label),
    ]
    for named in ({"study": study.name}, {"cohort": study.cohort_id}):
        found += _group(For.MEMBERS, "api", f"scores {tables}", query=named)
        found += _group(For.MEMBERS, "api", "export", "csv", query=named)
        found += _group(For.MEMBERS, "exports", "all download", query=named)
    for layout in FORMATS:
        found += _group(For.ITS_VIEWER, "api", "export", layout)
        found += _group(For.ITS_VIEWER, "exports", "download", query={"format": layout})
    identified = {"format": "participants", "recruiter_ids": "true"}
    found += _group(For.ADMINS, "exports", "download", query=identified)
    return found + _group(For.ADMINS, "api", "participants", query={"recruiter_ids": "true"})


def _models(site):
    reader, cohort = site.synonym_session, {"cohort": site.synonym_session.cohort_id}
    return [
        *_group(For.ITS_VIEWER, "knowledge", "list"),
        *_group(For.MEMBERS, "knowledge", "fit progress retry cancel report file", site.fit.pk),
        *_group(For.MEMBERS, "knowledge", "refit", site.recall_refit.pk),
        *_group(For.ITS_VIEWER, "api", "fits"),
        *_group(For.MEMBERS, "api", "fit retry-fit model-file", site.fit.pk),
        *_group(For.MEMBERS, "knowledge", "cohort", site.study.cohort_id),
        *_group(For.MEMBERS, "knowledge", "session", site.participant.session_id),
        *_group(For.ITS_VIEWER, "synonyms", "curves review models"),
        *_group(For.MEMBERS, "synonyms", "curves review models choose rescore fetch", query=cohort),
        *_group(For.MEMBERS, "synonyms", "correct", site.score.event_id, form={"level": 3}),
        *_group(For.OWNER, "synonyms", "refit download", site.refit.pk),
        *_group(For.ADMINS, "synonyms", "choose rescore"),
        *_group(For.LINK, "synonyms", "feedback dispute hint", reader.token, 1),
        *_group(For.LINK, "synonyms", "progress", reader.token),
        *_group(For.PUPIL, "synonyms", "progress", site.seat.learner.sessions.earliest("pk").token),
        *_group(For.OWNER, "students", "job retry-job", site.refit.job_id),
    ]


def _learning(site):
    classroom = site.seat.classroom
    homework = classroom.assignments.get().pk
    of_a_deck = (
        "detail export export-zip export-apkg versions edit settings import restore copy delete encipher key"
    )
    return [
        *_group(For.ANYONE, "", "home healthz status"),
        *_group(For.ANYONE, "students", "start api-sessions"),
        *_group(For.OWNER, "students", "start api-sessions", form={"deck": DECK}),
        *_group(For.LINK, "students", "play api-session api-answers", site.participant.session.token),
        *_group(For.LINK, "students", "media", site.participant.session.token, site.picture),
        *_group(For.MEMBERS, "", "media", site.picture),
        *_group(For.LINK, "students", "amend", site.participant.session.token, 1, form={"wish": "right"}),
        *_group(For.LINK, "students", "undo know suspend", site.participant.session.token, 1),
        *_group(For.LINK, "students", "api-undo api-know api-suspend", site.participant.session.token),
        *_group(For.LINK, "students", "api-corrections", site.participant.session.token),
        *_group(For.NOBODY, "students", "mend", site.participant.session.token, "i0123456789"),  # in a study
        *_group(For.NOBODY, "students", "api-edits", site.participant.session.token),
        *_group(For.ITS_VIEWER, "cards", "list"),
        *_group(For.ANYONE, "cards", "new"),
        *_group(For.OWNER, "cards", f"{of_a_deck} find-endings", DECK),
        *_group(For.ITS_VIEWER, "practice", "home classes"),
        *_group(For.ANYONE, "practice", "sign-up guest-progress data download"),
        *_group(For.OWNER, "practice", "course parts start suspended", DECK),
        *_group(For.ANYONE, "practice", "today settings"),
        *_group(For.OWNER, "practice", "today-choice", DECK),
        *_group(For.OWNER, "practice", "target", DECK, form={"target": 85}),
        *_group(For.OWNER, "practice", "import", site.import_job.pk),
        *_group(For.LINK, "practice", "join", classroom.code),
        *_group(For.MEMBERS, "practice", "class new-link set-open poster close", classroom.pk),
        *_group(For.MEMBERS, "practice", "pupil remove", classroom.pk, site.seat.pk),
        *_group(For.MEMBERS, "practice", "roster class-difficulties manage-class", classroom.pk),
        *_group(For.MEMBERS, "practice", "gradebook-csv set-homework suggested", classroom.pk),
        *_group(For.MEMBERS, "practice", "remove-deck", classroom.pk, DECK),
        *_group(For.MEMBERS, "practice", "assignment edit-homework delete-homework", classroom.pk, homework),
        *_group(For.MEMBERS, "practice", "homework-answers", classroom.pk, homework, site.seat.pk),
        *_group(For.ANYONE, "practice", "homework"),
        *_group(For.PUPIL, "practice", "start-homework", homework),
        *_group(For.PUPIL, "practice", "leave", classroom.pk),
    ]


def _accounts(site):
    owner = site.owner
    reset = urlsafe_base64_encode(str(owner.pk).encode()), default_token_generator.make_token(owner)
    return [
        *_group(For.ANYONE, "", "code"),
        *_group(For.ANYONE, "accounts", "login logout password new-password end-resets"),
        *_group(For.MEMBERS, "accounts", "password-code", site.seat.pk),
        *_group(For.ITS_VIEWER, "accounts", "account new-token"),
        *_group(For.OWNER, "accounts", "revoke-token", owner.api_tokens.earliest("pk").pk),
        *_group(For.ADMINS, "accounts", "people invite audit"),
        *_group(For.ADMINS, "accounts", "person role active reset-link", owner.pk),
        *_group(For.ADMINS, "accounts", "cancel-invitation", site.invitation.pk),
        *_group(For.LINK, "accounts", "accept", INVITATION),
        *_group(For.LINK, "accounts", "reset", *reset),
        *_group(For.NOBODY, "accounts", "first-admin", "any-secret"),
    ]
